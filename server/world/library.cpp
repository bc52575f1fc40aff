#include "world/library.hpp"

#include <cstdint>

namespace isqs {
namespace {

// A part with many regions has more situations than are worth keeping.
constexpr std::size_t kMostSituations = 4096;

}  // namespace

std::shared_ptr<const Layout> Library::layout(const Definition& definition) const {
  const std::lock_guard lock(mutex_);
  const auto found = layouts_.find(&definition);
  return found == layouts_.end() ? nullptr : found->second;
}

void Library::remember(std::shared_ptr<const Layout> layout) {
  const std::lock_guard lock(mutex_);
  const Definition* definition = layout->definition;
  layouts_.emplace(definition, std::move(layout));
}

std::shared_ptr<const Lowered> Library::body(const Definition& definition, const std::vector<int>& situation) const {
  const std::lock_guard lock(mutex_);
  const auto of_type = bodies_.find(&definition);
  if (of_type == bodies_.end()) return nullptr;
  const auto found = of_type->second.find(situation);
  return found == of_type->second.end() ? nullptr : found->second;
}

void Library::remember(const Definition& definition, std::vector<int> situation, std::shared_ptr<const Lowered> body) {
  const std::lock_guard lock(mutex_);
  auto& of_type = bodies_[&definition];
  if (of_type.size() < kMostSituations) of_type.emplace(std::move(situation), std::move(body));
}

// A hash rather than a count, so that the number does not depend on who read what first.
double Library::number_of(const std::string& text) {
  if (text.empty()) return 0;
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  const auto number = static_cast<double>((hash ^ (hash >> 52U)) & ((1ULL << 52U) - 1)) + 1;
  const std::lock_guard lock(mutex_);
  texts_.try_emplace(number, text);
  return number;
}

std::string Library::text_of(double number) const {
  const std::lock_guard lock(mutex_);
  const auto found = texts_.find(number);
  return found == texts_.end() ? std::string() : found->second;
}

}  // namespace isqs

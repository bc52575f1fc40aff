#include "language/diagnostics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "language/edit_distance.hpp"

namespace isqs::language {
namespace {

constexpr std::size_t kMaxListed = 100;
constexpr std::size_t kMaxExcerpt = 100;

}  // namespace

void Diagnostics::report(const Mistake& mistake) {
  const auto same_place = [&](const Mistake& other) {
    return other.location.file == mistake.location.file && other.location.offset == mistake.location.offset;
  };
  ++reports_;
  if (!full() && !mistake.message.empty() && std::ranges::none_of(mistakes_, same_place)) mistakes_.push_back(mistake);
}

bool Diagnostics::swamped() const { return reports_ >= 2 * kMaxListed; }

bool Diagnostics::full() const { return mistakes_.size() >= kMaxListed; }

Error Diagnostics::error() const {
  std::vector<const Mistake*> sorted;
  sorted.reserve(mistakes_.size());
  for (const Mistake& mistake : mistakes_) sorted.push_back(&mistake);
  std::ranges::sort(sorted, {}, [](const Mistake* mistake) {
    return std::pair(std::string_view(mistake->location.file->name), mistake->location.offset);
  });
  Error error{sorted.front()->reason, {}};
  for (const Mistake* mistake : sorted) {
    if (!error.message.empty()) error.message += '\n';
    error.message += located(mistake->location, mistake->message, mistake->advice);
  }
  if (full()) error.message += fmt::format("\nThe check stopped after {} mistakes.", kMaxListed);
  return error;
}

Spelling::Spelling(std::string_view word)
    : word_(word), best_distance_(std::min<std::size_t>(word.size() / 3, 3) + 1) {}

void Spelling::offer(std::string_view name) {
  const std::size_t longer = std::max(name.size(), word_.size());
  if (name == word_ || longer > kMaxExcerpt || longer - std::min(name.size(), word_.size()) > best_distance_) return;
  const std::size_t distance = edit_distance(word_, name);
  if (distance < best_distance_ || (distance == best_distance_ && name < best_)) {
    best_ = name;
    best_distance_ = distance;
  }
}

std::string Spelling::advice(std::string fallback) const {
  if (best_.empty()) return fallback;
  return fmt::format("Did you mean `{}`?", best_);
}

std::string excerpt(Location location) {
  std::string text;
  for (const char byte : source_text(location)) {
    const bool blank = static_cast<unsigned char>(byte) <= ' ';
    const bool starts_character = (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
    if (text.size() >= kMaxExcerpt && starts_character) return text + "...";
    if (!blank || !text.ends_with(' ')) text += blank ? ' ' : byte;
  }
  return text;
}

std::string counted(std::size_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace isqs::language

#include "procedure/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "cognition/phrases.hpp"
#include "english/words.hpp"

namespace isqs::procedure {
namespace {

constexpr std::size_t kLongestGloss = 40;

bool is_capital(char letter) { return std::isupper(static_cast<unsigned char>(letter)) != 0; }

std::string with_article(const std::string& label) {
  const bool is_proper = is_capital(label.front()) || label.starts_with("the ");
  return is_proper ? label : "the " + label;
}

std::string without_article(const std::string& name) { return name.starts_with("the ") ? name.substr(4) : name; }

/// A doc comment that is a short noun: `the pressure half way along`.
std::string gloss_of(const VariableInfo* variable) {
  const std::string gloss = variable != nullptr ? doc_phrase(variable->declaration->doc) : "";
  const bool is_noun = gloss.starts_with(": the ") && gloss.size() <= kLongestGloss &&
                       gloss.find_first_of("`,") == std::string::npos && gloss.find(" it") == std::string::npos &&
                       variable->declaration->type.kind != Type::Kind::kBool;
  return is_noun ? gloss.substr(2) : "";
}

/// A letter or two is a symbol, and no word.
std::string word_or_symbol(const std::string& name) {
  return name.size() <= 2 && name != "on" ? "`" + name + "`" : spaced(name);
}

}  // namespace

Names::Names(const Simulation& simulation) : parts_(simulation.parts()) {
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    places_[parts_[i].path] = i;
    ++label_uses_[parts_[i].label];
  }
}

const PartInfo* Names::part_at(const std::string& path) const {
  const auto place = places_.find(path);
  return place == places_.end() ? nullptr : &parts_[place->second];
}

const VariableInfo* Names::variable_at(const std::string& path) const {
  std::string holder = holder_and_name(path).first;
  while (part_at(holder) == nullptr) holder = holder_and_name(holder).first;
  const std::vector<VariableInfo>& variables = part_at(holder)->variables;
  const auto found = std::ranges::find(variables, path, &VariableInfo::path);
  return found == variables.end() ? nullptr : &*found;
}

std::string Names::thing(const std::string& path) const {
  if (path.empty()) return "the plant";
  if (path == "actor") return "you";
  const auto [holder, name] = holder_and_name(path);
  const std::string of = holder.empty() ? "" : holder == "actor" ? " that you have" : " of " + thing(holder);
  const PartInfo* part = part_at(path);
  if (part == nullptr) {
    const PartInfo* owner = part_at(holder);
    const bool is_port = owner != nullptr && std::ranges::count(owner->ports, path, &PortInfo::path) > 0;
    return is_port ? fmt::format("port `{}`{}", name, of) : "the " + word_or_symbol(name) + of;
  }
  if (!part->label.empty() && label_uses_.at(part->label) == 1) return with_article(part->label);
  const std::string kind = part->label.empty() ? spaced(part->definition->name) : part->label;
  const std::string own = spaced(name);
  if (name.find('[') == std::string::npos && name.size() > 2 && (own.ends_with(kind) || kind.ends_with(own)))
    return "the " + own + of;
  return fmt::format("{} `{}`{}", kind, name, of);
}

std::string Names::person(const std::string& path) const {
  const PartInfo* part = part_at(path);
  const bool has_own_label = part != nullptr && !part->label.empty() && part->label != part->definition->label;
  return capitalised(has_own_label ? part->label : spaced(path));
}

std::string Names::quantity(const std::string& path) const {
  const auto [holder, name] = holder_and_name(path);
  const std::string gloss = gloss_of(variable_at(path));
  if (holder.empty()) return !gloss.empty() ? gloss : name.size() <= 2 ? word_or_symbol(name) : "the " + spaced(name);
  if (name.size() > 2) return fmt::format("the {} of {}", spaced(name), thing(holder));
  return gloss.empty() ? fmt::format("`{}` of {}", name, thing(holder))
                       : fmt::format("{} ({})", gloss, without_article(thing(holder)));
}

std::string Names::caption(const std::string& path) const {
  const auto [holder, name] = holder_and_name(path);
  if (holder.empty() || name.size() <= 2) return without_article(quantity(path));
  return fmt::format("{} {}", without_article(thing(holder)), spaced(name));
}

std::pair<std::string, std::string> holder_and_name(const std::string& path) {
  int depth = 0;
  for (std::size_t at = path.size(); at-- > 0;) {
    depth += path[at] == ']' || path[at] == ')' ? 1 : path[at] == '[' || path[at] == '(' ? -1 : 0;
    if (depth == 0 && path[at] == '.') return {path.substr(0, at), path.substr(at + 1)};
  }
  return {"", path};
}

std::string spaced(std::string_view name) {
  english::Words words = english::words_of(name);
  std::erase_if(words, [](const std::string& word) {
    return word.size() == 1 && std::ispunct(static_cast<unsigned char>(word.front())) != 0;
  });
  return words.empty() ? std::string(name) : fmt::to_string(fmt::join(words, " "));
}

std::string capitalised(std::string text) {
  if (!text.empty()) text.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(text.front())));
  return text;
}

std::string sentence(std::string text) {
  if (!text.empty() && std::string_view(".!?:").find(text.back()) == std::string_view::npos) text += '.';
  return capitalised(std::move(text));
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

std::string span_phrase(double seconds, int digits) {
  if (seconds >= 7200) return rounded(seconds / 3600, digits) + " h";
  if (seconds >= 120) return rounded(seconds / 60, digits) + " min";
  return seconds > 0 && seconds < 0.1 ? rounded(seconds * 1000, digits) + " ms" : rounded(seconds, digits) + " s";
}

std::string rounded(double number, int digits) {
  // Adding 0 turns -0 into 0.
  return fmt::format("{:.9g}", std::strtod(fmt::format("{:.{}g}", number, digits).c_str(), nullptr) + 0.0);
}

}  // namespace isqs::procedure

#include "cognition/phrases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cognition/state.hpp"
#include "world/describe.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

constexpr std::size_t kLongestGloss = 48;
constexpr std::size_t kMostListed = 5;

std::string gloss_of(const std::string& doc) {
  std::string text = single_spaced(doc);
  text = text.substr(0, text.find(". "));
  if (text.ends_with('.')) text.pop_back();
  const bool is_acronym = text.size() > 1 && std::isupper(static_cast<unsigned char>(text[1])) != 0;
  if (!text.empty() && !is_acronym) text[0] = static_cast<char>(std::tolower(static_cast<unsigned char>(text[0])));
  return text;
}

std::string label_of(const World& world, int part) {
  const Entity& record = world.entities[part];
  if (record.kind != Entity::Kind::kPart || part == kScenario) return "";
  std::string label = record.declaration != nullptr ? record.declaration->text : record.label;
  if (label.empty()) label = record.layout->definition->label;
  return label == record.name ? "" : label;
}

std::string glossed(const std::string& name, const std::string& gloss) {
  return gloss.empty() ? name : fmt::format("{} ({})", name, gloss);
}

}  // namespace

std::string single_spaced(std::string_view text) {
  std::string line;
  for (const char letter : text) {
    const bool is_space = std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_space || !line.ends_with(' ')) line += is_space ? ' ' : letter;
  }
  return line;
}

std::string time_phrase(double time) { return fmt::format("{:.6g} s", time); }

std::string part_phrase(const World& world, int part) {
  return part == kScenario ? "the scenario" : glossed(path_of(world, part), label_of(world, part));
}

std::string name_phrase(const World& world, const std::string& path, int holder, const Member& declaration) {
  const std::string gloss = gloss_of(declaration.doc);
  const bool is_noun = gloss.starts_with("the ") && gloss.size() <= kLongestGloss;
  return glossed(path, is_noun ? gloss : label_of(world, holder));
}

std::string doc_phrase(const std::string& doc) { return doc.empty() ? "" : ": " + gloss_of(doc); }

std::string code_phrase(Location location) { return "`" + single_spaced(source_text(location)) + "`"; }

std::string value_phrase(const World& world, double value, Type type) {
  const Unit* unit = nullptr;
  for (const auto& member : world.program->scenario->members) {
    const Type& shown = member->type;
    if (member->kind != Member::Kind::kSensor || shown.dimension != type.dimension || shown.dimension == Dimension{})
      continue;
    if (shown.unit.offset != type.unit.offset || (unit != nullptr && unit->text != shown.unit.text)) {
      unit = nullptr;
      break;
    }
    unit = &shown.unit;
  }
  if (unit != nullptr) type.unit = *unit;
  type.size = 0;
  return format_reading(reading_of(world, Value(value), type), type);
}

std::string list_phrase(const std::vector<std::string>& names) {
  const std::size_t shown = names.size() > kMostListed + 1 ? kMostListed : names.size();
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
  return shown < names.size() ? fmt::format("{} and {} more", text, names.size() - shown) : text;
}

std::string deed_phrase(const Change& change) {
  const Occasion& occasion = *change.occasion;
  std::string deed = "`" + occasion.statement + "`";
  if (occasion.call)
    deed = occasion.call->time == change.time ? occasion.call->text : deed + " in " + occasion.call->text;
  return deed + " at " + time_phrase(change.time);
}

std::string fact_phrase(const World& world, const Relation& relation, const Facts::Tuple& arguments) {
  std::vector<std::string> texts;
  texts.reserve(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i)
    texts.push_back(argument_text(world, arguments[i], relation.parameters[i].type));
  return fmt::format("{}({})", relation.name, fmt::join(texts, ", "));
}

}  // namespace isqs

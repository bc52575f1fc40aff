// What follows "when", "until" and "if": a thing's mode, landmark or truth, or a quantity against a value.

#include <fmt/format.h>

#include <algorithm>

#include "english/reader.hpp"
#include "language/literal.hpp"

namespace isqs::english {
namespace {

using Depth = Doubt::Depth;

std::string_view own_name(const VariableInfo& variable, const PartInfo& part) {
  return std::string_view(variable.path).substr(part.path.empty() ? 0 : part.path.size() + 1);
}

std::vector<const VariableInfo*> namesakes(const std::vector<const PartInfo*>& parts, std::string_view name) {
  std::vector<const VariableInfo*> found;
  for (const PartInfo* part : parts) {
    for (const VariableInfo& variable : part->variables) {
      if (own_name(variable, *part) == name) found.push_back(&variable);
    }
  }
  return found;
}

void gather_modes(const Members& members, std::vector<std::string>& modes) {
  for (const auto& member : members) {
    if (member->kind == Member::Kind::kMode) modes.push_back(member->name.word);
    gather_modes(member->members, modes);
    gather_modes(member->otherwise, modes);
  }
}

/// The value of the landmark, if all the variables have it and agree on it.
std::optional<double> landmark_of(const std::vector<const VariableInfo*>& variables, Tokens name) {
  std::optional<double> value;
  for (const VariableInfo* variable : variables) {
    const auto found =
        std::ranges::find_if(variable->landmarks, [&](const auto& one) { return says(name, words_of(one.name)); });
    if (found == variable->landmarks.end() || (value && *value != found->value)) return std::nullopt;
    value = found->value;
  }
  return value;
}

/// Drops "is", "becomes" and the like, and tells whether there was a "not" with it.
bool take_copula(Tokens& predicate) {
  if (take(predicate, {"isn't", "aren't", "hasn't", "doesn't"})) return true;
  take(predicate, {"has become", "has been", "is", "are", "am", "'s", "becomes", "gets", "has", "have", "does"});
  const bool negated = take(predicate, {"not", "no longer"});
  take(predicate, {"an", "a"});
  return negated;
}

}  // namespace

Meanings Reader::condition(Tokens tokens, const Setting& setting) {
  Meanings found;
  if (tokens.empty() || ++work_ > kMostWork) return found;
  // Either word joins at its first place that makes sense, and "or" is the looser.
  for (const std::string_view joint : {"or", "and"}) {
    for (std::size_t at = 1; at + 1 < tokens.size() && found.empty(); ++at) {
      if (tokens[at].word != joint) continue;
      for (const Meaning& left : condition(tokens.first(at), setting)) {
        for (Meaning& right : condition(tokens.subspan(at + 1), left.after)) {
          right.items = {fmt::format("{} {} {}", left.items[0], joint, right.items[0])};
          found.push_back(std::move(right));
        }
      }
    }
  }
  if (!found.empty()) return found;

  Setting own = setting;
  ++own.clause;
  if (Tokens name = tokens; take(name, {"there is", "there's", "there are"})) {
    const bool negated = take(name, {"no"});
    take(name, {"an", "a", "any"});
    for (const Definition& process : lexicon_.simulation().program()->definitions) {
      if (process.kind == Definition::Kind::kProcess && sees_process(lexicon_.role(), process) &&
          says(name, words_of(process.name)))
        return {{{fmt::format("{}active({})", negated ? "not " : "", process.name)}, own}};
    }
  }
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    for (Meaning& meaning : predication(tokens.first(at), tokens.subspan(at), own)) found.push_back(std::move(meaning));
  }
  if (!found.empty()) return found;
  return wonder(Depth::kNoSuchThing, tokens.last(1),
                fmt::format("I cannot tell when {}. Say that something is in some state, or above or below some value.",
                            quoted(tokens)));
}

Meanings Reader::predication(Tokens subject, Tokens predicate, const Setting& setting) {
  const Tokens whole = predicate;
  const bool negated = take_copula(predicate);
  // With no "is", any cut is a try, and tells the speaker nothing if it fails.
  const std::optional<Doubt> before = doubt_;
  const bool sure_cut = whole.size() != predicate.size();
  Meanings found;
  const auto add = [&](const std::string& test, const Setting& after) {
    found.push_back({{negated ? fmt::format("not ({})", test) : test}, after});
  };
  for (const Quantity& quantity : quantities(subject, setting)) {
    if (const auto test = comparison(quantity, predicate)) add(*test, quantity.after);
  }
  for (const Meaning& thing : found.empty() ? things(subject, nullptr, setting) : Meanings()) {
    const bool mentioned = thing.after.mentions.size() > setting.mentions.size();
    std::vector<std::string> tests;
    for (const std::string& path : thing.items) {
      if (const auto test = state_of({{path}, mentioned ? thing.after.mentions.back().type : nullptr}, predicate))
        tests.push_back(*test);
    }
    if (tests.size() == thing.items.size()) add(fmt::to_string(fmt::join(tests, " and ")), thing.after);
  }
  if (!sure_cut && doubt_ && doubt_->depth != Depth::kWhich) doubt_ = before;
  return found;
}

std::vector<const PartInfo*> Reader::instances_of(const Mention& mention) const {
  std::vector<const PartInfo*> parts;
  for (const PartInfo& part : lexicon_.parts()) {
    if (mention.type != nullptr ? is_a(part.definition, mention.type) : part.path == mention.paths[0])
      parts.push_back(&part);
  }
  return parts;
}

std::optional<std::string> Reader::state_of(const Mention& subject, Tokens predicate) {
  const std::string& path = subject.paths[0];
  const std::vector<const PartInfo*> parts = instances_of(subject);
  if (predicate.empty() || (parts.empty() && subject.type == nullptr)) return std::nullopt;
  const Definition& type = subject.type != nullptr ? *subject.type : *parts[0]->definition;
  std::vector<std::string> known;
  // The word itself comes before one with another ending, and a sensor before what it senses.
  std::vector<std::pair<int, std::string>> tests;
  const auto offer = [&](std::string_view name, bool sensed, const std::string& test) {
    const Words words = words_of(name.starts_with("is_") ? name.substr(3) : name);
    known.push_back(fmt::format("\"{}\"", fmt::join(words, " ")));
    if (says(predicate, words))
      tests.emplace_back((predicate.back().word == words.back() ? 0 : 2) + (sensed ? 0 : 1), test);
  };
  std::vector<std::string> modes;
  if (sees_modes(lexicon_.role(), subject.type != nullptr ? "" : path)) gather_modes(type.members, modes);
  for (const std::string& mode : modes) offer(mode, false, fmt::format("{} is {}", path, mode));
  for (const auto& member : type.members) {
    const std::string& name = member->name.word;
    const std::vector<const VariableInfo*> variables = namesakes(parts, name);
    const bool seen = parts.empty() ? sees_variable(lexicon_.role(), "", *member) : !variables.empty();
    if (!seen || member->kind > Member::Kind::kTotal || member->resource || member->type.size != 0) continue;
    const bool sensed = member->kind == Member::Kind::kSensor;
    if (member->type.kind == Type::Kind::kBool) offer(name, sensed, fmt::format("{}.{}", path, name));
    if (member->type.kind == Type::Kind::kEnum) {
      for (const std::string& value : member->type.enumeration->values)
        offer(value, sensed, fmt::format("{}.{} == {}", path, name, value));
    }
    for (const Landmark& landmark : member->landmarks) {
      const bool named = says(predicate, words_of(landmark.name)) && !variables.empty();
      const auto test = named ? comparison({fmt::format("{}.{}", path, name), variables}, predicate) : std::nullopt;
      if (test || !named) offer(landmark.name, sensed, test.value_or(""));
    }
  }
  std::erase_if(tests, [](const auto& test) { return test.second.empty(); });
  std::ranges::stable_sort(tests, {}, [](const auto& test) { return test.first; });
  if (!tests.empty()) return tests.front().second;
  wonder(Depth::kMisfit, predicate,
         fmt::format("I cannot tell when that is {}.{}", quoted(predicate),
                     known.empty() ? "" : fmt::format(" I can tell when it is {}.", either(known))));
  return std::nullopt;
}

std::optional<std::string> Reader::comparison(const Quantity& quantity, Tokens predicate) {
  const VariableInfo& variable = *quantity.instances.front();
  const Type& type = variable.declaration->type;
  if (predicate.empty()) return std::nullopt;
  if (type.kind != Type::Kind::kNumber && type.kind != Type::Kind::kInt) {
    const Meanings values = type.kind < Type::Kind::kPart ? value(predicate, type, {}) : Meanings();
    return values.empty() ? std::nullopt : std::optional(fmt::format("{} == {}", quantity.path, values[0].items[0]));
  }
  for (const char* trend : {"rising", "falling", "steady"}) {
    if (says(predicate, {trend})) return fmt::format("{}({})", trend, quantity.path);
  }
  take(predicate, {"rises", "falls", "drops", "goes", "risen", "fallen"});
  std::string_view sign = take(predicate, {"above", "over", "more than", "higher than", "greater than", "exceeds"})
                              ? ">"
                          : take(predicate, {"below", "under", "less than", "lower than"}) ? "<"
                          : take(predicate, {"at least"})                                  ? ">="
                          : take(predicate, {"at most"})                                   ? "<="
                                                                                           : "";
  if (sign.empty()) take(predicate, {"reaches", "reached", "at", "to"});
  const std::optional<double> landmark = landmark_of(quantity.instances, predicate);
  const std::optional<std::string> level = landmark ? exact_literal(*landmark, type) : number(predicate, type);
  if (!level) return std::nullopt;
  if (sign.empty() && type.kind == Type::Kind::kInt) sign = "==";
  if (sign.empty() && landmark && variable.landmarks.size() > 1) {
    const auto [lowest, highest] = std::ranges::minmax(variable.landmarks, {}, &LandmarkValue::value);
    sign = *landmark == highest.value ? ">=" : *landmark == lowest.value ? "<=" : "";
  }
  if (sign.empty()) {
    // A level is reached from the side on which the value is now.
    const Simulation& simulation = lexicon_.simulation();
    const Reading now = simulation.read(variable.id, simulation.time());
    const auto target =
        simulation.read(**check_expression(simulation.program(), {"instruction", *level}, {}), simulation.time());
    if (now.numbers.empty() || !target) {
      wonder(Depth::kWhich, predicate, fmt::format("Do you mean above {0} or below {0}?", written(predicate)));
      return std::nullopt;
    }
    sign = now.numbers[0] < target->numbers[0] ? ">=" : "<=";
  }
  return fmt::format("{} {} {}", quantity.path, sign, *level);
}

std::vector<Reader::Quantity> Reader::quantities(Tokens tokens, const Setting& setting) {
  std::vector<Quantity> found;
  const auto look_in = [&](const Mention& owner, Tokens name, const Setting& after) {
    take(name, {"the"});
    const std::vector<const PartInfo*> parts = instances_of(owner);
    if (parts.empty() || name.empty()) return;
    for (const VariableInfo& variable : parts[0]->variables) {
      const std::string_view own = own_name(variable, *parts[0]);
      if (!std::ranges::equal(name, words_of(own), {}, &Token::word) || variable.declaration->type.size != 0) continue;
      found.push_back({fmt::format("{}{}{}", owner.paths[0], owner.paths[0].empty() ? "" : ".", own),
                       namesakes(parts, own), after});
    }
  };
  const auto look_in_each = [&](const Meanings& owners, Tokens name) {
    for (const Meaning& owner : owners) {
      const bool mentioned = owner.after.mentions.size() > setting.mentions.size();
      if (owner.items.size() == 1)
        look_in({owner.items, mentioned ? owner.after.mentions.back().type : nullptr}, name, owner.after);
    }
  };
  look_in({{""}}, tokens, setting);
  const std::optional<Doubt> before = doubt_;
  for (std::size_t at = 1; at < tokens.size() && found.empty(); ++at) {
    if (at == 1 && is_any_of(tokens[0], {"its", "his", "her", "your"})) {
      look_in_each(pronoun(tokens.first(1), nullptr, setting), tokens.subspan(1));
    } else if (is_any_of(tokens[at], {"of", "in", "at", "on"})) {
      look_in_each(things(tokens.subspan(at + 1), nullptr, setting), tokens.first(at));
    } else {
      look_in_each(things(tokens.first(at), nullptr, setting), tokens.subspan(tokens[at].word == "'s" ? at + 1 : at));
    }
  }
  doubt_ = before;
  if (!found.empty()) return found;
  for (const PartInfo& part : lexicon_.parts()) look_in({{part.path}}, tokens, setting);
  if (found.size() <= 1) return found;
  std::vector<std::string> paths;
  paths.reserve(found.size());
  for (const Quantity& quantity : found) paths.push_back(quantity.path);
  wonder(Depth::kWhich, tokens, fmt::format("Which do you mean by {}: {}?", quoted(tokens), either(paths)));
  return {};
}

}  // namespace isqs::english

// Noun phrases: things, pronouns and values.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "english/reader.hpp"
#include "language/units.hpp"

namespace isqs::english {
namespace {

using Depth = Doubt::Depth;

Meanings mention(std::vector<std::string> paths, Setting setting, const Definition* type = nullptr) {
  setting.mentions.push_back({paths, type, setting.clause});
  return {{std::move(paths), std::move(setting)}};
}

/// Gathers the different mentions of the last clause that has any.
void keep_latest(std::vector<Mention>& kept, const Mention& later) {
  if (!kept.empty() && kept.back().clause < later.clause) kept.clear();
  if (std::ranges::count(kept, later.paths, &Mention::paths) == 0) kept.push_back(later);
}

std::vector<std::string> titles_of(const std::vector<const Thing*>& things) {
  std::vector<std::string> titles;
  titles.reserve(things.size());
  for (const Thing* thing : things) titles.push_back(thing->title);
  return titles;
}

std::string noun_for(const Definition& type) {
  return type.label.empty() ? fmt::to_string(fmt::join(words_of(type.name), " ")) : type.label;
}

/// The digits of a number, however it is written; empty for any other word.
std::string digits_of(const Token& token) {
  constexpr auto kNumbers = std::to_array<std::string_view>(
      {"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"});
  if (token.word.find_first_not_of("-.0123456789") == std::string::npos && token.word != "-" && token.word != ".")
    return token.word;
  if (is_any_of(token, {"a", "an"})) return "1";
  if (token.word == "half") return "0.5";
  const auto* found = std::ranges::find(kNumbers, token.word);
  return found != kNumbers.end() ? std::to_string(found - kNumbers.begin()) : "";
}

std::string unit_of(Tokens tokens) {
  static const std::map<std::string, std::string_view> kSymbols = {
      {"second", "s"},     {"sec", "s"},           {"minute", "min"},    {"hour", "h"},         {"metre", "m"},
      {"meter", "m"},      {"centimetre", "cm"},   {"centimeter", "cm"}, {"millimetre", "mm"},  {"millimeter", "mm"},
      {"litre", "L"},      {"liter", "L"},         {"percent", "%"},     {"degree", "deg"},     {"volt", "V"},
      {"amp", "A"},        {"ampere", "A"},        {"kilogram", "kg"},   {"atmosphere", "atm"}, {"bar", "bar"},
      {"celsius", "degC"}, {"fahrenheit", "degF"}, {"per", "/"},         {"°c", "degC"},        {"°f", "degF"}};
  if (Tokens scale = tokens; take(scale, {"degrees", "degree"}) && !scale.empty()) tokens = scale;
  std::string unit;
  for (const Token& token : tokens) {
    auto symbol = kSymbols.find(token.word);
    if (symbol == kSymbols.end() && token.word.ends_with('s'))
      symbol = kSymbols.find(token.word.substr(0, token.word.size() - 1));
    if (symbol != kSymbols.end()) {
      unit += symbol->second;
    } else if (language::find_unit(token.written) || is_any_of(token, {"%", "/", "*", "^", "2", "3"})) {
      unit += token.written;
    } else {
      return "?";
    }
  }
  return unit;
}

}  // namespace

Meanings Reader::things(Tokens tokens, const Definition* type, const Setting& setting) {
  if (tokens.empty() || ++work_ > kMostWork) return {};
  if (tokens.size() == 1 &&
      is_any_of(tokens[0], {"it", "him", "her", "them", "he", "she", "they", "me", "i", "you", "yourself"}))
    return pronoun(tokens, type, setting);

  Tokens name = tokens;
  const bool every = take(name, {"all of the", "all the", "all", "both the", "both", "every", "each"});
  const bool any = !every && name.size() > 1 && take(name, {"a", "an", "any", "some"});
  if (!every && !any) take(name, {"the", "that", "this", "your"});
  if (const Definition* kind =
          any && setting.may_range && sees_structure(lexicon_.role()) ? lexicon_.type_called(name) : nullptr) {
    Setting after = setting;
    after.may_range = false;
    return mention({fmt::format("that_{}", fmt::join(words_of(kind->name), "_"))}, after, kind);
  }
  if (auto found = lexicon_.called(name, type); !found.empty() && !every)
    return one_of(std::move(found), tokens, setting);
  if (const auto found = lexicon_.called(name, type, true); !found.empty()) {
    std::vector<std::string> paths;
    for (const Thing* thing : found) {
      if (thing->part == nullptr || thing->part->present) paths.push_back(thing->path);
    }
    if (!paths.empty()) return mention(std::move(paths), setting);
  }

  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    if (!is_any_of(tokens[at], {"and", ","})) continue;
    Tokens rest = tokens.subspan(at + 1);
    take(rest, {"and"});
    // A doubt about a part of what may be no list at all would mislead.
    const std::optional<Doubt> before = doubt_;
    for (const Meaning& first : things(tokens.first(at), type, setting)) {
      for (const Meaning& second : things(rest, type, setting)) {
        std::vector<std::string> paths = first.items;
        paths.insert(paths.end(), second.items.begin(), second.items.end());
        return mention(std::move(paths), setting);
      }
    }
    if (doubt_ && doubt_->depth != Depth::kWhich) doubt_ = before;
    return {};
  }
  if (const auto others = lexicon_.called(name, nullptr); !others.empty() && type != nullptr) {
    return wonder(Depth::kMisfit, tokens,
                  fmt::format("That needs a {}, and {} is none.", noun_for(*type), quoted(tokens)));
  }
  std::vector<const Thing*> fitting;
  for (const Thing& thing : lexicon_.things()) {
    if (type != nullptr ? is_a(thing.type, type) : thing.part != nullptr) fitting.push_back(&thing);
  }
  const std::string offer = fitting.empty() ? "" : fmt::format(" Do you mean {}?", either(titles_of(fitting)));
  return wonder(Depth::kNoSuchThing, tokens, fmt::format("I know nothing called {}.{}", quoted(tokens), offer));
}

Meanings Reader::one_of(std::vector<const Thing*> candidates, Tokens tokens, const Setting& setting) {
  // "The valve" is the one that has just been spoken of, if only one has.
  std::vector<Mention> spoken_of;
  for (const Mention& earlier : setting.mentions) {
    const auto is_it = [&](const Thing* thing) {
      return earlier.type != nullptr ? is_a(thing->type, earlier.type)
                                     : std::ranges::count(earlier.paths, thing->path) > 0;
    };
    if (std::ranges::any_of(candidates, is_it)) keep_latest(spoken_of, earlier);
  }
  const bool definite = is_any_of(tokens[0], {"the", "that", "this"});
  const bool general = candidates.size() > 1 || lexicon_.type_called(tokens.subspan(1)) != nullptr;
  if (definite && general && spoken_of.size() == 1 && spoken_of[0].paths.size() == 1)
    return mention(spoken_of[0].paths, setting, spoken_of[0].type);
  if (candidates.size() == 1) return mention({candidates[0]->path}, setting);
  return wonder(Depth::kWhich, tokens,
                fmt::format("Which do you mean by {}: {}?", quoted(tokens), either(titles_of(candidates))));
}

Meanings Reader::pronoun(Tokens tokens, const Definition* type, const Setting& setting) {
  const Token& word = tokens[0];
  if (is_any_of(word, {"me", "i", "you", "your", "yourself"})) {
    const Thing* person = word.word.starts_with("you") ? setting.agent : lexicon_.at(body_of(lexicon_.role()));
    if (person != nullptr && (type == nullptr || is_a(person->type, type))) return {{{person->path}, setting}};
    return wonder(Depth::kWhich, tokens, fmt::format("Whom do you mean by {}?", quoted(tokens)));
  }
  const auto fits = [&](const Mention& earlier) {
    const Thing* thing = lexicon_.at(earlier.paths.front());
    const Definition* own = thing != nullptr ? thing->type : earlier.type;
    const bool is_agent = thing != nullptr && lexicon_.is_agent(*thing);
    return (earlier.paths.size() > 1) == is_any_of(word, {"them", "they"}) && (type == nullptr || is_a(own, type)) &&
           !(is_agent && is_any_of(word, {"it", "its"})) && earlier.clause < setting.clause;
  };
  // It is something from the last clause that spoke of anything fitting.
  std::vector<Mention> meant;
  for (const Mention& earlier : setting.mentions) {
    if (fits(earlier)) keep_latest(meant, earlier);
  }
  if (meant.size() == 1) return mention(meant[0].paths, setting, meant[0].type);
  std::vector<std::string> titles;
  for (const Mention& one : meant) {
    const Thing* thing = lexicon_.at(one.paths.front());
    titles.push_back(thing != nullptr ? thing->title : "the " + noun_for(*one.type));
  }
  return wonder(Depth::kWhich, tokens,
                fmt::format("What do you mean by {}{}{}?", quoted(tokens), titles.empty() ? "" : ": ", either(titles)));
}

Meanings Reader::value(Tokens tokens, const Type& type, const Setting& setting) {
  using Kind = Type::Kind;
  if (type.kind >= Kind::kPart) return things(tokens, type.definition, setting);
  if (tokens.empty()) return {};
  std::vector<std::string> choices;
  if (type.kind == Kind::kEnum) {
    choices = type.enumeration->values;
    const auto named =
        std::ranges::find_if(choices, [&](const std::string& name) { return says(tokens, words_of(name)); });
    if (named != choices.end()) return {{{*named}, setting}};
  } else if (type.kind == Kind::kBool) {
    choices = {"on", "off"};
    if (tokens.size() == 1 && is_any_of(tokens[0], {"on", "true", "yes"})) return {{{"true"}, setting}};
    if (tokens.size() == 1 && is_any_of(tokens[0], {"off", "false", "no"})) return {{{"false"}, setting}};
  } else if (type.kind == Kind::kText) {
    choices = {"words in quotes"};
    const std::string& word = tokens[0].word;
    if (tokens.size() == 1 && word.size() > 1 && word[0] == '"')
      return {{{quote(word.substr(1, word.size() - 2))}, setting}};
  } else if (const auto text = number(tokens, type)) {
    return {{{*text}, setting}};
  } else {
    choices = {"a number"};
  }
  return wonder(Depth::kNoSuchThing, tokens,
                fmt::format("In place of {}, that needs {}.", quoted(tokens), either(choices)));
}

std::optional<std::string> Reader::number(Tokens tokens, const Type& type) {
  const std::string digits = tokens.empty() ? "" : digits_of(tokens[0]);
  if (digits.empty() || type.size != 0) return std::nullopt;
  Tokens rest = tokens.subspan(1);
  if (tokens[0].word == "half") take(rest, {"an", "a"});
  std::string text = rest.empty() ? digits : fmt::format("{} {}", digits, unit_of(rest));
  const auto checked = check_expression(lexicon_.simulation().program(), {"instruction", text}, {});
  if (!checked || (rest.empty() && tokens[0].word.starts_with('a'))) return std::nullopt;
  const Type& given = (*checked)->expression->type;
  if (type.any_dimension || given.any_dimension || language::same_dimension(given.dimension, type.dimension))
    return text;
  const std::string unit = type.unit.text.empty() ? language::si_unit(type.dimension) : type.unit.text;
  wonder(Depth::kWhich, tokens,
         fmt::format("What do you mean by {}? That needs {}, such as \"{}{}{}\".", quoted(tokens),
                     language::describe(type.dimension), digits, unit.empty() ? "" : " ", unit));
  return std::nullopt;
}

Meanings Reader::wonder(Depth depth, Tokens about, std::string message) {
  // Of two that are as deep, the one further on was reached by understanding more; and a short one is more exact.
  const auto key = [](Depth level, Tokens span) { return std::tuple(level, span.data(), -std::ssize(span)); };
  if (!doubt_ || key(depth, about) > key(doubt_->depth, doubt_->about)) doubt_ = {depth, std::move(message), about};
  return {};
}

std::string quoted(Tokens tokens) { return fmt::format("\"{}\"", written(tokens)); }

}  // namespace isqs::english

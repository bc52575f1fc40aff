// One command: a `says` phrase with its blanks filled in, or one of the few that every world has.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "english/reader.hpp"
#include "language/edit_distance.hpp"

namespace isqs::english {
namespace {

using Depth = Doubt::Depth;

constexpr std::size_t kMostCalls = 200;
constexpr std::size_t kMostOffered = 3;

bool is_named_in(const Phrase& phrase, int parameter) {
  return std::ranges::count(phrase.pieces, parameter, &Phrase::Piece::parameter) > 0;
}

/// The parameter, not named in the phrase, of which the token is a value: "slowly". It is -1 if there is none.
int adverb_for(const Phrase& phrase, const Token& token) {
  const std::vector<Parameter>& parameters = phrase.action->parameters;
  for (int index = 0; index < std::ssize(parameters); ++index) {
    const Enumeration* manners = parameters[index].type.enumeration;
    if (manners != nullptr && !is_named_in(phrase, index) && std::ranges::count(manners->values, token.word) > 0)
      return index;
  }
  return -1;
}

/// How much of a phrase the tokens have, from 0 to 1. Its verb counts most.
double likeness(const Phrase& phrase, Tokens tokens) {
  double found = 0;
  double whole = 0;
  for (const Phrase::Piece& piece : phrase.pieces) {
    if (piece.parameter >= 0) continue;
    const double weight = whole == 0 ? 3 : piece.word.size() > 3 ? 1 : 0.3;
    const auto is_like = [&](const Token& token) {
      return language::edit_distance(stem(token.word), stem(piece.word)) <= (piece.word.size() > 3 ? 1U : 0U);
    };
    found += std::ranges::any_of(tokens, is_like) ? weight : 0;
    whole += weight;
  }
  return whole > 0 ? found / whole : 0;
}

std::string for_people(const Phrase& phrase) {
  std::string text = phrase.text;
  std::ranges::replace(text, '{', '<');
  std::ranges::replace(text, '}', '>');
  return '"' + text + '"';
}

}  // namespace

Meanings Reader::clause(Tokens tokens, Setting setting) {
  while (take(tokens, {"please", "first", "also", "you", "go and"}) || take_last(tokens, {"please", ",", "again"})) {
  }
  if (tokens.empty()) return {};
  ++setting.clause;
  Meanings found;
  for (const Phrase& phrase : lexicon_.phrases()) match(phrase, tokens, setting, found);
  if (found.empty()) found = built_in(tokens, setting);
  if (found.empty()) found = edit(tokens, setting);
  if (found.empty() && (!doubt_ || doubt_->depth == Depth::kNoPhrase))
    wonder(Depth::kNoPhrase, tokens, nearest_phrases(tokens));
  return found;
}

void Reader::match(const Phrase& phrase, Tokens tokens, const Setting& setting, Meanings& found) {
  std::vector<Tokens> slots(phrase.action->parameters.size());
  const auto take_adverb = [&](bool last) {
    const Tokens word = tokens.size() < 2 ? Tokens() : last ? tokens.last(1) : tokens.first(1);
    const int parameter = word.empty() ? -1 : adverb_for(phrase, word[0]);
    if (parameter < 0 || !slots[parameter].empty()) return false;
    slots[parameter] = word;
    tokens = last ? tokens.first(tokens.size() - 1) : tokens.subspan(1);
    if (Tokens before = tokens;
        last && take_last(before, {"and"}) && !before.empty() && adverb_for(phrase, before.back()) >= 0)
      tokens = before;
    return true;
  };
  while (take_adverb(false) || take_adverb(true)) {
  }
  match_pieces(phrase, 0, tokens, slots, [&] {
    for (Meaning& meaning : calls(phrase, slots, setting)) found.push_back(std::move(meaning));
  });
}

void Reader::match_pieces(const Phrase& phrase, std::size_t piece, Tokens tokens, std::vector<Tokens>& slots,
                          const std::function<void()>& on_match) {
  if (piece == phrase.pieces.size() && tokens.empty()) on_match();
  if (piece == phrase.pieces.size() || tokens.empty() || exhausted()) return;
  if (const int parameter = phrase.pieces[piece].parameter; parameter >= 0) {
    ++work_;
    for (std::size_t length = 1; length <= tokens.size(); ++length) {
      slots[parameter] = tokens.first(length);
      if (tokens[length - 1].word != ",") match_pieces(phrase, piece + 1, tokens.subspan(length), slots, on_match);
    }
  } else if (stem(tokens[0].word) == stem(phrase.pieces[piece].word)) {
    match_pieces(phrase, piece + 1, tokens.subspan(1), slots, on_match);
  } else if (is_filler(tokens[0])) {
    match_pieces(phrase, piece, tokens.subspan(1), slots, on_match);
  } else if (const int manner = adverb_for(phrase, tokens[0]); manner >= 0 && slots[manner].empty()) {
    slots[manner] = tokens.first(1);
    match_pieces(phrase, piece, tokens.subspan(1), slots, on_match);
    slots[manner] = {};
  }
}

Meanings Reader::calls(const Phrase& phrase, const std::vector<Tokens>& slots, const Setting& setting) {
  const Action& action = *phrase.action;
  // Each item is a list of arguments, until the end. "Close both valves" has two.
  Meaning meaning{{""}, setting, action.agent != nullptr ? 0 : 1};
  bool by_name = false;
  for (std::size_t index = 0; index < slots.size(); ++index) {
    by_name = by_name || slots[index].empty();
    if (slots[index].empty()) continue;
    const Parameter& parameter = action.parameters[index];
    Meanings values = value(slots[index], parameter.type, meaning.after);
    if (values.empty()) {
      const Tokens last = slots[index].last(1);
      const Tokens rest = slots[index].first(slots[index].size() - 1);
      if (!last[0].word.ends_with("ly") || value(rest, parameter.type, meaning.after).empty()) return {};
      return wonder(Depth::kMisfit, last, fmt::format("{} cannot be done {}.", for_people(phrase), quoted(last)));
    }
    if (values[0].items.size() * meaning.items.size() > kMostCalls)
      return wonder(Depth::kMisfit, slots[index], "That is too many at once.");
    meaning.after = std::move(values[0].after);
    for (const std::string& list : std::exchange(meaning.items, {})) {
      for (const std::string& item : values[0].items) {
        meaning.items.push_back(
            fmt::format("{}{}{}{}", list, list.empty() ? "" : ", ", by_name ? parameter.name + " = " : "", item));
      }
    }
  }
  if (action.agent != nullptr && (setting.agent == nullptr || !is_a(setting.agent->type, action.agent))) {
    std::vector<std::string> able;
    for (const Thing& thing : lexicon_.things()) {
      if (is_a(thing.type, action.agent)) able.push_back(thing.title);
    }
    if (setting.agent == nullptr && !able.empty())
      return wonder(Depth::kWhich, {}, fmt::format("Who is to do that: {}?", either(able)));
    return wonder(Depth::kMisfit, {}, fmt::format("Only a {} can {}.", action.agent->name, for_people(phrase)));
  }
  for (std::string& item : meaning.items) item = fmt::format("{}({})", action.name, item);
  return {std::move(meaning)};
}

Meanings Reader::built_in(Tokens tokens, const Setting& setting) {
  Meanings found;
  if (Tokens rest = tokens; take(rest, {"wait until", "wait till"})) {
    found = condition(rest, setting);
    for (Meaning& meaning : found) meaning.items = {"wait until " + meaning.items[0]};
  } else if (take(rest, {"wait for", "wait"})) {
    found = value(rest, {.dimension = {0, 0, 1}}, setting);
    for (Meaning& meaning : found) meaning.items = {"wait " + meaning.items[0]};
  } else if (may_do(lexicon_.role(), Statement::Kind::kAssign) && take(rest, {"set"})) {
    const auto to = static_cast<std::size_t>(std::ranges::find(rest, "to", &Token::word) - rest.begin());
    if (to == rest.size()) return found;
    for (const Quantity& quantity : quantities(rest.first(to), setting)) {
      const Member& declaration = *quantity.instances.front()->declaration;
      if (declaration.kind != Member::Kind::kInput) continue;
      for (Meaning& meaning : value(rest.subspan(to + 1), declaration.type, quantity.after)) {
        meaning.items = {fmt::format("{} := {}", quantity.path, meaning.items[0])};
        found.push_back(std::move(meaning));
      }
    }
  }
  return found;
}

Meanings Reader::edit(Tokens tokens, const Setting& setting) {
  using Kind = Statement::Kind;
  struct Form {
    std::string_view before;
    std::string_view after;
    Kind verb;
    std::string_view statement;
  };
  static constexpr auto kForms = std::to_array<Form>({
      {"disconnect", "", Kind::kDisconnect, "disconnect {}"},
      {"reconnect", "", Kind::kReconnect, "reconnect {}"},
      {"remove", "", Kind::kRemove, "remove {}"},
      {"take", "out", Kind::kRemove, "remove {}"},
      {"put", "back", Kind::kRestore, "add {}"},
      {"turn", "on", Kind::kAssign, "{}.on := true"},
      {"turn", "off", Kind::kAssign, "{}.on := false"},
      {"switch", "on", Kind::kAssign, "{}.on := true"},
      {"switch", "off", Kind::kAssign, "{}.on := false"},
  });
  for (const Form& form : kForms) {
    Tokens name = tokens;
    if (!may_do(lexicon_.role(), form.verb) || !take(name, {form.before})) continue;
    if (!form.after.empty() && !take(name, {form.after}) && !take_last(name, {form.after})) continue;
    Meanings found = things(name, nullptr, setting);
    for (Meaning& meaning : found) {
      for (std::string& item : meaning.items) item = fmt::format(fmt::runtime(form.statement), item);
    }
    const auto is_sound = [&](const std::string& item) {
      return static_cast<bool>(lexicon_.simulation().check({"instruction", item}, lexicon_.role()));
    };
    std::erase_if(found, [&](const Meaning& meaning) { return !std::ranges::all_of(meaning.items, is_sound); });
    return found;
  }
  return {};
}

std::string Reader::nearest_phrases(Tokens tokens) const {
  std::vector<std::pair<double, const Phrase*>> ranked;
  const auto can_be_filled = [&](const Parameter& parameter) {
    const Definition* type = parameter.type.definition;
    return type == nullptr || parameter.fallback ||
           std::ranges::any_of(lexicon_.things(), [&](const Thing& thing) { return is_a(thing.type, type); });
  };
  for (const Phrase& phrase : lexicon_.phrases()) {
    if (std::ranges::all_of(phrase.action->parameters, can_be_filled))
      ranked.emplace_back(-likeness(phrase, tokens), &phrase);
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& entry) { return entry.first; });
  const bool any_near = !ranked.empty() && ranked.front().first < 0;
  std::vector<std::string> offers;
  for (const auto& [distance, phrase] : ranked) {
    if (any_near && (distance == 0 || offers.size() == kMostOffered)) break;
    if (std::ranges::count(offers, for_people(*phrase)) == 0) offers.push_back(for_people(*phrase));
  }
  const std::string problem = fmt::format("I do not understand {}.", quoted(tokens));
  if (offers.empty()) return problem + " No action that you may run has a phrase.";
  return fmt::format("{} {} {}.", problem, any_near ? "The nearest that I know is" : "You can say", either(offers));
}

}  // namespace isqs::english

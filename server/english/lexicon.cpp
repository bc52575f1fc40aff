#include "english/lexicon.hpp"

#include <algorithm>
#include <map>

namespace isqs::english {
namespace {

void add_words(Words& words, std::string_view name) {
  for (const std::string& word : words_of(name)) words.push_back(word);
}

/// False for one that leaves a parameter without a value.
bool read_phrase(Phrase& phrase) {
  const std::vector<Parameter>& parameters = phrase.action->parameters;
  for (std::string_view rest = phrase.text; !rest.empty();) {
    const std::size_t open = std::min(rest.find('{'), rest.size());
    for (const Token& token : tokenize(rest.substr(0, open))) {
      if (!is_filler(token)) phrase.pieces.push_back({token.word});
    }
    if (open == rest.size()) break;
    const std::size_t close = std::min(rest.find('}', open), rest.size());
    const auto named = std::ranges::find(parameters, rest.substr(open + 1, close - open - 1), &Parameter::name);
    phrase.pieces.push_back({.parameter = static_cast<int>(named - parameters.begin())});
    rest.remove_prefix(std::min(close + 1, rest.size()));
  }
  for (int index = 0; index < std::ssize(parameters); ++index) {
    if (!parameters[index].fallback && std::ranges::count(phrase.pieces, index, &Phrase::Piece::parameter) == 0)
      return false;
  }
  return !phrase.pieces.empty();
}

/// Nouns differ by more than their endings do: a "coupling" is no "couple".
bool is_word(const Token& token, const std::string& word, bool plural) {
  return token.word == word || (plural && token.word.ends_with('s') && stem(token.word) == stem(word));
}

}  // namespace

Lexicon::Lexicon(const Simulation& simulation, const Role* role)
    : simulation_(simulation), role_(role), parts_(parts_seen_by(role, simulation)) {
  for (const PartInfo& part : parts_) {
    if (!part.path.empty()) add_part(part);
  }
  std::map<std::string, int> titles;
  for (const Thing& thing : things_) ++titles[thing.title];
  for (Thing& thing : things_) {
    if (titles[thing.title] > 1) thing.title = thing.path;
  }
  for (const Action* action : vocabulary_of(role, simulation)) {
    for (const std::string& text : action->phrases) {
      if (Phrase phrase{action, text}; read_phrase(phrase)) phrases_.push_back(std::move(phrase));
    }
  }
}

void Lexicon::add_part(const PartInfo& part) {
  Thing thing{part.path, part.path, part.definition, &part, {words_of(part.path)}};
  if (!part.label.empty() && part.label != part.definition->label) {
    thing.names.push_back(words_of(part.label));
    thing.title = part.label[0] >= 'a' && part.label[0] <= 'z' ? "the " + part.label : part.label;
  }
  add_words(thing.words, part.path);
  add_words(thing.words, part.label);
  for (const Definition* type : part.definition->ancestors) {
    add_words(thing.words, type->name);
    add_words(thing.words, type->label);
  }
  things_.push_back(thing);
  for (const PortInfo& port : part.ports) {
    const auto& types = simulation_.program()->definitions;
    const auto connector = std::ranges::find_if(types, [&](const Definition& type) {
      return type.kind == Definition::Kind::kConnector && type.name == port.connector;
    });
    Thing& end =
        things_.emplace_back(Thing{port.path, port.path, &*connector, nullptr, {words_of(port.path)}, thing.words});
    add_words(end.words, port.path + " port end terminal");
  }
}

const Thing* Lexicon::at(std::string_view path) const {
  const auto found = std::ranges::find(things_, path, &Thing::path);
  return found != things_.end() ? &*found : nullptr;
}

std::vector<const Thing*> Lexicon::called(Tokens words, const Definition* type, bool plural) const {
  const auto is_name = [&](const Words& name) {
    return std::ranges::equal(words, name,
                              [](const Token& token, const std::string& word) { return token.word == word; });
  };
  std::vector<const Thing*> named;
  std::vector<const Thing*> described;
  for (const Thing& thing : things_) {
    if (words.empty() || (type != nullptr ? !is_a(thing.type, type) : thing.part == nullptr)) continue;
    if (!plural && std::ranges::any_of(thing.names, is_name)) named.push_back(&thing);
    const bool fits = std::ranges::all_of(words, [&](const Token& token) {
      return is_any_of(token, {"'s", "of", "the"}) ||
             std::ranges::any_of(thing.words, [&](const std::string& word) { return is_word(token, word, plural); });
    });
    if (fits && !is_any_of(words.back(), {"'s", "of", "the"})) described.push_back(&thing);
  }
  // The words for a part are also among those for all within it.
  const std::vector<const Thing*> outer = described;
  std::erase_if(described, [&](const Thing* inner) {
    return std::ranges::any_of(outer, [&](const Thing* other) { return inner->path.starts_with(other->path + "."); });
  });
  return named.empty() ? described : named;
}

const Definition* Lexicon::type_called(Tokens words) const {
  const Definition* found = nullptr;
  for (const Definition& type : simulation_.program()->definitions) {
    const bool named = says(words, words_of(type.name)) || (!type.label.empty() && says(words, words_of(type.label)));
    if (type.kind == Definition::Kind::kPart && named && (found == nullptr || is_a(found, &type))) found = &type;
  }
  return found;
}

bool Lexicon::is_agent(const Thing& thing) const {
  const Program& program = *simulation_.program();
  const auto is_for_it = [&](const Action* action) {
    return action->agent != nullptr && is_a(thing.type, action->agent);
  };
  if (thing.part == nullptr) return false;
  if (std::ranges::any_of(program.vocabulary, is_for_it) ||
      std::ranges::any_of(program.roles, [&](const auto& role) { return role->body == thing.path; })) {
    return true;
  }
  // A tool may have a resource too, so that tells only where no action names its agent.
  return std::ranges::none_of(program.vocabulary, [](const Action* action) { return action->agent != nullptr; }) &&
         std::ranges::any_of(thing.type->members, [](const auto& member) { return member->resource; });
}

bool is_a(const Definition* type, const Definition* base) {
  return type == base || (type != nullptr && std::ranges::count(type->ancestors, base) > 0);
}

bool is_filler(const Token& token) { return is_any_of(token, {"the", "a", "an", ","}); }

}  // namespace isqs::english

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "english/lexicon.hpp"
#include "english/understand.hpp"

namespace isqs::english {

/// What the words so far have settled for those that follow.
struct Setting {
  std::vector<Mention> mentions;
  int clause = 0;
  const Thing* agent = nullptr;
  bool may_range = false;  ///< In the condition of a standing order, where "a driver" is any.
};

/// One way to take some words.
struct Meaning {
  std::vector<std::string> items;  ///< Statements, or a condition; or the values that a noun phrase stands for.
  Setting after;
  int strain = 0;  ///< Of several meanings, the least strained is meant.
};

using Meanings = std::vector<Meaning>;

/// Why some words could not be taken.
struct Doubt {
  /// The more of an instruction made sense, the better its doubt tells the speaker what to do.
  enum class Depth : std::uint8_t { kNoPhrase, kNoSuchThing, kMisfit, kWhich };

  Depth depth = Depth::kNoPhrase;
  std::string message;
  Tokens about;
};

/// Finds every meaning of a run of tokens, by trying each way to cut it up. It keeps the most telling doubt.
class Reader {
 public:
  explicit Reader(const Lexicon& lexicon) : lexicon_(lexicon) {}

  // In sentences.cpp.
  /// Steps joined by "and", "then", "while" and "until".
  Meanings sequence(Tokens tokens, const Setting& setting);

  // In clauses.cpp.
  Meanings clause(Tokens tokens, Setting setting);

  // In conditions.cpp.
  Meanings condition(Tokens tokens, const Setting& setting);

  // In nouns.cpp.
  /// A null `type` is any part.
  Meanings things(Tokens tokens, const Definition* type, const Setting& setting);
  Meanings value(Tokens tokens, const Type& type, const Setting& setting);

  const std::optional<Doubt>& doubt() const { return doubt_; }
  /// It gave up, so what it has found may not be all.
  bool exhausted() const { return work_ > kMostWork; }

 private:
  static constexpr int kMostWork = 50'000;

  /// A variable that a condition or a command is about.
  struct Quantity {
    std::string path;
    std::vector<const VariableInfo*> instances;  ///< One; or, for "a driver", each driver's.
    Setting after;
  };

  Meanings step(Tokens tokens, const Setting& setting);
  Meanings modified(Tokens head, Tokens tail, const Setting& setting);

  void match(const Phrase& phrase, Tokens tokens, const Setting& setting, Meanings& found);
  void match_pieces(const Phrase& phrase, std::size_t piece, Tokens tokens, std::vector<Tokens>& slots,
                    const std::function<void()>& on_match);
  Meanings calls(const Phrase& phrase, const std::vector<Tokens>& slots, const Setting& setting);
  Meanings built_in(Tokens tokens, const Setting& setting);
  Meanings edit(Tokens tokens, const Setting& setting);
  std::string nearest_phrases(Tokens tokens) const;

  Meanings predication(Tokens subject, Tokens predicate, const Setting& setting);
  std::optional<std::string> state_of(const Mention& subject, Tokens predicate);
  std::optional<std::string> comparison(const Quantity& quantity, Tokens predicate);
  std::vector<Quantity> quantities(Tokens tokens, const Setting& setting);
  std::vector<const PartInfo*> instances_of(const Mention& mention) const;

  Meanings pronoun(Tokens tokens, const Definition* type, const Setting& setting);
  Meanings one_of(std::vector<const Thing*> candidates, Tokens tokens, const Setting& setting);
  std::optional<std::string> number(Tokens tokens, const Type& type);

  /// It gives no meanings, for the caller to return.
  Meanings wonder(Doubt::Depth depth, Tokens about, std::string message);

  const Lexicon& lexicon_;
  std::optional<Doubt> doubt_;
  int work_ = 0;
};

/// The statements as one.
std::string as_one(const std::vector<std::string>& statements);
std::string quoted(Tokens tokens);

}  // namespace isqs::english

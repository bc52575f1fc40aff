#pragma once

#include <string>
#include <vector>

#include "actions/sight.hpp"
#include "english/words.hpp"

namespace isqs::english {

/// A part or a port, with the words for it.
struct Thing {
  std::string path;
  std::string title;  ///< Tells it from the others, in a question: `the inlet valve`.
  const Definition* type = nullptr;
  const PartInfo* part = nullptr;  ///< Null for a port.
  std::vector<Words> names;        ///< Its label, and its path.
  Words words;                     ///< Those of its names, of its owners' names and of its types.
};

/// A `says` phrase.
struct Phrase {
  struct Piece {
    std::string word;
    int parameter = -1;  ///< If it is no word after all.
  };

  const Action* action = nullptr;
  std::string text;
  std::vector<Piece> pieces;  ///< Without articles and commas, which people add and leave out.
};

/// All that a role can speak of.
class Lexicon {
 public:
  Lexicon(const Simulation& simulation, const Role* role);
  Lexicon(const Lexicon&) = delete;
  Lexicon& operator=(const Lexicon&) = delete;

  const Simulation& simulation() const { return simulation_; }
  const Role* role() const { return role_; }
  /// The scenario is the first.
  const std::vector<PartInfo>& parts() const { return parts_; }
  const std::vector<Thing>& things() const { return things_; }
  const std::vector<Phrase>& phrases() const { return phrases_; }

  /// Null if there is none.
  const Thing* at(std::string_view path) const;
  /// Those of a type, or of any if it is null, that the words could mean; only the best, if some have just that name.
  std::vector<const Thing*> called(Tokens words, const Definition* type, bool plural = false) const;
  /// The most general type of part that has this name; null if there is none.
  const Definition* type_called(Tokens words) const;
  /// Whether it is somebody who could be told to do something.
  bool is_agent(const Thing& thing) const;

 private:
  void add_part(const PartInfo& part);

  const Simulation& simulation_;
  const Role* role_;
  std::vector<PartInfo> parts_;
  std::vector<Thing> things_;
  std::vector<Phrase> phrases_;
};

bool is_a(const Definition* type, const Definition* base);
/// An article or a comma.
bool is_filler(const Token& token);

}  // namespace isqs::english

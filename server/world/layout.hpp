#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "language/program.hpp"

namespace isqs {

/// A definition with its loops unrolled and its structure decided: where each name's cells are, and which members
/// belong to which mode or branch. All instances of a type share one, unless parameters shape it.
struct Layout {
  /// The cell of every entity that tells whether it is in the plant. A port shares its owner's.
  static constexpr int kPresence = 0;
  // The next two of a port.
  static constexpr int kLoose = 1;
  static constexpr int kExposed = 2;

  /// A member, at one turn of the loops around it.
  struct Item {
    const Member* member = nullptr;
    int scope = 0;
    std::vector<std::pair<int, double>> locals;
    /// The cell that holds a trigger's reader, or the first of those for a declaration's landmarks. After a goal's
    /// comes one that tells whether it is met.
    int offset = -1;
    int entry = -1;   ///< Of a declaration.
    int choice = -1;  ///< Of a region or an `if`.
  };

  /// A name.
  struct Entry {
    std::string key;                      ///< With its indices: `node[3]`.
    const Member* declaration = nullptr;  ///< The first.
    std::vector<int> items;               ///< All its declarations.
    int offset = -1;
    int size = 0;    ///< How many cells it has.
    int child = -1;  ///< Of a port or sub-part: its place among the entity's children.
    bool is_vector = false;
  };

  /// The whole body, a mode, or a branch of an `if`.
  struct Scope {
    const Member* mode = nullptr;
    int choice = -1;
    int depth = 0;
    std::vector<int> declarations;  ///< Items, as are the rest.
    std::vector<int> triggers;
    std::vector<int> regions;
    std::vector<int> entry_blocks;
    std::vector<int> exit_blocks;
  };

  /// A region or an `if`. Its cell holds the scope in force, or 0 for none.
  struct Choice {
    int parent = 0;
    int offset = 0;
    std::vector<int> scopes;
  };

  const Entry* find(const std::string& key) const {
    const auto found = entry_of_key.find(key);
    return found == entry_of_key.end() ? nullptr : &entries[found->second];
  }

  const Definition* definition = nullptr;
  bool shared = true;
  int cells = 1;
  // These two grow while references into them are in use.
  std::deque<Item> items;
  std::deque<Entry> entries;
  std::vector<Scope> scopes{1};
  std::vector<Choice> choices;
  std::unordered_map<std::string, int> entry_of_key;
  std::unordered_map<std::string, int> scope_of_mode;
  std::vector<int> children;   ///< Entries.
  std::vector<int> ports;      ///< Entries.
  std::vector<int> equations;  ///< Items: equations, contributions, and connections that come and go.
  std::vector<int> assembly;   ///< Items: the connections and facts that a part is made with.
};

}  // namespace isqs

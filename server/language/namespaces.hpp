#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "language/diagnostics.hpp"
#include "language/syntax.hpp"

// What each name of a program means. Syntax is valid only while the program is checked, and nothing here changes
// after that, so that any number of threads may check statements against it.
namespace isqs::language {

/// Names are checked when they are first needed, so that their order in the text does not matter.
enum class Progress : std::uint8_t { kWaiting, kBegun, kDone, kFailed };

/// One file of a program.
struct Module {
  const SourceFile* file = nullptr;
  bool bundled = false;
  bool incomplete = false;  ///< One of its imports is missing, so any name may have been there.
  std::vector<const Module*> imports;
  std::unordered_set<const Module*> reaches;  ///< Itself, and all that it imports at any depth.
};

/// Something that is declared at the top of a file.
struct Global {
  Word name;
  const Module* module = nullptr;
};

/// One arm of an `if`, or one mode of a region.
struct Branch {
  const void* choice = nullptr;
  const void* arm = nullptr;
  const Term* condition = nullptr;  ///< Of an `if`.
};

struct Body;

/// One member that declares a name.
struct Declaration {
  std::shared_ptr<Member> member;
  const MemberSyntax* syntax = nullptr;
  Body* body = nullptr;
  std::vector<std::string_view> loops;  ///< The variables of the `for` members around it.
  std::vector<Branch> branches;
  bool in_mode = false;
  Progress progress = Progress::kWaiting;
  Progress typing = Progress::kWaiting;
  bool guessed = false;  ///< Its own value needed its type, and was given a stand-in.
  Variability variability = Variability::kSolved;
  std::string_view doubtful_unit;
};

using Definitions = std::vector<const Definition*>;

/// All the declarations of one name in one body.
struct Symbol {
  std::size_t arity = 0;
  std::vector<Declaration*> declarations;
  /// Those whose indices are all literals, or which have none, by the indices' text.
  std::unordered_map<std::string, std::vector<Declaration*>> by_indices;
  Definitions types;           ///< Of its parts or ports.
  Definitions computed_types;  ///< Of those whose indices are computed.
  bool has_computed = false;
};

struct ActionEntry;

/// The parts that `add` statements name, with the types that they give them.
using Additions = std::map<std::string, Definitions, std::less<>>;

/// The names inside a connector, part, process or scenario. Those that it inherits stay with its ancestors.
struct Body : Global {
  Definition* definition = nullptr;
  const DefinitionSyntax* syntax = nullptr;
  Progress inheritance = Progress::kWaiting;
  std::vector<Body*> lineage;  ///< Its ancestors, each after its bases, and so itself last.
  bool damaged = false;        ///< Some member has a mistake, so its equations cannot be counted.
  bool incomplete = false;     ///< A base is missing, so any name may have been there.
  std::unordered_map<std::string_view, Symbol> symbols;
  std::vector<const Declaration*> required;                         ///< Parameters that have no default.
  std::unordered_set<std::string_view> set_for_bases;               ///< By its `extends`.
  std::unordered_map<std::string_view, std::vector<Branch>> modes;  ///< Each with the way to it.
  std::unordered_map<std::string_view, Location> goals;
  std::map<std::string_view, ActionEntry*> actions;  ///< With those that it inherits.
  Additions additions;                               ///< With those that it inherits.
  Members members;
  std::vector<Argument> arguments;
  Block setup;
  Block script;
};

struct TypeEntry : Global {
  Body* body = nullptr;
  const Enumeration* enumeration = nullptr;
};

/// A function, constant or relation.
struct RoutineEntry : Global {
  const RoutineSyntax* syntax = nullptr;
  Function* function = nullptr;
  Relation* relation = nullptr;
  Progress signature = Progress::kWaiting;
  Progress progress = Progress::kWaiting;
  bool constant = false;
  bool declares_result = false;
  Type result;
  Variability variability = Variability::kConstant;
  std::string_view doubtful_unit;
};

/// A constant, or a value of an enum.
struct ValueEntry : Global {
  RoutineEntry* constant = nullptr;
  const Enumeration* enumeration = nullptr;
};

struct ActionEntry : Global {
  const RoutineSyntax* syntax = nullptr;
  Action* action = nullptr;
  const Body* scenario = nullptr;
  Progress signature = Progress::kWaiting;
  bool waits = false;
  std::vector<ActionEntry*> callers;
};

/// The globals of one kind, in all files.
template <class Entry>
class Table {
 public:
  Entry& add(Entry entry) {
    Entry& added = entries_.emplace_back(std::move(entry));
    by_name_[added.name.text].push_back(&added);
    return added;
  }

  /// What the name may mean in that file. A file's own names hide those that it imports, also for its importers,
  /// and a user's files hide bundled ones, so that a library can grow.
  std::vector<Entry*> visible(const Module& from, std::string_view name) const {
    const auto named = by_name_.find(name);
    if (named == by_name_.end()) return {};
    std::vector<const Module*> modules;
    for (const Entry* entry : named->second) {
      if (modules.empty() || modules.back() != entry->module) modules.push_back(entry->module);
    }
    std::vector<Entry*> found;
    for (Entry* entry : named->second) {
      const auto hides = [&](const Module* other) { return prevails(from, *other, *entry->module); };
      if (from.reaches.contains(entry->module) && std::ranges::none_of(modules, hides)) found.push_back(entry);
    }
    return found;
  }

  /// Null if there is none. Throws if two imports declare it.
  Entry* find(const Module& from, Word name) const {
    const std::vector<Entry*> found = visible(from, name.text);
    if (found.empty()) return nullptr;
    if (found.front()->module != found.back()->module) throw ambiguous(name, *found.front(), *found.back());
    return found.front();
  }

  void offer(const Module& from, Spelling& spelling) const {
    for (const Entry& entry : entries_) {
      if (from.reaches.contains(entry.module)) spelling.offer(entry.name.text);
    }
  }

  std::deque<Entry>& entries() { return entries_; }
  const std::deque<Entry>& entries() const { return entries_; }

 private:
  static bool prevails(const Module& from, const Module& a, const Module& b) {
    if (&a == &b || &b == &from || !from.reaches.contains(&a)) return false;
    return &a == &from || (b.bundled && !a.bundled) || (a.reaches.contains(&b) && !b.reaches.contains(&a));
  }

  static Mistake ambiguous(Word name, const Global& a, const Global& b) {
    return {name.location,
            "`" + std::string(name.text) + "` is declared both at " + position(a.name.location) + " and at " +
                position(b.name.location),
            "Rename one, or declare your own in this file.", Reason::kUnknownName};
  }

  std::deque<Entry> entries_;
  std::unordered_map<std::string_view, std::vector<Entry*>> by_name_;
};

}  // namespace isqs::language

namespace isqs {

struct Namespaces {
  std::deque<language::Module> modules;  ///< The main file first.
  std::deque<language::Body> bodies;     ///< In the order of `Program::definitions`.
  std::deque<language::Declaration> declarations;
  std::deque<language::RoutineEntry> constants;
  std::deque<language::ActionEntry> scenario_actions;
  language::Table<language::TypeEntry> types;
  language::Table<language::ValueEntry> values;
  language::Table<language::RoutineEntry> routines;
  language::Table<language::ActionEntry> actions;
  language::Additions additions;  ///< Those made outside any scenario.
  std::unordered_set<std::string_view> landmarks;
  /// The names that some argument sets from further out, as `on` in `motor.on = true`.
  std::unordered_set<std::string_view> set_from_afar;

  const language::Body& body_of(const Definition& definition) const {
    return bodies[static_cast<std::size_t>(definition.index)];
  }
};

}  // namespace isqs

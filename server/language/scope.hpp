#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "language/check.hpp"
#include "language/namespaces.hpp"

namespace isqs::language {

/// A call that is a mistake if its action turns out to wait.
struct InstantCall {
  const ActionEntry* action = nullptr;
  Location location;
  std::string_view block;
};

/// A declaration whose value is being checked because another needed it.
struct Dependency {
  const Declaration* declaration = nullptr;
  bool exact = false;  ///< What needed it surely meant this very value, and not another instance's or index's.
};

/// An instance that nothing holds, such as one that a statement adds, whose equations are to be counted.
struct Instantiation {
  const Definition* definition = nullptr;
  std::vector<Argument> arguments;
  bool maybe_base = false;  ///< It stands unused in a library, so another file may extend and complete it.
};

/// The state of one check of a program or script.
struct Checker {
  explicit Checker(const Namespaces& namespaces) : names(namespaces) {}

  const Namespaces& names;
  const Role* role = nullptr;      ///< Of whoever wrote the script.
  std::shared_ptr<Script> script;  ///< Null while a program is checked.
  std::deque<ActionEntry> taught;  ///< Of two with one name, the later counts.
  Diagnostics diagnostics;
  std::unordered_set<std::string_view> lost_names;
  std::unordered_map<const MemberSyntax*, Declaration*> declarations;
  std::vector<Dependency> dependencies;
  std::vector<InstantCall> instant_calls;
  std::vector<Instantiation> instances;
  /// The values of arguments, each with the member that it sets, whose range may not have been checked yet.
  std::vector<std::pair<ExpressionPtr, const Member*>> given;
  int depth = 0;
};

struct Local {
  std::string_view name;
  int index = 0;
  Type type;
  Variability variability = Variability::kVarying;
  bool failed = false;  ///< Its own statement has a mistake.
};

/// What can be named and done at one place in the text.
struct Scope {
  Scope(Checker& check, const Module& file, const Body* self = nullptr);

  /// Numbers are never used twice, since the branches of a `together` share their locals.
  int bind(std::string_view name, Type type, Variability variability = Variability::kVarying);
  const Local* find_local(std::string_view name) const;
  bool in_scenario() const { return body != nullptr && body->definition->kind == Definition::Kind::kScenario; }
  const Namespaces& names() const { return checker->names; }

  Checker* checker;
  const Module* module;
  const Body* body;
  std::vector<Local> locals;
  int next_local = 0;
  bool random_allowed = false;
  bool before_start = false;  ///< In the `when` of a process, whose own members do not exist yet.
  int substitutions = 0;      ///< How many of them have been replaced by their definitions.
  /// A symbol that was read as a unit although it is also a name, in case dimensions then disagree.
  std::string_view doubtful_unit;

  // Among statements.
  ActionEntry* action = nullptr;
  const Definition* agent = nullptr;  ///< The type of `actor`, where that is known.
  std::string_view instant_block;     ///< The kind of block that cannot wait, if this is in one.
  Block* hoisted = nullptr;           ///< Where calls of actions in an expression go; null if it may have none.
  Additions added;                    ///< What is known of added parts here, in place of what is known everywhere.
  int branching = 0;                  ///< How many blocks around this might not run.
  bool sees_additions = false;
};

/// Forgets the locals that are bound while it lives.
class Enclosure {
 public:
  explicit Enclosure(Scope& scope) : scope_(scope), size_(scope.locals.size()) {}
  Enclosure(const Enclosure&) = delete;
  Enclosure& operator=(const Enclosure&) = delete;
  ~Enclosure() { scope_.locals.resize(size_); }

 private:
  Scope& scope_;
  std::size_t size_;
};

/// The scope of a definition's members, with a process's participants and these loop variables.
Scope member_scope(Checker& checker, const Body& body, const std::vector<std::string_view>& loops = {});

/// Counts a level of the checker's own recursion while the result lives, and refuses one too many.
[[nodiscard]] Override<int> descend(Checker& checker, Location location);

/// Null if the body neither declares nor inherits it.
const Symbol* find_symbol(const Body& body, std::string_view name);
const std::vector<Branch>* find_mode(const Body& body, std::string_view name);
ActionEntry* find_action(const Scope& scope, Word name);

/// The types that a part of the scenario may have here. Empty unless some `add` statement gives the name to one.
Definitions addable_types(const Scope& scope, std::string_view name);

/// Null if there is none of that name.
const Body* find_body(const Scope& scope, Word name);
/// Throws unless it is of that kind.
const Body& expect_body(const Scope& scope, Word name, Definition::Kind kind);

/// The mistake of naming what does not exist; silent if an earlier mistake may have taken its declaration.
Mistake unknown(const Scope& scope, Word name, std::string message, std::string advice);

/// Whether a member gives a name to a value, port or sub-part.
inline bool is_declaration(Member::Kind kind) { return kind <= Member::Kind::kPart; }
/// Whether an argument or an assignment may set it.
inline bool is_settable(Member::Kind kind) { return kind <= Member::Kind::kDiscrete; }

/// "a part", "a process".
std::string_view describe(Definition::Kind kind);
/// "a parameter", "an input".
std::string_view describe(Member::Kind kind);

/// Indices as text, if all are literals.
std::optional<std::string> literal_indices(const std::vector<const Term*>& indices);

}  // namespace isqs::language

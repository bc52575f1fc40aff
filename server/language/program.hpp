#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "language/statement.hpp"

namespace isqs {

struct Artwork;
struct Member;
struct Property;
struct Script;
using Members = std::vector<std::shared_ptr<const Member>>;

struct Landmark {
  std::string name;
  ExpressionPtr value;
};

/// A checked member of a part, process, scenario or connector.
struct Member {
  enum class Kind : std::uint8_t {
    // Declarations: `name`, `type` and perhaps `value`. One name may be declared in several modes or
    // branches, with the same kind and type.
    kParameter,  ///< With `low` and `high`.
    kVariable,   ///< With `nominal` and `landmarks`.
    kInput,      ///< With `low`, `high`, and `unless` (`condition`, and `text` for the reason).
    kFault,      ///< As an input.
    kDiscrete,   ///< With `low` and `high`; `resource`.
    kLet,        ///< With `landmarks`.
    kSensor,     ///< With `landmarks`, and `when` (`condition`).
    kTotal,
    kPotential,  ///< In a connector. `value` is where it rests, if it does.
    kFlow,       ///< In a connector.
    kPort,       ///< `type.definition` is its connector.
    kPart,       ///< `type.definition` with `arguments`; `absent`; `text` is its label.

    kEquation,      ///< operands: left, right. Both are numbers, or vectors of one size.
    kInitial,       ///< As an equation.
    kContribution,  ///< operands: the total (a `kMember`), the amount.
    kConnect,       ///< operands: the ports.
    kTell,          ///< operands: a `kFact`.
    kIf,            ///< `condition`, `members`, `otherwise`; `structural`.
    kFor,           ///< `iteration` over whole numbers that parameters decide; `members`.
    kRegion,        ///< `members` are modes. Modes written directly in a body get a region with no name.
    kMode,          ///< `name.word`, `members`.
    kTransition,    ///< `condition`; or `value`, the time after entry. To the mode `text`, with `block`.
    kEntry,         ///< `block`.
    kExit,          ///< `block`.
    kInvariant,     ///< `condition`.
    kWhen,          ///< `condition`, `block`.
    kEvery,         ///< `value` is the period; `block`.
    kOn,            ///< Event kind `text` and name `name.word` (empty for any); `subjects`; `block`.
    kGoal,          ///< `name.word`, `condition`; `text` is the goal that it comes after, if any.
  };

  Kind kind = Kind::kEquation;
  Location location;
  std::string doc;
  Name name;
  Type type;
  ExpressionPtr value;
  ExpressionPtr low;
  ExpressionPtr high;
  ExpressionPtr nominal;
  ExpressionPtr condition;
  std::vector<Landmark> landmarks;
  std::vector<ExpressionPtr> operands;
  std::vector<Argument> arguments;
  std::string text;
  bool absent = false;
  bool optional = false;  ///< A transition that may be taken: once its `condition` has held for the time `value`.
  bool resource = false;  ///< A `Bool` that only `uses` sets.
  bool sole = false;      ///< The only declaration of its name, which has no indices.
  /// An `if` that is decided once, when its part is made: its condition has only parameters, constants and
  /// loop variables, and it holds (at any depth) a sub-part, port, `connect`, `tell`, parameter, input or mode.
  bool structural = false;
  Iteration iteration;
  Members members;
  Members otherwise;
  Block block;
  std::vector<int> subjects;                   ///< The locals that an `on` binds to the event's subjects, in order.
  std::shared_ptr<const Placement> placement;  ///< Of a sub-part, if it has one.
};

/// A parameter of an action, function or relation, or a participant of a process.
struct Parameter {
  std::string name;
  Type type;
  ExpressionPtr fallback;  ///< The default, if any.
  ExpressionPtr low;
  ExpressionPtr high;
};

/// A connector, part, process or scenario, with all that it inherits.
struct Definition {
  enum class Kind : std::uint8_t { kConnector, kPart, kProcess, kScenario };

  Kind kind = Kind::kPart;
  int index = 0;  ///< Its place in `Program::definitions`.
  std::string name;
  std::string doc;
  std::string label;
  Location location;
  std::vector<const Definition*> ancestors;  ///< Itself, and all that it extends at any depth, once each.
  Members members;                           ///< Inherited ones first.
  /// What `extends Base(k = 2)` sets, in the part's own scope. Of two for one name, the later wins.
  std::vector<Argument> arguments;
  std::shared_ptr<const Artwork> artwork;  ///< Its own, or else the one that it inherits; null if it has neither.

  // A process. Its participants are its first locals, and also members of its instances.
  bool hazard = false;
  std::vector<Parameter> participants;
  ExpressionPtr when;
  ExpressionPtr until;

  // A scenario.
  Block setup;   ///< Inherited ones first, each as a `kBlock`.
  Block script;  ///< Its own, or else the one that it inherits.

  std::vector<std::shared_ptr<const Property>> properties;  ///< Of a scenario; inherited ones first.
};

struct Enumeration {
  std::string name;
  std::vector<std::string> values;
};

struct Function {
  std::string name;
  std::vector<Parameter> parameters;
  ExpressionPtr body;
};

struct Relation {
  int index = 0;  ///< Its place in `Program::relations`.
  std::string name;
  std::string doc;
  std::vector<Parameter> parameters;
};

struct Rule {
  Location location;
  ExpressionPtr head;                     ///< A `kFact`.
  std::vector<ExpressionPtr> conditions;  ///< The body, split at its outermost `and`s.
  std::vector<Parameter> variables;       ///< Its first locals, typed by the relations that they stand in.
  int stratum = 0;                        ///< Above that of every rule whose relation it negates.
};

struct Action {
  std::string name;
  std::string doc;
  Location location;
  std::vector<std::string> phrases;  ///< From `says`.
  std::vector<Parameter> parameters;
  bool returns = false;
  Type result;
  Block body;     ///< Every `requires`, then every `prepare`, then the statements.
  Block ensures;  ///< Runs after the body, also after a `return`.

  // Its clauses, which the blocks carry out.
  const Definition* agent = nullptr;
  std::vector<ExpressionPtr> requirements;
  std::vector<ExpressionPtr> preparations;
  std::vector<ExpressionPtr> results;
  ExpressionPtr termination;
  ExpressionPtr purpose;

  // One that statements have defined. It has no rights of its own, and does only what its caller could.
  bool taught = false;
  bool waits = false;
  std::weak_ptr<const Script> source;  ///< It keeps the action alive.
};

struct Namespaces;
struct Role;

/// A checked model with all that it imports. It never changes, and worlds share it.
struct Program {
  std::deque<SourceFile> files;
  std::deque<Definition> definitions;
  std::deque<Enumeration> enumerations;
  std::deque<Function> functions;
  std::deque<Relation> relations;
  std::deque<Action> actions;
  std::vector<Rule> rules;                  ///< By stratum.
  std::vector<const Action*> vocabulary;    ///< The actions that a statement in the scenario can call.
  const Definition* scenario = nullptr;     ///< The main file's own; null for a library.
  std::shared_ptr<const Namespaces> names;  ///< What the checker needs for statements that come later.
  /// The scenario's, and the built-in ones but for the instructor. Each is followed by a copy for each of its bodies.
  std::vector<std::shared_ptr<const Role>> roles;
};

}  // namespace isqs

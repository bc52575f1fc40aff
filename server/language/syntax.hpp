#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "language/program.hpp"
#include "language/units.hpp"

// The text as it was written, before any name is looked up. Views point into the source file.
namespace isqs::language {

struct Word {
  std::string_view text;
  Location location;
};

struct WrittenUnit {
  std::string_view text;
  Scale scale;
  std::vector<std::string_view> symbols;
};

/// An expression.
struct Term {
  enum class Kind : std::uint8_t {
    kNumber,     ///< `number` as written, and perhaps `unit`.
    kBool,       ///< `number`.
    kText,       ///< `text`.
    kName,       ///< `word`.
    kMember,     ///< `operands[0].word`.
    kIndex,      ///< `operands[0][operands[1]]`.
    kVector,     ///< `[operands]`.
    kOperator,   ///< `op` on `operands`.
    kIs,         ///< `operands[0] is word`.
    kCall,       ///< `word(operands)`.
    kNamed,      ///< The argument `operands[0] = operands[1]`.
    kLoop,       ///< `word in operands[0]`, with `..operands[1]` or `within operands[1] of operands[2]` or neither.
    kAggregate,  ///< `word(operands[0] for operands[1] if operands[2])`.
  };

  Kind kind = Kind::kNumber;
  Operator op = Operator::kAdd;
  int height = 1;
  Location location;
  Word word;
  double number = 0;
  std::string text;
  std::shared_ptr<const WrittenUnit> unit;
  std::vector<Term> operands;
};

/// Null where the text leaves it out.
using OptionalTerm = std::unique_ptr<const Term>;

/// A single word may be both a unit and a declared type, so both readings are kept.
struct TypeSyntax {
  Location location;
  std::string_view word;
  std::shared_ptr<const WrittenUnit> unit;
  bool vector = false;
  OptionalTerm size;
};

/// What declarations and parameters share: `name: type = value in low..high`.
struct Declarator {
  Word name;
  std::vector<Term> indices;
  std::unique_ptr<const TypeSyntax> type;
  OptionalTerm value;
  OptionalTerm low;
  OptionalTerm high;
};

struct ArtworkSyntax;
struct PlacementSyntax;

/// `Pump(speed = 1450 rpm) label "feed pump"`.
struct InstanceSyntax {
  Word type;
  std::vector<Term> arguments;
  std::string label;
  std::shared_ptr<const PlacementSyntax> placement;
};

struct RoutineSyntax;
struct StatementSyntax;
using BlockSyntax = std::vector<StatementSyntax>;

/// Terms and blocks are in the order that `Statement` gives them. A call is one term.
struct StatementSyntax {
  /// What stands only at the top of an action. `prepare` is a `kIf`, and `requires` and `ensures` are a `kAssert`.
  enum class Clause : std::uint8_t { kNone, kSays, kRequires, kPrepare, kEnsures, kAgent, kUntil, kPurpose };

  Statement::Kind kind = Statement::Kind::kBlock;
  Clause clause = Clause::kNone;
  Location location;
  std::vector<Term> terms;
  std::vector<BlockSyntax> blocks;
  std::string text;
  bool catches = false;
  bool damaged = false;  ///< Stands in for a statement with a syntax error.
  Declarator declared;   ///< By `let` or `add`.
  InstanceSyntax instance;
  BlockSyntax work;  ///< Of an order, whose terms are the agent, the priority, perhaps a loop, and perhaps a condition.
  std::shared_ptr<const RoutineSyntax> lesson;
};

struct MemberSyntax {
  Member::Kind kind = Member::Kind::kEquation;
  Location location;
  std::string doc;
  Declarator declared;
  OptionalTerm nominal;
  OptionalTerm condition;
  std::vector<Declarator> landmarks;
  std::vector<Term> terms;  ///< Sides, ports, a fact or a loop.
  InstanceSyntax instance;
  std::string text;  ///< The reason of an `unless`.
  Word target;       ///< Of a transition; the goal before a goal; the kind of event of an `on`.
  std::vector<Word> subjects;
  bool absent = false;
  bool optional = false;
  std::shared_ptr<const std::string> coined;  ///< Holds a name that is not in the source.
  bool resource = false;
  std::vector<MemberSyntax> members;
  std::vector<MemberSyntax> otherwise;
  BlockSyntax block;
};

/// An action, function, constant or relation.
struct RoutineSyntax {
  Word name;
  std::string doc;
  std::vector<Declarator> parameters;
  std::unique_ptr<const TypeSyntax> result;
  OptionalTerm value;
  BlockSyntax body;
};

struct RoleSyntax {
  Word name;
  std::string doc;
  std::vector<Word> does;
  std::vector<Term> sees;
  std::vector<Term> plays;
  std::vector<Word> asks;  ///< The location covers both words of `what if`.
};

struct PropertySyntax {
  Word name;
  std::string doc;
  Term formula;
};

struct DefinitionSyntax {
  Definition::Kind kind = Definition::Kind::kPart;
  Word name;
  std::string doc;
  std::string label;
  bool hazard = false;
  bool damaged = false;  ///< A syntax error took some of its members.
  std::vector<InstanceSyntax> bases;
  std::vector<Declarator> participants;
  OptionalTerm when;
  OptionalTerm until;
  std::vector<MemberSyntax> members;
  std::vector<RoutineSyntax> actions;
  std::vector<RoleSyntax> roles;
  std::vector<PropertySyntax> properties;
  std::optional<BlockSyntax> setup;
  std::optional<BlockSyntax> script;
  std::shared_ptr<const ArtworkSyntax> artwork;
};

struct EnumerationSyntax {
  Word name;
  std::vector<Word> values;
};

struct RuleSyntax {
  Location location;
  Term head;
  Term condition;
};

struct ImportSyntax {
  Location location;
  std::string name;
  bool bundled = false;
};

struct FileSyntax {
  std::vector<ImportSyntax> imports;
  std::vector<RoutineSyntax> constants;
  std::vector<RoutineSyntax> functions;
  std::vector<RoutineSyntax> relations;
  std::vector<RoutineSyntax> actions;
  std::vector<EnumerationSyntax> enumerations;
  std::vector<DefinitionSyntax> definitions;
  std::vector<RuleSyntax> rules;
  bool damaged = false;  ///< A syntax error took a whole declaration.
  bool lost_import = false;
};

}  // namespace isqs::language

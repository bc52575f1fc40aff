// Text that comes after the program: statements, expressions and options.

#include <fmt/core.h>

#include <cmath>

#include "language/check.hpp"
#include "language/check_property.hpp"
#include "language/constant.hpp"
#include "language/declarations.hpp"
#include "language/discretion.hpp"
#include "language/encoding.hpp"
#include "language/equation_count.hpp"
#include "language/expressions.hpp"
#include "language/files.hpp"
#include "language/parser.hpp"
#include "language/property.hpp"
#include "language/role.hpp"
#include "language/statements.hpp"
#include "language/types.hpp"

namespace isqs {
namespace language {
namespace {

Scope scenario_scope(Checker& checker, const Program& program, const AddedParts& added) {
  const Namespaces& names = *program.names;
  Scope scope(checker, names.modules.front(),
              program.scenario != nullptr ? &names.body_of(*program.scenario) : nullptr);
  scope.random_allowed = true;
  // The name may have had another type before, or get one later.
  for (const auto& [name, type] : added) {
    Definitions types = addable_types(scope, name);
    const Symbol* declared = scope.body != nullptr ? find_symbol(*scope.body, name) : nullptr;
    if (declared != nullptr) types.insert(types.end(), declared->types.begin(), declared->types.end());
    types.insert(types.begin(), type);
    scope.added[name] = std::move(types);
  }
  return scope;
}

/// So that a statement costs the same however many parts came before it.
AddedParts named_in(const Cursor& cursor, const AddedParts& added) {
  AddedParts named;
  for (std::size_t ahead = 0; !added.empty() && cursor.peek(ahead).kind != Token::Kind::kEnd; ++ahead) {
    if (const auto found = added.find(cursor.peek(ahead).text); found != added.end()) named.insert(*found);
  }
  return named;
}

/// Makes known those that the text names and that the role may run.
void recall_actions(const Cursor& cursor, Scope& scope, const TaughtActions& taught) {
  Script& script = *scope.checker->script;
  for (std::size_t ahead = 0; !taught.empty() && cursor.peek(ahead).kind != Token::Kind::kEnd; ++ahead) {
    const bool defined = ahead > 0 && cursor.at("action", ahead - 1);
    if (const auto found = taught.find(cursor.peek(ahead).text); found != taught.end() && !defined)
      script.borrowed.insert(*found);
  }
  for (const auto& [name, action] : script.borrowed) {
    if (!may_run(script.role, *action)) continue;
    // With its signature done, nothing writes to it.
    scope.checker->taught.push_back({{{name, action->location}, scope.module},
                                     nullptr,
                                     const_cast<Action*>(action.get()),
                                     scope.body,
                                     Progress::kDone,
                                     action->waits});
  }
}

/// Runs `check` on a cursor over the text.
template <class Check>
Result<std::shared_ptr<const Script>> check_text(std::shared_ptr<const Program> program, SourceFile text,
                                                 const AddedParts& added, const Role* role, const Check& check) {
  if (auto prepared = prepare_source(text, Reason::kInvalidStatement); !prepared) return prepared.error();
  const auto script =
      std::make_shared<Script>(Script{.program = std::move(program), .file = std::move(text), .role = role});
  const auto attempt = [&](bool sees_all) -> std::optional<Error> {
    Checker checker(*script->program->names);
    checker.role = role;
    checker.script = script;
    Cursor cursor(script->file, checker.diagnostics);
    Scope scope = scenario_scope(checker, *script->program, sees_all ? added : named_in(cursor, added));
    checker.diagnostics.attempt([&] { check(cursor, scope, *script); });
    if (!sees_everything(role)) {
      for (Mistake& mistake : checker.diagnostics.mistakes()) censor(role, *script->program, script->file, mistake);
    }
    return checker.diagnostics.empty() ? std::nullopt : std::optional(checker.diagnostics.error());
  };
  std::optional<Error> error = attempt(false);
  // Advice on spelling needs the names that the text does not have.
  if (error && !added.empty()) error = attempt(true);
  if (error) return *error;
  if (auto allowed = check_within(role, *script); !allowed) return allowed.error();
  return std::shared_ptr<const Script>(script);
}

/// Leaves room for the `as` and its block, within which the text will be replayed.
BlockSyntax parse_for_actor(Cursor& cursor) {
  const auto statement = cursor.deeper();
  const auto block = cursor.deeper();
  return parse_script(cursor);
}

Term parse_whole_expression(Cursor& cursor, Term (*parse)(Cursor&) = parse_expression) {
  Term term = parse(cursor);
  while (cursor.at(";")) cursor.advance();
  if (!cursor.at_end())
    cursor.fail_expecting("the end of the expression",
                          cursor.at("=") ? "Compare with `==`, and assign with `:=`." : "");
  return term;
}

bool is_bare(const Term& term) {
  if (term.kind == Term::Kind::kVector) return std::ranges::all_of(term.operands, is_bare);
  return term.kind == Term::Kind::kNumber && !term.unit;
}

ExpressionPtr check_setting_value(Cursor& cursor, Scope& scope, const Expression& target) {
  const Term term = parse_whole_expression(cursor);
  Scope constants(*scope.checker, *scope.module);
  const bool names_part = target.type.kind == Type::Kind::kPart;
  auto value = std::make_shared<Expression>(*check_term(names_part ? scope : constants, term, &target.type));
  if (is_bare(term) && is_numeric(target.type)) value->type.dimension = target.type.dimension;
  ExpressionPtr converted = convert(constants, value, target.type, "the value");
  if (names_part) return converted;
  if (converted->variability != Variability::kConstant) throw Mistake(term.location, "the value must be constant");
  if (!std::isfinite(constant_number(*converted).value_or(0)))
    throw Mistake(term.location, "the value is not a finite number");
  return converted;
}

std::string plain_message(const Mistake& mistake) {
  return mistake.advice.empty() ? mistake.message : fmt::format("{}\n{}", mistake.message, mistake.advice);
}

}  // namespace
}  // namespace language

using namespace language;

Result<std::shared_ptr<const Script>> check_statements(std::shared_ptr<const Program> program, SourceFile text,
                                                       const AddedParts& added, const Role* role,
                                                       const TaughtActions& taught) {
  return check_text(
      std::move(program), std::move(text), added, role, [&](Cursor& cursor, Scope& scope, Script& script) {
        Checker& checker = *scope.checker;
        recall_actions(cursor, scope, taught);
        const ExpressionPtr actor = script.role != nullptr ? script.role->actor : nullptr;
        const BlockSyntax syntax = actor ? parse_for_actor(cursor) : parse_script(cursor);
        checker.lost_names = cursor.lost_names();
        Additions additions;
        collect_additions(scope, syntax, additions);
        script.statements = check_block(scope, syntax);
        check_instant_calls(checker);
        count_equations(checker.names, checker.instances, checker.diagnostics);
        for (const auto& [name, types] : additions) script.added[name] = types.back();
        if (actor)
          script.embodied = {{.kind = Statement::Kind::kAs, .operands = {actor}, .blocks = {script.statements}}};
      });
}

SourceFile for_replay(const Script& script) {
  if (script.embodied.empty()) return script.file;
  const std::string& text = script.file.text;
  const std::string_view body = body_of(script.role);
  // A comment at the end of the line would take the brace with it.
  const bool is_one_line = text.find('\n') == std::string::npos && text.find("//") == std::string::npos;
  return {script.file.name,
          fmt::format("as {0} {{{2}{1}{2}}}", body.empty() ? "none" : body, text, is_one_line ? ' ' : '\n')};
}

Result<std::shared_ptr<const Script>> check_expression(std::shared_ptr<const Program> program, SourceFile text,
                                                       const AddedParts& added, const Role* role) {
  return check_text(std::move(program), std::move(text), added, role, [](Cursor& cursor, Scope& scope, Script& script) {
    // Looking at a world must not draw from its random numbers.
    scope.random_allowed = false;
    script.expression = check_term(scope, parse_whole_expression(cursor));
  });
}

Result<std::shared_ptr<const Property>> check_formula(std::shared_ptr<const Program> program, SourceFile text,
                                                      const AddedParts& added, const Role* role) {
  const auto checked =
      check_text(std::move(program), std::move(text), added, role, [](Cursor& cursor, Scope& scope, Script& script) {
        scope.random_allowed = false;
        script.expression = check_formula(scope, parse_whole_expression(cursor, parse_formula));
      });
  if (!checked) return checked.error();
  const ExpressionPtr& formula = (*checked)->expression;
  return std::make_shared<const Property>(
      Property{std::string(source_text(formula->location)), "", formula->location, formula, *checked});
}

Result<std::shared_ptr<const Script>> check_setting(std::shared_ptr<const Program> program, std::string_view name,
                                                    std::string_view value) {
  const auto script = std::make_shared<Script>(
      Script{.program = std::move(program), .file = {"--set", normalize(fmt::format("{}={}", name, value))}});
  Checker checker(*script->program->names);
  Diagnostics lexical;
  Cursor cursor(script->file, lexical);
  Scope scope = scenario_scope(checker, *script->program, {});
  scope.sees_additions = false;
  ExpressionPtr target;
  try {
    target = check_term(scope, parse_path(cursor));
    expect_assignable(*target);
    cursor.expect("=");
    ExpressionPtr checked;
    if (target->type.kind == Type::Kind::kText && cursor.peek().kind != Token::Kind::kText) {
      auto text = make_expression(Expression::Kind::kText, cursor.here(), target->type);
      text->name = normalize(value);
      checked = text;
    } else {
      checked = check_setting_value(cursor, scope, *target);
    }
    const Location whole{&script->file, 0, static_cast<int>(script->file.text.size())};
    script->statements.push_back({.kind = Statement::Kind::kAssign, .location = whole, .operands = {target, checked}});
  } catch (const Mistake& mistake) {
    const bool unknown = !target && mistake.reason == Reason::kUnknownName;
    return Error{unknown ? Reason::kUnknownName : Reason::kInvalidArgument,
                 fmt::format("cannot set `{}` to `{}`: {}", name, value,
                             plain_message(lexical.empty() ? mistake : lexical.first()))};
  }
  return std::shared_ptr<const Script>(script);
}

bool is_incomplete(std::string_view text) {
  const SourceFile file{"", normalize(text)};
  Diagnostics diagnostics;
  Cursor cursor(file, diagnostics);
  int open = 0;
  std::string_view last;
  for (; !cursor.at_end(); cursor.advance()) {
    last = cursor.peek().text;
    if (is_one_of(last, {"{", "(", "["})) ++open;
    if (is_one_of(last, {"}", ")", "]"}) && --open < 0) return false;
    if (cursor.peek().kind == Token::Kind::kInvalid) return last.starts_with("/*");
  }
  return open > 0 || is_one_of(last, {"+",  "-", "*",  "/",  "^",   ",",  "=",   ":=",      "==", "!=",   "<",
                                      "<=", ">", ">=", "..", "and", "or", "not", "implies", "is", "then", "else"});
}

Result<double> parse_duration(std::string_view text) {
  std::string_view bare = text;
  if (bare.size() >= 2 && bare.starts_with('"') && bare.ends_with('"')) bare = bare.substr(1, bare.size() - 2);
  const SourceFile file{"", normalize(bare)};
  Diagnostics diagnostics;
  Cursor cursor(file, diagnostics);
  double seconds = 0;
  diagnostics.attempt([&] {
    const Term term = parse_whole_expression(cursor);
    if (term.kind != Term::Kind::kNumber) throw Mistake(term.location, "it is not a number");
    if (term.unit && !same_dimension(term.unit->scale.dimension, kTime)) {
      throw Mistake(term.location, "it is " + describe(term.unit->scale.dimension));
    }
    seconds = term.unit ? to_si(term.number, term.unit->scale) : term.number;
    if (!std::isfinite(seconds)) throw Mistake(term.location, "it is too large");
  });
  if (diagnostics.empty()) return seconds;
  return Error{
      Reason::kInvalidArgument,
      fmt::format("`{}` is not a time: {}. Write seconds, or a number with a unit, such as `90`, `1.5min` or `2 h`.",
                  text, diagnostics.first().message)};
}

std::string format_quantity(double value, const Unit& unit) {
  // Adding 0 turns -0 into 0.
  const double shown = ((value - unit.offset) / unit.factor) + 0.0;
  return unit.text.empty() ? fmt::format("{:.6g}", shown) : fmt::format("{:.6g} {}", shown, unit.text);
}

std::string quote(std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\n\t\r";
  constexpr std::string_view kEscapes = "\"\\ntr";
  std::string quoted = "\"";
  for (const char byte : text) {
    const std::size_t escape = kEscaped.find(byte);
    if (escape != std::string_view::npos) quoted += '\\';
    quoted += escape != std::string_view::npos ? kEscapes[escape] : byte;
  }
  return quoted + '"';
}

}  // namespace isqs

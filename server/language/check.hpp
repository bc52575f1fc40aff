#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "language/error.hpp"
#include "language/program.hpp"

namespace isqs {

struct Import {
  std::string name;      ///< `hydraulics`, or `pumps.isq`.
  bool bundled = false;  ///< Written as a word, not in quotes.
  std::string importer;  ///< The name of the file that asks for it.
};

/// Finds an imported file. Two results with one name are one file.
using SourceLoader = std::function<Result<SourceFile>(const Import&)>;

/// Reads and checks a model or library. The error's message holds every mistake found, each at its line.
Result<std::shared_ptr<const Program>> check_program(SourceFile main, const SourceLoader& loader);

/// The types of the parts that statements have added to a running world, by name without indices.
using AddedParts = std::map<std::string, const Definition*, std::less<>>;

/// The actions that statements have defined in a running world, by name. Each pointer keeps its script alive.
using TaughtActions = std::map<std::string, std::shared_ptr<const Action>, std::less<>>;

/// Checked text from a script file, the shell or a client. Names are relative to the scenario.
struct Script {
  std::shared_ptr<const Program> program;
  SourceFile file;
  Block statements;            ///< From `check_statements`.
  ExpressionPtr expression;    ///< From `check_expression`.
  AddedParts added;            ///< Those that its own `add` statements name.
  const Role* role = nullptr;  ///< Of whoever wrote it.
  Block embodied;              ///< The statements within an `as`, if the role has an actor.
  std::deque<Action> actions;  ///< Those that it defines.
  TaughtActions borrowed;      ///< Those of earlier scripts that it names.
};

/// Text that does the same as the script's statements did for their role, whoever runs it. Journals keep this.
SourceFile for_replay(const Script& script);

// These fail with `kUnknownName` if the first mistake is a name, `kImpossibleConnection` if it joins different
// connectors, `kNotAssignable` if it assigns what is computed, and otherwise `kInvalidStatement`; or with
// `kNotAllowed` if the text goes beyond the role. Their messages tell nothing that the role cannot see.
Result<std::shared_ptr<const Script>> check_statements(std::shared_ptr<const Program> program, SourceFile text,
                                                       const AddedParts& added, const Role* role = nullptr,
                                                       const TaughtActions& taught = {});
Result<std::shared_ptr<const Script>> check_expression(std::shared_ptr<const Program> program, SourceFile text,
                                                       const AddedParts& added, const Role* role = nullptr);

/// Checks `--set NAME=VALUE` into one `kAssign` statement whose value is constant. A bare number is in SI, and
/// the unit may follow the number with no space. Fails with `kUnknownName` or `kInvalidArgument`, naming `name`.
Result<std::shared_ptr<const Script>> check_setting(std::shared_ptr<const Program> program, std::string_view name,
                                                    std::string_view value);

/// Whether the text stops in the middle of a statement, so that a shell should ask for another line.
bool is_incomplete(std::string_view text);

/// Reads a time in seconds from `90`, `1.5min` or `"2 h"`.
Result<double> parse_duration(std::string_view text);

/// An SI value in the given unit, for people: `3 atm`, to six significant digits.
std::string format_quantity(double value, const Unit& unit);

/// Text as a literal of the language, in quotes, with `\"`, `\\`, `\n` and `\t` escaped.
std::string quote(std::string_view text);

}  // namespace isqs

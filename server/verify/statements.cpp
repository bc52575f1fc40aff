#include "verify/statements.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cognition/trimmed.hpp"
#include "language/constant.hpp"
#include "verify/space.hpp"

namespace isqs::verifying {
namespace {

/// Leaves out the calls that the checker has lifted out of a statement.
std::vector<const Statement*> as_written(const Block& block) {
  std::vector<const Statement*> written;
  for (const Statement& statement : block) {
    if (statement.location.file == nullptr) continue;
    while (!written.empty() && written.back()->location.offset >= statement.location.offset) written.pop_back();
    written.push_back(&statement);
  }
  return written;
}

/// Without the indentation of its first line.
std::string text_of(const Statement& statement) {
  const Location place = statement.location;
  const std::string& file = place.file->text;
  const std::size_t line = place.offset == 0 ? 0 : file.rfind('\n', place.offset - 1) + 1;
  const std::string margin = "\n" + file.substr(line, file.find_first_not_of(" \t", line) - line);
  std::string text(source_text(place));
  for (std::size_t at = text.find(margin); at != std::string::npos; at = text.find(margin, at + 1))
    text.replace(at, margin.size(), "\n");
  return text;
}

/// `rewrite` gets the length of each outermost wait, and gives the text for it; or none, to leave it as it is.
template <class Rewrite>
std::vector<std::string> with_waits(const std::shared_ptr<const Program>& program,
                                    const std::vector<std::string>& statements, const Rewrite& rewrite) {
  const auto script = check_statements(program, {"script", fmt::to_string(fmt::join(statements, "\n"))}, {});
  if (!script) return statements;
  std::vector<std::string> changed;
  for (const Statement* statement : as_written((*script)->statements)) {
    const std::string length = statement->kind == Statement::Kind::kWait ? rewrite(*statement->operands[0]) : "";
    changed.push_back(length.empty() ? text_of(*statement) : "wait " + length);
  }
  return changed;
}

}  // namespace

std::vector<std::string> statements_of(const Program& program, const Script* script) {
  if (script != nullptr && !script->embodied.empty()) return {std::string(trimmed(for_replay(*script).text))};
  std::vector<std::string> statements;
  for (const Statement* statement : as_written(script != nullptr ? script->statements : program.scenario->script))
    statements.push_back(text_of(*statement));
  return statements;
}

std::vector<std::string> with_open_waits(const std::shared_ptr<const Program>& program,
                                         const std::vector<std::string>& statements, double share) {
  return with_waits(program, statements, [&](const Expression& length) -> std::string {
    if (length.kind == Expression::Kind::kOperator && length.op == Operator::kOpen) return {};
    const double least = rounded(std::max(1 - share, 0.0), 12);
    if (const std::optional<double> seconds = language::constant_number(length))
      return fmt::format("{} s..{} s", rounded(*seconds * least, 12), rounded(*seconds * (1 + share), 12));
    return fmt::format("{1} * ({0})..{2} * ({0})", source_text(length.location), least, rounded(1 + share, 12));
  });
}

std::vector<std::string> with_fixed_waits(const std::shared_ptr<const Program>& program,
                                          const std::vector<std::string>& statements, Settings& settings) {
  return with_waits(program, statements, [&](const Expression& length) -> std::string {
    const auto fixed = std::ranges::find(settings, "@" + length.name, &Settings::value_type::first);
    if (length.op != Operator::kOpen || fixed == settings.end() ||
        fixed->second.find_first_of(",%") != std::string::npos)
      return {};
    std::string text = fixed->second + " s";
    settings.erase(fixed);
    return text;
  });
}

}  // namespace isqs::verifying

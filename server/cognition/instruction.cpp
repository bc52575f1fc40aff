#include "cognition/instruction.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "cognition/moves.hpp"

namespace isqs {
namespace {

std::string spoken_name(const std::string& path, const std::vector<PartInfo>& parts) {
  const auto part = std::ranges::find(parts, path, &PartInfo::path);
  if (part == parts.end() || part->label.empty() || std::ranges::count(parts, part->label, &PartInfo::label) > 1)
    return path;
  const bool is_proper = std::isupper(static_cast<unsigned char>(part->label.front())) != 0;
  return is_proper ? part->label : "the " + part->label;
}

}  // namespace

std::string structural_phrase(Statement::Kind kind, const std::vector<std::string>& names) {
  switch (kind) {
    case Statement::Kind::kConnect:
      return fmt::format("connect {}", fmt::join(names, " to "));
    case Statement::Kind::kDisconnect:
      return "disconnect " + names.front();
    case Statement::Kind::kReconnect:
      return "reconnect " + names.front();
    case Statement::Kind::kRemove:
      return fmt::format("take {} out", names.front());
    default:
      return fmt::format("put {} back", names.front());
  }
}

std::string phrase_with(const Action& action, const std::vector<std::string>& names) {
  std::string phrase;
  std::string_view rest = action.phrases.front();
  for (std::size_t open = rest.find('{'); open != std::string_view::npos; open = rest.find('{')) {
    const std::size_t close = std::min(rest.find('}', open), rest.size());
    const std::vector<Parameter>& parameters = action.parameters;
    const auto parameter = std::ranges::find(parameters, rest.substr(open + 1, close - open - 1), &Parameter::name);
    phrase.append(rest.substr(0, open)).append(names.at(parameter - parameters.begin()));
    rest.remove_prefix(std::min(close + 1, rest.size()));
  }
  return phrase.append(rest);
}

std::string spoken_name(const std::string& path, const Simulation& simulation) {
  return spoken_name(path, simulation.parts());
}

std::string instruction_for(const PlanStep& step, const Simulation& simulation) {
  const auto script = check_statements(simulation.program(), {"hint", step.statement}, simulation.added_parts());
  if (step.wait || !script) return step.statement;
  const Statement& deed = deed_of(**script);
  const std::vector<PartInfo> parts = simulation.parts();
  std::vector<std::string> names;
  names.reserve(deed.operands.size());
  for (const ExpressionPtr& operand : deed.operands)
    names.push_back(spoken_name(std::string(source_text(operand->location)), parts));
  if (deed.action == nullptr) return structural_phrase(deed.kind, names);
  if (deed.action->phrases.empty()) return fmt::format("run `{}`", step.statement);
  return phrase_with(*deed.action, names);
}

}  // namespace isqs

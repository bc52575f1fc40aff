#include "cli/vocabulary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "language/check.hpp"

namespace isqs {
namespace {

using Lines = std::vector<std::string>;

std::string quantity(double value, const v1::Type& type) {
  if (!type.has_unit()) return format_quantity(value, {});
  return format_quantity(value, {type.unit().symbol(), type.unit().factor(), type.unit().offset()});
}

template <class Ranged>
std::string with_range(const Ranged& thing) {
  std::string type = type_text(thing.type());
  if (!thing.has_low() || !thing.has_high()) return type;
  return fmt::format("{} in {}..{}", type, quantity(thing.low(), thing.type()), quantity(thing.high(), thing.type()));
}

std::string with_doc(const std::string& line, std::string doc) {
  std::ranges::replace(doc, '\n', ' ');
  return doc.empty() ? line : fmt::format("{}  // {}", line, doc);
}

std::string section(std::string_view title, const Lines& lines) {
  return lines.empty() ? "" : fmt::format("\n{}\n  {}\n", title, fmt::join(lines, "\n  "));
}

std::string part_line(const v1::Part& part) {
  Lines ports;
  for (const v1::Part::Port& port : part.ports()) ports.push_back(port.path().substr(part.path().size() + 1));
  std::string line = fmt::format("{}: {}", part.path(), part.types(0));
  if (!part.label().empty()) line += " " + quote(part.label());
  if (!ports.empty()) line += fmt::format(", ports {}", fmt::join(ports, " "));
  return with_doc(part.present() ? line : line + ", not in the plant", part.doc());
}

std::string action_line(const v1::ActionDefinition& action) {
  Lines parameters;
  for (const v1::ActionDefinition::Parameter& parameter : action.parameters()) {
    const std::string& fallback = parameter.default_expression();
    parameters.push_back(
        fmt::format("{}: {}{}{}", parameter.name(), with_range(parameter), fallback.empty() ? "" : " = ", fallback));
  }
  const std::string result = action.has_result() ? ": " + type_text(action.result()) : "";
  return with_doc(fmt::format("{}({}){}", action.name(), fmt::join(parameters, ", "), result), action.doc());
}

template <class Words>
Lines in_one_line(const Words& words) {
  return words.empty() ? Lines{} : Lines{fmt::to_string(fmt::join(words, ", "))};
}

}  // namespace

const v1::RoleDefinition& own_role(const v1::Description& description) {
  const auto is_own = [&](const v1::RoleDefinition& role) { return role.name() == description.role(); };
  const auto found = std::find_if(description.roles().begin(), description.roles().end(), is_own);
  return found != description.roles().end() ? *found : v1::RoleDefinition::default_instance();
}

std::string briefing(const v1::Description& description) {
  const v1::Part& scenario = description.parts(0);
  Lines goals;
  for (const v1::Goal& goal : description.goals()) goals.push_back(with_doc(goal.name(), goal.doc()));
  return section("Scenario", {with_doc(scenario.types(0), scenario.doc())}).substr(1) +
         section("Role", {with_doc(description.role(), own_role(description).doc())}) + section("Goals", goals);
}

std::string vocabulary(const v1::Description& description) {
  Lines parts;
  Lines inputs;
  Lines others;
  for (const v1::Part& part : description.parts()) {
    if (!part.path().empty()) parts.push_back(part_line(part));
    for (const v1::Variable& variable : part.variables()) {
      (variable.kind() == v1::Variable::INPUT && !variable.following() ? inputs : others)
          .push_back(with_doc(variable.path() + ": " + domain_text(variable), variable.doc()));
    }
  }
  Lines actions;
  for (const v1::ActionDefinition& action : description.actions()) actions.push_back(action_line(action));
  Lines types;
  for (const v1::PartType& type : description.part_types()) types.push_back(type.name());
  const v1::RoleDefinition& role = own_role(description);
  return briefing(description) + section("Parts", parts) + section("Inputs", inputs) + section("Other values", others) +
         section("Actions", actions) + section("Also does", in_one_line(role.does())) +
         section("Can add", in_one_line(types)) + section("Questions", in_one_line(role.asks()));
}

std::string type_text(const v1::Type& type) {
  switch (type.kind()) {
    case v1::Type::NUMBER: {
      const std::string unit = type.unit().symbol().empty() ? "number" : type.unit().symbol();
      return type.size() == 0 ? unit : fmt::format("{}[{}]", unit, type.size() > 0 ? std::to_string(type.size()) : "");
    }
    case v1::Type::INT:
      return "Int";
    case v1::Type::BOOL:
      return "Bool";
    case v1::Type::TEXT:
      return "Text";
    case v1::Type::ENUM:
      return fmt::to_string(fmt::join(type.enum_values(), " | "));
    default:
      return type.name().empty() ? "part" : type.name();
  }
}

std::string value_text(const v1::Value& value, const v1::Type& type) {
  if (value.has_number()) return quantity(value.number(), type);
  if (value.has_boolean()) return value.boolean() ? "true" : "false";
  if (value.has_text()) return quote(value.text());
  if (!value.has_vector()) return value.name();
  Lines elements;
  for (const double element : value.vector().elements()) elements.push_back(quantity(element, type));
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

std::string domain_text(const v1::Variable& variable) { return with_range(variable); }

}  // namespace isqs

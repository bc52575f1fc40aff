#include "cli/tools.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "cli/vocabulary.hpp"
#include "language/check.hpp"

namespace isqs {
namespace {

using Argument = Tool::Argument;
using Given = Tool::Given;
using Names = std::vector<std::string>;

/// A longer list would crowd a model's context, and `describe` has the names.
constexpr std::size_t kMostChoices = 100;
/// What hosts accept of a tool's name, with room for a prefix.
constexpr std::size_t kLongestName = 56;

Argument optional(Argument argument) {
  argument.required = false;
  return argument;
}

/// Text in the language, which goes in as it is.
Argument source(std::string name, const std::string& description) {
  return {std::move(name), {{"type", "string"}, {"description", description}}, true, [](const Json& value) {
            return value.is_string() ? value.get<std::string>() : value.is_primitive() ? value.dump() : "";
          }};
}

Argument choice(std::string name, const std::string& description, const Names& choices) {
  Argument argument = source(std::move(name), description);
  if (!choices.empty() && choices.size() <= kMostChoices) argument.schema["enum"] = choices;
  return argument;
}

Argument number(std::string name, const std::string& symbol, const std::string& description) {
  // `1/s` cannot follow a number, and a radian has no dimension.
  const std::string unit = symbol.empty() || symbol == "1" ? ""
                           : symbol.starts_with("1/")      ? " rad" + symbol.substr(1)
                                                           : " " + symbol;
  return {std::move(name), {{"type", "number"}, {"description", description}}, true, [unit](const Json& value) {
            return value.is_number() ? value.dump() + unit : "";
          }};
}

Argument vector_of(Argument element, int size) {
  Json schema = {{"type", "array"}, {"items", element.schema}};
  if (size > 0) schema["minItems"] = schema["maxItems"] = size;
  return {element.name, schema, true, [write = element.write](const Json& value) -> std::string {
            if (!value.is_array()) return "";
            Names items;
            for (const Json& item : value) items.push_back(write(item));
            return std::ranges::count(items, "") > 0 ? "" : fmt::format("[{}]", fmt::join(items, ", "));
          }};
}

/// The paths that tools choose from.
struct Plant {
  explicit Plant(const v1::Description& description) {
    for (const v1::Part& part : description.parts()) {
      for (const v1::Variable& variable : part.variables()) {
        if (variable.kind() == v1::Variable::INPUT && !variable.following()) {
          inputs.push_back(fmt::format("{} ({})", variable.path(), domain_text(variable)));
        }
      }
      if (part.path().empty()) continue;
      parts.push_back(part.path());
      for (const std::string& type : part.types()) by_type[type].push_back(part.path());
      if (part.ports_size() > 0) joints.push_back(part.path());
      for (const v1::Part::Port& port : part.ports()) {
        for (Names* names : {&ports, &joints, &by_type[port.connector()]}) names->push_back(port.path());
      }
    }
  }

  Names parts;
  Names ports;
  Names joints;  ///< Ports, and the parts that have any.
  Names inputs;  ///< With their types.
  std::map<std::string, Names> by_type;
};

Argument numeric(const v1::ActionDefinition::Parameter& parameter) {
  const v1::Unit& unit = parameter.type().unit();
  const bool whole = parameter.type().kind() == v1::Type::INT;
  Argument argument =
      number(parameter.name(), unit.symbol(), unit.symbol().empty() ? "A number." : "In " + unit.symbol() + ".");
  const auto shown = [&](double value) {
    return whole ? value : std::stod(fmt::format("{:.12g}", (value - unit.offset()) / unit.factor()));
  };
  if (whole) argument.schema["type"] = "integer";
  if (parameter.has_low()) argument.schema["minimum"] = shown(parameter.low());
  if (parameter.has_high()) argument.schema["maximum"] = shown(parameter.high());
  return parameter.type().size() == 0 ? argument : vector_of(argument, parameter.type().size());
}

Argument typed(const v1::ActionDefinition::Parameter& parameter, Plant& plant) {
  const v1::Type& type = parameter.type();
  switch (type.kind()) {
    case v1::Type::NUMBER:
    case v1::Type::INT:
      return numeric(parameter);
    case v1::Type::BOOL:
      return {parameter.name(), {{"type", "boolean"}}, true, [](const Json& value) {
                return value.is_boolean() ? value.dump() : "";
              }};
    case v1::Type::TEXT:
      return {parameter.name(), {{"type", "string"}}, true, [](const Json& value) {
                return value.is_string() ? quote(value.get<std::string>()) : "";
              }};
    case v1::Type::ENUM:
      return choice(parameter.name(), "One " + type.name() + ".",
                    {type.enum_values().begin(), type.enum_values().end()});
    default:
      return choice(parameter.name(), "The path of one " + type_text(type) + ".",
                    type.name().empty() ? plant.parts : plant.by_type[type.name()]);
  }
}

Tool action_tool(const v1::ActionDefinition& action, Plant& plant) {
  Tool tool{.name = action.name(), .description = action.doc().empty() ? "Runs this action to its end." : action.doc()};
  if (action.phrases_size() > 0) tool.description += fmt::format(" In words: {}.", fmt::join(action.phrases(), "; "));
  for (const v1::ActionDefinition::Parameter& parameter : action.parameters()) {
    Argument& argument = tool.arguments.emplace_back(typed(parameter, plant));
    argument.required = parameter.default_expression().empty();
    if (argument.required) continue;
    const std::string told = argument.schema.value("description", "");
    argument.schema["description"] =
        fmt::format("{}{}Unless given, {}.", told, told.empty() ? "" : " ", parameter.default_expression());
  }
  tool.compose = [name = action.name()](Given& given) {
    Names named;
    for (const auto& [parameter, value] : given) named.push_back(fmt::format("{} = {}", parameter, value));
    return fmt::format("{}({})", name, fmt::join(named, ", "));
  };
  return tool;
}

/// One whose text is some words and then its one argument.
Tool prefixed(std::string name, std::string description, Tool::Kind kind, const std::string& words,
              const Argument& argument) {
  return {std::move(name), std::move(description), kind, {argument}, [words, key = argument.name](Given& given) {
            return words + given[key];
          }};
}

std::vector<Tool> senses() {
  using Kind = Tool::Kind;
  return {
      {"describe", "Lists the goals, the parts and their ports, the variables with their units, and the actions.",
       Kind::kDescribe},
      prefixed("look",
               "Shows what you can see now: values, modes, connections, hazards, goals and the score. No time passes.",
               Kind::kLook, "", optional(source("part", "The path of one part to look at. Unless given, all."))),
      prefixed("read", "Gives the present value of a variable or an expression. No time passes.", Kind::kExpression, "",
               source("expression", "Such as `tank.level`, `pipe.p > 2 bar` or `loose(pipe.a)`."))};
}

Tool set_tool(const Plant& plant) {
  const std::string inputs = plant.inputs.empty() || plant.inputs.size() > kMostChoices
                                 ? "The path of an input."
                                 : fmt::format("The path of an input: {}.", fmt::join(plant.inputs, ", "));
  return {"set",
          "Sets an input at once, or moves it steadily.",
          Tool::Kind::kStatements,
          {source("input", inputs), source("value", "With its unit, if it has one: `0.5`, `2 bar`, `true`."),
           optional(number("over", "s", "How many seconds the move takes."))},
          [](Given& given) {
            return given.contains("over")
                       ? fmt::format("ramp {} to {} over {}", given["input"], given["value"], given["over"])
                       : fmt::format("{} := {}", given["input"], given["value"]);
          }};
}

Tool order_tool() {
  return {"order",
          "Puts a job in an agent's queue, and returns at once. The agent does it as time passes.",
          Tool::Kind::kStatements,
          {source("agent", "Its path."), source("statements", "The job."),
           optional(source("when", "A condition. The job is then queued each time that this becomes true.")),
           optional(number("priority", "", "The highest goes first; 0 unless given."))},
          [](Given& given) {
            const auto clause = [&](const std::string& word) {
              return given.contains(word) ? fmt::format(" {} {}", word, given[word]) : "";
            };
            return fmt::format("order {}{}{} {{ {} }}", given["agent"], clause("priority"), clause("when"),
                               given["statements"]);
          }};
}

std::vector<Tool> statement_tools(const Plant& plant, const v1::Description& description) {
  constexpr Tool::Kind kStatements = Tool::Kind::kStatements;
  Names types;
  for (const v1::PartType& type : description.part_types()) types.push_back(type.name());
  const Argument joint = choice("target", "The path of a part or a port.", plant.joints);
  const Argument part = choice("part", "Its path.", plant.parts);
  return {
      set_tool(plant),
      order_tool(),
      {"connect",
       "Joins two ports of one kind.",
       kStatements,
       {choice("port", "Its path.", plant.ports), choice("to", "The other's path.", plant.ports)},
       [](Given& given) { return fmt::format("connect {}, {}", given["port"], given["to"]); }},
      prefixed("disconnect", "Undoes the joint at a port, or every joint of a part.", kStatements, "disconnect ",
               joint),
      prefixed("reconnect", "Joins a port, or every port of a part, to where it was.", kStatements, "reconnect ",
               joint),
      prefixed("remove", "Disconnects a part, and takes it out of the plant.", kStatements, "remove ", part),
      prefixed("restore", "Puts a removed part back, unconnected.", kStatements, "add ", part),
      {"add",
       "Makes a new part, unconnected.",
       kStatements,
       {source("name", "A name that no part has."), choice("type", "Its type.", types),
        optional(source("arguments", "Its parameters and inputs, such as `opening = 0, rated_flow = 2 L/s`."))},
       [](Given& given) { return fmt::format("add {}: {}({})", given["name"], given["type"], given["arguments"]); }}};
}

std::vector<Tool> doing_tools() {
  return {
      {"wait",
       "Lets simulated time pass.",
       Tool::Kind::kStatements,
       {number("seconds", "s", "How long. With `until`, the longest, after which this fails."),
        optional(source("until", "A condition that ends the wait, such as `tank.level < 1 cm`."))},
       [](Given& given) {
         return given.contains("until") ? fmt::format("wait until {} within {}", given["until"], given["seconds"])
                                        : "wait " + given["seconds"];
       }},
      prefixed("execute",
               "Runs statements to their end, for what no other tool does. They are parted by `;`, and numbers carry "
               "units. There are `action(arguments)`, `start action(arguments)` which does not wait, `together { a(); "
               "b() }`, `hold input = value until condition within 10 s`, `wait 5 s`, `if` and `while`.",
               Tool::Kind::kStatements, "", source("statements", "The text.")),
      prefixed("instruct",
               "Gives an instruction in English, to yourself or to an agent by name, in the phrases of the actions. An "
               "unclear one does nothing and gets a question, which the next instruction may answer.",
               Tool::Kind::kInstruction, "",
               source("instruction", "Such as `close the inlet valve, then wait 5 seconds`."))};
}

Tool question_tool(const std::string& words) {
  struct Form {
    std::string_view words;
    const char* description;
    const char* argument;  ///< Null if it takes none.
    const char* about;
    bool required;
  };
  static constexpr std::array<Form, 9> kForms = {{
      {"state", "Tells the modes and processes in force, and where each value lies and is heading.", "part",
       "One part or variable. Unless given, all.", false},
      {"why", "Gives the chain of causes of something.", "subject", "A variable, a condition, a hazard or a goal.",
       true},
      {"why not", "Gives the conditions that keep something from holding.", "subject",
       "A condition, a hazard or a goal.", true},
      {"next", "Predicts the next qualitative change if nobody does anything new.", nullptr, "", false},
      {"how to", "Finds steps that meet a goal with no new hazard.", "goal", "A goal's name, or a condition.", true},
      {"diagnose", "Finds the faults that would explain the readings, and the measurement that tells them apart.",
       "readings", "Such as `{ gauge.reading = 2 bar }`. Unless given, every sensor in sight.", false},
      {"equations", "Lists the equations in force.", "part", "One part. Unless given, all.", false},
      {"hint", "Asks a tutor for the next safe step, and the causes of the hazards so far.", nullptr, "", false},
      {"verify", "Proves properties of the scenario from its start, or searches for a run that violates them.", "claim",
       "Such as `always tank.level < 2 m varying { tank.area = 1..2 } with faults for 10 min`, of which each piece may "
       "be left out. Unless given, the scenario's properties.",
       false},
  }};
  std::string name = words;
  std::ranges::replace(name, ' ', '_');
  if (words == "what if") {
    return {
        name,
        "Tries statements on a copy of the world, and tells what would differ. The world itself is not changed.",
        Tool::Kind::kQuestion,
        {source("statements", "Such as `close(inlet); disconnect pipe`."), number("seconds", "s", "How far to look.")},
        [](Given& given) { return fmt::format("what if {{ {} }} for {}", given["statements"], given["seconds"]); }};
  }
  const auto found = std::ranges::find(kForms, words, &Form::words);
  const Form form =
      found != kForms.end() ? *found : Form{words, "Asks this question.", "subject", "What about.", false};
  if (form.argument == nullptr)
    return {name, form.description, Tool::Kind::kQuestion, {}, [words](Given&) { return words; }};
  Argument argument = source(form.argument, form.about);
  argument.required = form.required;
  return prefixed(name, form.description, Tool::Kind::kQuestion, words + " ", argument);
}

/// A name that hosts accept and no other tool has, whichever role this is.
std::string free_name(std::string name, std::set<std::string>& taken) {
  std::ranges::replace_if(name, [](unsigned char letter) { return letter > '~'; }, '_');
  name.resize(std::min(name.size(), kLongestName));
  std::string unique = name;
  for (int tries = 1; !taken.insert(unique).second; ++tries) {
    unique = tries == 1 ? "do_" + name : fmt::format("do{}_{}", tries, name);
  }
  return unique;
}

}  // namespace

Result<std::string> Tool::text_for(const Json& call) const {
  Given given;
  for (const auto& item : call.items()) {
    const auto argument = std::ranges::find(arguments, item.key(), &Argument::name);
    if (argument == arguments.end())
      return Error{.message = fmt::format("`{}` has no argument `{}`", name, item.key())};
    const bool is_blank = item.value().is_string() && item.value().get_ref<const std::string&>().empty();
    if (item.value().is_null() || (!argument->required && is_blank)) continue;
    given[argument->name] = argument->write(item.value());
    if (given[argument->name].empty()) {
      return Error{.message = fmt::format("the argument `{}` of `{}` must fit {}", argument->name, name,
                                          argument->schema.dump(-1, ' ', false, Json::error_handler_t::replace))};
    }
  }
  for (const Argument& argument : arguments) {
    if (argument.required && !given.contains(argument.name)) {
      return Error{.message = fmt::format("`{}` needs the argument `{}`", name, argument.name)};
    }
  }
  return compose ? compose(given) : "";
}

std::vector<Tool> tools_for(const v1::Description& description) {
  const v1::RoleDefinition& role = own_role(description);
  Plant plant(description);
  std::vector<Tool> tools;
  std::set<std::string> taken;
  const auto offer = [&](const std::vector<Tool>& some, const auto& is_allowed) {
    for (const Tool& tool : some) {
      taken.insert(tool.name);
      if (is_allowed(tool)) tools.push_back(tool);
    }
  };
  offer(senses(), [](const Tool&) { return true; });
  offer(doing_tools(), [&](const Tool&) { return role.does_size() + description.actions_size() > 0; });
  offer(statement_tools(plant, description),
        [&](const Tool& tool) { return std::count(role.does().begin(), role.does().end(), tool.name) > 0; });
  for (const std::string& words : role.asks()) offer({question_tool(words)}, [](const Tool&) { return true; });
  for (const v1::ActionDefinition& action : description.actions()) {
    Tool tool = action_tool(action, plant);
    tool.name = free_name(tool.name, taken);
    tools.push_back(std::move(tool));
  }
  return tools;
}

Json listing(const std::vector<Tool>& tools) {
  Json list = Json::array();
  for (const Tool& tool : tools) {
    Json schema = {{"type", "object"}, {"properties", Json::object()}, {"additionalProperties", false}};
    for (const Tool::Argument& argument : tool.arguments) {
      schema["properties"][argument.name] = argument.schema;
      if (argument.required) schema["required"].push_back(argument.name);
    }
    const bool acts = tool.kind == Tool::Kind::kStatements || tool.kind == Tool::Kind::kInstruction;
    list.push_back({{"name", tool.name},
                    {"description", tool.description},
                    {"inputSchema", schema},
                    {"annotations", {{"readOnlyHint", !acts}, {"openWorldHint", false}}}});
  }
  return list;
}

}  // namespace isqs

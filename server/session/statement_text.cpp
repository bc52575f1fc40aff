#include "session/statement_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "actions/sight.hpp"
#include "session/conditions.hpp"
#include "session/path.hpp"

namespace isqs {
namespace {

constexpr Dimension kTime = {0, 0, 1, 0, 0, 0, 0};

/// The declaration of `word` among members, at any depth of modes and branches.
const Member* find_declaration(const Members& members, std::string_view word) {
  for (const auto& member : members) {
    if (member->kind <= Member::Kind::kPart && member->name.word == word) return member.get();
    if (const Member* found = find_declaration(member->members, word)) return found;
    if (const Member* found = find_declaration(member->otherwise, word)) return found;
  }
  return nullptr;
}

/// The dimension of what a path within a part names. If it names nothing, the checker will say so.
Dimension dimension_within(const Definition* part, std::string_view path) {
  const Member* member = nullptr;
  bool quoted = false;
  std::size_t step = 0;
  for (std::size_t at = 0; at <= path.size() && part != nullptr; ++at) {
    if (at == path.size() || (path[at] == '.' && !quoted)) {
      member = find_declaration(part->members, path.substr(step, path.find_first_of(".[", step) - step));
      part = member != nullptr ? member->type.definition : nullptr;
      step = at + 1;
    } else if (path[at] == '\\') {
      ++at;
    } else if (path[at] == '"') {
      quoted = !quoted;
    }
  }
  return member != nullptr ? member->type.dimension : Dimension{};
}

/// Builds a statement piece by piece, and keeps the first thing that is wrong with it.
class Writer {
 public:
  Writer(const Simulation& simulation, const Role* role) : simulation_(simulation), role_(role) {}

  Result<std::string> finish() {
    if (error_) return *error_;
    return text_;
  }

  Writer& words(std::string_view text) {
    text_ += text;
    return *this;
  }

  Writer& refuse(Error error) {
    if (!error_) error_ = std::move(error);
    return *this;
  }

  Writer& path(std::string_view text) {
    if (is_path(text)) return words(text);
    return refuse({Reason::kInvalidArgument, quote(text) + " is not a name or a path, such as `pipe.a`"});
  }

  Writer& number(double value, const Dimension& dimension) {
    if (!std::isfinite(value)) return refuse({Reason::kOutOfRange, fmt::format("{} is not a finite number", value)});
    constexpr std::array<std::string_view, 7> kBaseUnits = {"m", "kg", "s", "A", "K", "mol", "cd"};
    words(fmt::format("{}", value));
    std::string_view separator = " ";
    for (std::size_t base = 0; base < dimension.size(); ++base) {
      if (dimension[base] == 0) continue;
      words(std::exchange(separator, "*")).words(kBaseUnits[base]);
      if (dimension[base] != 1) words(fmt::format("^{}", dimension[base]));
    }
    return *this;
  }

  Writer& span(double seconds) {
    if (seconds < 0) return refuse({Reason::kOutOfRange, fmt::format("a span of {} s is negative", seconds)});
    return number(seconds, kTime);
  }

  Writer& value(const v1::Value& value, const Dimension& dimension) {
    switch (value.kind_case()) {
      case v1::Value::kNumber:
        return number(value.number(), dimension);
      case v1::Value::kBoolean:
        return words(value.boolean() ? "true" : "false");
      case v1::Value::kText:
        return words(quote(value.text()));
      case v1::Value::kName:
        return path(value.name());
      case v1::Value::kVector:
        return list("[", value.vector().elements(), "]", [&](double element) { number(element, dimension); });
      case v1::Value::KIND_NOT_SET:
        break;
    }
    return refuse({Reason::kInvalidArgument, "a value is missing"});
  }

  /// A variable, the words between, and the value to give it.
  Writer& setting(const std::string& variable, std::string_view between, const v1::Value& given) {
    if (path(variable).error_) return *this;
    const auto check_as = [&](const Role* role) {
      return check_expression(simulation_.program(), {"variable", variable}, simulation_.added_parts(), role);
    };
    // A role may set what it does not see, but its hints must be its own.
    const auto target = check_as(nullptr);
    if (!target) return refuse(check_as(role_).error());
    return words(between).value(given, (*target)->expression->type.dimension);
  }

  Writer& condition(const std::string& text) {
    if (const auto checked = check_condition(simulation_, text, role_); !checked) return refuse(checked.error());
    return words(parenthesised(text));
  }

  template <class Range, class Write>
  Writer& list(std::string_view open, const Range& items, std::string_view close, Write write) {
    words(open);
    std::string_view separator;
    for (const auto& item : items) {
      words(std::exchange(separator, ", "));
      write(item);
    }
    return words(close);
  }

 private:
  const Simulation& simulation_;
  const Role* role_;
  std::string text_;
  std::optional<Error> error_;
};

void write_hold(Writer& writer, const v1::OperationalAction::Hold& hold) {
  writer.words("hold ").setting(hold.variable(), " = ", hold.value());
  writer.words(" until ").condition(hold.until().empty() ? "false" : hold.until());
  if (hold.has_within()) writer.words(" within ").span(hold.within());
}

void write_call(Writer& writer, const std::vector<const Action*>& vocabulary, const v1::OperationalAction::Call& call) {
  const auto found = std::ranges::find(vocabulary, call.action(), &Action::name);
  if (found == vocabulary.end()) {
    writer.refuse({Reason::kUnknownName, "there is no action " + quote(call.action())});
    return;
  }
  const std::vector<Parameter>& parameters = (*found)->parameters;
  std::size_t next = 0;
  writer.words(call.action()).list("(", call.arguments(), ")", [&](const v1::Value& argument) {
    writer.value(argument, next < parameters.size() ? parameters[next++].type.dimension : Dimension{});
  });
}

void write_add(Writer& writer, const Program& program, const v1::StructuralAction::Add& add) {
  // The scenario's own file hides an imported type of the same name.
  const Definition* type = nullptr;
  for (const Definition& definition : program.definitions) {
    if (definition.name != add.type()) continue;
    if (type == nullptr || definition.location.file == program.scenario->location.file) type = &definition;
  }
  writer.words("add ").path(add.name()).words(": ").path(add.type());
  if (!add.arguments().empty()) {
    const std::map<std::string, v1::Value> in_order(add.arguments().begin(), add.arguments().end());
    writer.list("(", in_order, ")", [&](const auto& argument) {
      writer.path(argument.first).words(" = ").value(argument.second, dimension_within(type, argument.first));
    });
  }
  if (!add.label().empty()) writer.words(" label ").words(quote(add.label()));
}

}  // namespace

Result<std::string> statement_text(const Simulation& simulation, const v1::OperationalAction& action,
                                   const Role* role) {
  Writer writer(simulation, role);
  switch (action.kind_case()) {
    case v1::OperationalAction::kSet:
      writer.setting(action.set().variable(), " := ", action.set().value());
      break;
    case v1::OperationalAction::kRamp:
      writer.words("ramp ").setting(action.ramp().variable(), " to ", action.ramp().value());
      writer.words(" over ").span(action.ramp().duration());
      break;
    case v1::OperationalAction::kHold:
      write_hold(writer, action.hold());
      break;
    case v1::OperationalAction::kCall:
      write_call(writer, vocabulary_of(nullptr, simulation), action.call());
      break;
    case v1::OperationalAction::kDemonstrate:
    case v1::OperationalAction::KIND_NOT_SET:
      writer.refuse({Reason::kInvalidArgument, "the operational action does not say what to do"});
  }
  return writer.finish();
}

Result<std::string> statement_text(const Simulation& simulation, const v1::StructuralAction& action, const Role* role) {
  Writer writer(simulation, role);
  switch (action.kind_case()) {
    case v1::StructuralAction::kConnect:
      if (action.connect().ports_size() < 2) writer.refuse({Reason::kInvalidArgument, "a connection needs two ports"});
      writer.list("connect ", action.connect().ports(), "", [&](const std::string& port) { writer.path(port); });
      break;
    case v1::StructuralAction::kDisconnect:
      writer.words("disconnect ").path(action.disconnect().path());
      break;
    case v1::StructuralAction::kReconnect:
      writer.words("reconnect ").path(action.reconnect().path());
      break;
    case v1::StructuralAction::kAdd:
      write_add(writer, *simulation.program(), action.add());
      break;
    case v1::StructuralAction::kRemove:
      writer.words("remove ").path(action.remove().path());
      break;
    case v1::StructuralAction::kRestore:
      writer.words("add ").path(action.restore().path());
      break;
    case v1::StructuralAction::KIND_NOT_SET:
      writer.refuse({Reason::kInvalidArgument, "the structural action does not say what to do"});
  }
  return writer.finish();
}

}  // namespace isqs

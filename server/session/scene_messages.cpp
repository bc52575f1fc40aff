#include "session/scene_messages.hpp"

#include <cmath>
#include <span>

namespace isqs {
namespace {

void write(const schematic::Measure& measure, v1::Measure& message) {
  message.set_constant(measure.constant);
  for (const schematic::Measure::Term& term : measure.terms) {
    v1::Measure::Term& written = *message.add_terms();
    if (!term.variable.empty()) written.set_variable(term.variable);
    if (!term.path.empty()) written.set_path(term.path);
    if (!term.mode.empty()) written.set_mode(term.mode);
    written.set_element(term.element);
    written.set_factor(term.factor);
    if (std::isfinite(term.low)) written.set_low(term.low);
    if (std::isfinite(term.high)) written.set_high(term.high);
  }
}

void write(std::span<const schematic::Casting> castings, google::protobuf::RepeatedPtrField<v1::Solid>& messages) {
  static_assert(static_cast<int>(Solid::Kind::kOf) == v1::Solid::OF);
  for (; !castings.empty(); castings = castings.subspan(1 + castings.front().extent)) {
    const schematic::Casting& casting = castings.front();
    v1::Solid& message = *messages.Add();
    message.set_kind(static_cast<v1::Solid::Kind>(casting.kind));
    for (const auto& [x, y, z] : casting.points) {
      v1::Solid::Triple& point = *message.add_points();
      write(x, *point.mutable_x());
      write(y, *point.mutable_y());
      write(z, *point.mutable_z());
    }
    if (casting.amount) write(*casting.amount, *message.mutable_amount());
    message.set_axis(casting.axis);
    message.set_colour(casting.colour);
    for (const schematic::Measure& condition : casting.conditions) write(condition, *message.add_conditions());
    message.set_part(casting.part);
    write(castings.subspan(1, casting.extent), *message.mutable_solids());
  }
}

}  // namespace

v1::Scene to_message(const std::vector<schematic::Form>& forms) {
  v1::Scene message;
  for (const schematic::Form& form : forms) {
    v1::Scene::Form& written = *message.add_forms();
    write(form.castings, *written.mutable_solids());
    for (const std::string& part : form.parts) written.add_parts(part);
  }
  return message;
}

}  // namespace isqs

#include "session/schematic_messages.hpp"

#include "session/scene_messages.hpp"

namespace isqs {
namespace {

void write(schematic::Point point, v1::Point& message) {
  message.set_x(static_cast<float>(point.x));
  message.set_y(static_cast<float>(point.y));
}

void write(const schematic::Box& box, v1::Box& message) {
  if (box.empty()) return;
  message.set_x(static_cast<float>(box.left));
  message.set_y(static_cast<float>(box.top));
  message.set_width(static_cast<float>(box.width()));
  message.set_height(static_cast<float>(box.height()));
}

void write(const schematic::Binding& binding, v1::Binding& message) {
  static_assert(static_cast<int>(schematic::Binding::Effect::kText) == v1::Binding::TEXT);
  message.set_effect(static_cast<v1::Binding::Effect>(binding.effect));
  if (!binding.variable.empty()) message.set_variable(binding.variable);
  if (!binding.mode.empty()) message.set_mode(binding.mode);
  message.set_low(binding.low);
  message.set_high(binding.high);
  message.set_from(static_cast<float>(binding.from));
  message.set_to(static_cast<float>(binding.to));
  write(binding.origin, *message.mutable_origin());
}

void write(const schematic::Shape& shape, v1::Shape& message) {
  if (shape.path.empty()) {
    message.set_text(shape.text);
    write(shape.at, *message.mutable_at());
    message.set_size(static_cast<float>(shape.size));
  } else {
    message.set_path(shape.path);
  }
  message.set_stroke(shape.stroke);
  message.set_fill(shape.fill);
  message.set_width(static_cast<float>(shape.width));
  message.set_dashed(shape.dashed);
  for (const schematic::Binding& binding : shape.bindings) write(binding, *message.add_bindings());
}

void write(const schematic::Symbol& symbol, v1::Symbol& message) {
  write(symbol.box, *message.mutable_box());
  for (const schematic::Shape& shape : symbol.shapes) write(shape, *message.add_shapes());
  for (const schematic::Pin& pin : symbol.pins) {
    v1::Symbol::Pin& written = *message.add_pins();
    written.set_port(pin.port);
    write(pin.at, *written.mutable_at());
    written.set_heading(static_cast<float>(pin.heading));
  }
  message.set_handle(symbol.handle);
  message.set_springs_back(symbol.springs_back);
}

void write(const schematic::Figure& figure, v1::Figure& message) {
  message.set_part(figure.part);
  message.set_symbol(figure.symbol);
  write(figure.pose.at, *message.mutable_at());
  message.set_turn(static_cast<float>(figure.pose.turn));
  message.set_mirrored(figure.pose.mirrored);
  message.set_scale(static_cast<float>(figure.pose.scale));
  message.set_caption(figure.caption);
  write(figure.caption_at, *message.mutable_caption_at());
  for (const schematic::Point point : figure.course) write(point, *message.add_course());
  if (figure.flow) write(*figure.flow, *message.mutable_flow());
}

void write(const schematic::Wire& wire, v1::Wire& message) {
  for (const std::string& port : wire.ports) message.add_ports(port);
  message.set_connector(wire.connector);
  message.set_stroke(wire.stroke);
  message.set_width(static_cast<float>(wire.width));
  for (const schematic::Run& run : wire.runs) {
    v1::Wire::Run& written = *message.add_runs();
    for (const schematic::Point point : run.points) write(point, *written.add_points());
    written.set_port(run.port);
    if (run.flow) write(*run.flow, *written.mutable_flow());
  }
  for (const schematic::Point dot : wire.dots) write(dot, *message.add_dots());
}

}  // namespace

v1::Schematic to_message(const schematic::Drawing& drawing) {
  v1::Schematic message;
  write(drawing.box, *message.mutable_box());
  for (const schematic::Symbol& symbol : drawing.symbols) write(symbol, *message.add_symbols());
  for (const schematic::Figure& figure : drawing.figures) write(figure, *message.add_figures());
  for (const schematic::Wire& wire : drawing.wires) write(wire, *message.add_wires());
  message.mutable_processes()->insert(drawing.processes.begin(), drawing.processes.end());
  message.mutable_palette()->insert(drawing.palette.begin(), drawing.palette.end());
  message.set_map(drawing.map);
  *message.mutable_scene() = to_message(drawing.scene);
  return message;
}

}  // namespace isqs

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <unordered_map>
#include <utility>

#include "actions/sight.hpp"
#include "formats/markup.hpp"
#include "schematic/path_data.hpp"
#include "schematic/schematic.hpp"
#include "schematic/sitter.hpp"

namespace isqs::schematic {
namespace {

using Effect = Binding::Effect;

constexpr double kRemovedOpacity = 0.2;
constexpr double kCrossingGap = 7;

std::string_view colour_of(std::string_view paint) {
  constexpr auto kColours = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"", "none"},
      {"paper", "#ffffff"},
      {"muted", "#6b7686"},
      {"metal", "#d5dbe3"},
      {"water", "#2f86d2"},
      {"oil", "#b9861f"},
      {"live", "#e0a100"},
      {"heat", "#e0562a"},
      {"good", "#2a9457"},
      {"warning", "#e08600"},
      {"danger", "#cf2e2e"},
  });
  const auto* const found = std::ranges::find(kColours, paint, [](const auto& colour) { return colour.first; });
  return found != kColours.end() ? found->second : "#1f2a37";
}

class Painter {
 public:
  Painter(const Drawing& drawing, const Simulation& simulation, const Role* role)
      : drawing_(drawing), simulation_(simulation), role_(role), parts_(parts_seen_by(role, simulation)) {
    for (const PartInfo& part : parts_) {
      part_at_[part.path] = &part;
      for (const VariableInfo& variable : part.variables) variable_at_[variable.path] = &variable;
    }
  }

  std::string paint() && {
    const Box& box = drawing_.box;
    const std::string frame = fmt::format(R"(width="{}" height="{}")", measure(box.width()), measure(box.height()));
    write(
        R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="{} {} {} {}" {} role="img" fill="none" )"
        R"(stroke-linecap="round" stroke-linejoin="round" font-family="Helvetica, Arial, sans-serif" text-anchor="middle">)",
        measure(box.left), measure(box.top), measure(box.width()), measure(box.height()), frame);
    const Definition& scenario = *simulation_.program()->scenario;
    write("<title>{}</title>", escaped(scenario.label.empty() ? scenario.name : scenario.label));
    write(R"(<rect x="{}" y="{}" {} fill="{}"/>)", measure(box.left), measure(box.top), frame, colour_of("paper"));
    for (const Figure& figure : drawing_.figures) {
      if (is_backdrop(figure)) paint_figure(figure);
    }
    for (const Wire& wire : drawing_.wires) paint_wire(wire);
    for (const Figure& figure : drawing_.figures) paint_course(figure);
    for (const Figure& figure : drawing_.figures) {
      if (!is_backdrop(figure)) paint_figure(figure);
    }
    for (const Figure& figure : drawing_.figures) paint_caption(figure);
    paint_processes();
    return std::move(svg_) + "</svg>\n";
  }

 private:
  template <class... Arguments>
  void write(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(svg_), format, std::forward<Arguments>(arguments)...);
    svg_ += '\n';
  }

  bool is_backdrop(const Figure& figure) const { return drawing_.symbols[figure.symbol].pins.empty(); }

  double presence(const Figure& figure) const {
    const auto part = part_at_.find(figure.part);
    return part == part_at_.end() || part->second->present ? 1 : kRemovedOpacity;
  }

  Reading read(const std::string& path) const {
    const auto variable = variable_at_.find(path);
    return variable == variable_at_.end() ? Reading{} : simulation_.read(variable->second->id, simulation_.time());
  }

  double amount(const Binding& binding, const std::string& part) const {
    std::vector<double> value;
    if (!binding.variable.empty()) value = read(path_from(part, binding.variable)).numbers;
    if (const auto found = part_at_.find(part); !binding.mode.empty() && found != part_at_.end())
      value = {std::ranges::count(found->second->modes, binding.mode) > 0 ? 1.0 : 0.0};
    const double share = value.empty() ? 0 : (value.front() - binding.low) / (binding.high - binding.low);
    return std::lerp(binding.from, binding.to, std::clamp(share, 0.0, 1.0));
  }

  std::string words(const std::string& path) const {
    const Reading reading = read(path);
    if (reading.numbers.empty() || !reading.text.empty()) return reading.text;
    const Type& type = variable_at_.at(path)->declaration->type;
    if (type.kind == Type::Kind::kText) return {};
    if (type.kind == Type::Kind::kBool) return reading.numbers.front() != 0 ? "true" : "false";
    const double shown = (reading.numbers.front() - type.unit.offset) / type.unit.factor;
    const int decimals = type.kind == Type::Kind::kInt || std::fabs(shown) >= 100 ? 0 : std::fabs(shown) >= 10 ? 1 : 2;
    return fmt::format("{:.{}f}{}{}", std::fabs(shown) < 0.005 ? 0 : shown, decimals, type.unit.text.empty() ? "" : " ",
                       type.unit.text);
  }

  void paint_line(const std::vector<Point>& points, std::string_view paint, double width, double opacity = 1) {
    write(R"(<path d="{}" stroke="{}" stroke-width="{}"{}/>)", path_data(polyline(points)), colour_of(paint),
          measure(width), faded(opacity));
  }

  static std::string faded(double opacity) {
    return opacity < 1 ? fmt::format(R"( opacity="{}")", measure(opacity)) : "";
  }

  /// A still cannot run, so a flow is an arrowhead on the longest stretch.
  void paint_flow(const std::vector<Point>& points, const std::optional<Binding>& flow, std::string_view paint,
                  double scale) {
    const double speed = flow ? amount(*flow, "") : 0;
    if (std::fabs(speed) < 1) return;
    std::size_t longest = 1;
    for (std::size_t i = 2; i < points.size(); ++i) {
      if (distance(points[i - 1], points[i]) > distance(points[longest - 1], points[longest])) longest = i;
    }
    const double length = distance(points[longest - 1], points[longest]);
    if (length < 24 * scale) return;
    const Point way = points[longest] - points[longest - 1];
    const Point at = points[longest - 1] + way * (drawing_.map ? 0.3 : 0.5);
    const Point ahead = way * (std::copysign(4.5 * scale, speed) / length);
    const Point aside = turned(ahead, 90) * 0.9;
    write(R"(<path d="{}" fill="{}"/>)",
          path_data(polyline({at + ahead, at - ahead + aside, at - ahead - aside}, true)), colour_of(paint));
  }

  void paint_wire(const Wire& wire) {
    // A wire that it crosses is broken by this.
    for (const Run& run : wire.runs) {
      write(R"(<path d="{}" stroke="{}" stroke-width="{}" stroke-linecap="butt"/>)", path_data(polyline(run.points)),
            colour_of("paper"), measure(wire.width + kCrossingGap));
    }
    for (const Run& run : wire.runs) {
      paint_line(run.points, wire.stroke, wire.width);
      paint_flow(run.points, run.flow, wire.stroke, 1);
    }
    for (const Point dot : wire.dots)
      write(R"(<path d="{}" fill="{}"/>)", path_data(circle(dot, wire.width + 1.5)), colour_of(wire.stroke));
    for (const std::string& port : wire.ports) wire_at_[port] = &wire;
  }

  void paint_course(const Figure& figure) {
    if (figure.course.empty()) return;
    const Wire plain{.stroke = "muted", .width = 1.5};
    const Wire* like = &plain;
    for (const Pin& pin : drawing_.symbols[figure.symbol].pins) {
      if (const auto wire = wire_at_.find(path_from(figure.part, pin.port)); wire != wire_at_.end())
        like = wire->second;
    }
    paint_line(figure.course, like->stroke, like->width * figure.pose.scale, presence(figure));
    paint_flow(figure.course, figure.flow, like->stroke, figure.pose.scale);
  }

  void paint_figure(const Figure& figure) {
    write("<g{}>", faded(presence(figure)));
    if (!figure.part.empty()) write("<title>{}</title>", escaped(figure.part));
    const Symbol& symbol = drawing_.symbols[figure.symbol];
    for (const Shape& shape : symbol.shapes) paint_shape(shape, figure.pose, figure.part);
    for (const Pin& pin : symbol.pins) {
      if (drawing_.map || !is_loose(figure.part, path_from(figure.part, pin.port))) continue;
      write(R"(<path d="{}" fill="{}" stroke="{}"/>)", path_data(circle(figure.pose.apply(pin.at), 2.5)),
            colour_of("paper"), colour_of("ink"));
    }
    write("</g>");
  }

  bool is_loose(const std::string& part, const std::string& port) const {
    const auto found = part_at_.find(part);
    if (found == part_at_.end()) return false;
    return std::ranges::any_of(found->second->ports,
                               [&](const PortInfo& info) { return info.path == port && info.exposed; });
  }

  void paint_shape(const Shape& shape, const Pose& pose, const std::string& part) {
    double opacity = 1;
    bool dashed = shape.dashed;
    std::string text = shape.text;
    Point at = shape.at;
    std::string moves;
    for (const Binding& binding : shape.bindings) {
      const double by = amount(binding, part);
      if (binding.effect == Effect::kText) text = words(path_from(part, binding.variable));
      if (binding.effect == Effect::kOpacity) opacity *= std::clamp(by, 0.0, 1.0);
      if (binding.effect == Effect::kFlow && std::fabs(by) < 1) return;
      dashed |= binding.effect == Effect::kFlow;
      moves.insert(0, apply(binding, by, at));
    }
    if (opacity < 0.005) return;
    if (shape.path.empty()) return paint_text(text, pose.apply(at), shape.size * pose.scale, shape.stroke, opacity);
    write(R"svg(<path d="{}" transform="translate({} {}){}{}{}" stroke="{}" fill="{}" stroke-width="{}"{}{}/>)svg",
          shape.path, measure(pose.at.x), measure(pose.at.y),
          pose.turn == 0 ? "" : fmt::format(" rotate({})", measure(pose.turn)),
          pose.scale == 1 && !pose.mirrored
              ? ""
              : fmt::format(" scale({} {})", measure(pose.mirrored ? -pose.scale : pose.scale), measure(pose.scale)),
          moves, colour_of(shape.stroke), colour_of(shape.fill), measure(shape.width),
          dashed ? R"( stroke-dasharray="4 4")" : "", faded(opacity));
  }

  /// Moves a point as the binding does, and gives the same as an SVG transform.
  static std::string apply(const Binding& binding, double by, Point& point) {
    const Point origin = binding.origin;
    if (binding.effect == Effect::kTurn) {
      point = origin + turned(point - origin, by);
      return fmt::format(" rotate({} {} {})", measure(by), measure(origin.x), measure(origin.y));
    }
    const Point scale{binding.effect == Effect::kScaleX ? by : 1, binding.effect == Effect::kScaleY ? by : 1};
    const Point shift{origin.x * (1 - scale.x) + (binding.effect == Effect::kMoveX ? by : 0),
                      origin.y * (1 - scale.y) + (binding.effect == Effect::kMoveY ? by : 0)};
    if (scale == Point{1, 1} && shift == Point{}) return {};
    point = Point{point.x * scale.x, point.y * scale.y} + shift;
    return fmt::format(" matrix({:.4f} 0 0 {:.4f} {} {})", scale.x, scale.y, measure(shift.x), measure(shift.y));
  }

  void paint_text(const std::string& text, Point middle, double size, std::string_view paint, double opacity) {
    if (text.empty()) return;
    // Not every renderer can centre a text by itself.
    write(R"(<text x="{}" y="{}" font-size="{}" fill="{}"{}>{}</text>)", measure(middle.x),
          measure(middle.y + 0.35 * size), measure(size), colour_of(paint), faded(opacity), escaped(text));
  }

  void paint_caption(const Figure& figure) {
    paint_text(figure.caption, figure.caption_at, kCaptionSize, "ink", std::sqrt(presence(figure)));
  }

  /// Of the pin or the figure with that path, or else of the figure that holds it.
  std::optional<Pose> pose_at(const std::string& path) const {
    std::optional<Pose> pose;
    for (const Figure& figure : drawing_.figures) {
      const std::optional<std::string> inner = path_within(figure.part, path);
      if (figure.part.empty() || (!inner && figure.part != path)) continue;
      pose = {.at = figure.pose.at, .scale = figure.pose.scale};
      for (const Pin& pin : drawing_.symbols[figure.symbol].pins) {
        if (pin.port == inner)
          return Pose{figure.pose.apply(pin.at), figure.pose.heading(pin.heading), false, figure.pose.scale};
      }
    }
    return pose;
  }

  void paint_processes() {
    for (const ProcessInfo& process : processes_seen_by(role_, simulation_)) {
      const auto symbol = drawing_.processes.find(process.definition->name);
      if (symbol == drawing_.processes.end() || process.participants.empty()) continue;
      const std::optional<Pose> pose = pose_at(process.participants.front());
      if (!pose) continue;
      write("<g><title>{}</title>", escaped(process.definition->name));
      for (const Shape& shape : drawing_.symbols[symbol->second].shapes) paint_shape(shape, *pose, "");
      write("</g>");
    }
  }

  const Drawing& drawing_;
  const Simulation& simulation_;
  const Role* role_;
  const std::vector<PartInfo> parts_;
  std::unordered_map<std::string, const PartInfo*> part_at_;
  std::unordered_map<std::string, const VariableInfo*> variable_at_;
  std::unordered_map<std::string, const Wire*> wire_at_;
  std::string svg_;
};

}  // namespace

std::string to_svg(const Drawing& drawing, const Simulation& simulation, const Role* role) {
  return Painter(drawing, simulation, role).paint();
}

}  // namespace isqs::schematic

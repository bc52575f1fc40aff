#include "schematic/sketch.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "schematic/path_data.hpp"
#include "world/failure.hpp"

namespace isqs::schematic {
namespace {

using Effect = Binding::Effect;
using Kind = Mark::Kind;

/// Loops and `draw` multiply marks, and a symbol stops at this many.
constexpr int kMostMarks = 5000;
/// The width, relative to its bound, over which a comparison goes from false to true.
constexpr double kThreshold = 1e-9;
/// As wide as most values are.
constexpr std::string_view kUsualValue = "0.00 bar";

/// What the blocks around a mark do to it.
struct Setting {
  Point offset;
  std::vector<Binding> bindings;  ///< The innermost first.
  bool hidden = false;            ///< It takes up room, and is not drawn.
  bool ghost = false;             ///< Where it really is, is not known.
};

Effect effect_of(Kind kind) {
  constexpr std::array kEffects{Effect::kOpacity, Effect::kTurn, Effect::kScaleX, Effect::kScaleY,
                                Effect::kSpin,    Effect::kFlow, Effect::kMoveX};
  return kEffects[static_cast<int>(kind) - static_cast<int>(Kind::kFade)];
}

Binding following(const Source& source, Binding binding) {
  (source.kind == Source::Kind::kMode ? binding.mode : binding.variable) = source.name;
  return binding;
}

Binding held_at(double share, const Binding& binding) {
  const double amount = std::lerp(binding.from, binding.to, std::clamp(share, 0.0, 1.0));
  return {.effect = binding.effect, .from = amount, .to = amount, .origin = binding.origin};
}

Binding binding_of(const Mark& mark, const Sitter& sitter) {
  return {.effect = effect_of(mark.kind),
          .low = sitter.number(mark.low),
          .high = sitter.number(mark.high),
          .from = sitter.number(mark.from),
          .to = sitter.number(mark.to)};
}

class Sketcher {
 public:
  Sketch finish() && { return std::move(sketch_); }

  void draw(const std::vector<Mark>& marks, const Sitter& sitter, const Setting& setting) {
    for (const Mark& mark : marks) {
      if (++marks_ > kMostMarks) return;
      try {
        draw(mark, sitter, setting);
      } catch (const Failure&) {
        continue;
      }
    }
  }

 private:
  void draw(const Mark& mark, const Sitter& sitter, const Setting& setting) {
    std::vector<Point> points;
    points.reserve(mark.points.size());
    for (const Coordinates& point : mark.points) points.push_back({length(sitter, point[0]), length(sitter, point[1])});
    const Point own = points.empty() ? Point{} : points.front();
    if (mark.kind <= Kind::kText) return draw_shape(mark, sitter, setting, points);
    if (mark.kind >= Kind::kFade && mark.kind <= Kind::kMove) return draw_effect(mark, sitter, setting, own);
    if (mark.kind == Kind::kIf) {
      for (const auto& tests : mark.holds) draw_while(tests, mark.marks, sitter, setting);
      for (const auto& tests : mark.fails) draw_while(tests, mark.otherwise, sitter, setting);
    }
    if (mark.kind == Kind::kFor) draw_loop(mark, sitter, setting);
    if (mark.kind == Kind::kDraw && marks_of(*mark.definition) != nullptr) {
      Setting inner = setting;
      inner.offset = setting.offset + own;
      draw(*marks_of(*mark.definition), mark.flag ? sitter : sitter.as(*mark.definition, mark.arguments), inner);
    }
    if (mark.kind == Kind::kPin) add_pin(mark, sitter, setting.offset + own);
    if (mark.kind == Kind::kHandle) add_handle(mark, sitter);
    sketch_.upright |= mark.kind == Kind::kUpright;
    sketch_.map |= mark.kind == Kind::kMap;
  }

  static double length(const Sitter& sitter, const Amount& amount) {
    return std::clamp(sitter.number(amount), -kFarthestSpot, kFarthestSpot);
  }

  static Outline outline_of(const Mark& mark, const std::vector<Point>& points, double size) {
    if (mark.kind == Kind::kRect) return rectangle(Box::between(points[0], points[1]), size);
    if (mark.kind == Kind::kCircle) return circle(points[0], size);
    if (mark.kind == Kind::kPath) return moved(mark.outline, points.empty() ? Point{} : points[0]);
    return polyline(points, mark.kind == Kind::kPolygon);
  }

  void draw_shape(const Mark& mark, const Sitter& sitter, const Setting& setting, const std::vector<Point>& points) {
    Shape shape{.stroke = mark.stroke,
                .fill = mark.fill,
                .width = std::fabs(length(sitter, mark.width)),
                .dashed = mark.dashed,
                .bindings = setting.bindings};
    const double size = std::fabs(length(sitter, mark.size));
    if (mark.kind == Kind::kText) {
      shape.at = setting.offset + (points.empty() ? Point{} : points[0]);
      shape.size = size;
      if (!write_text(*mark.subject, sitter, shape)) return;
    } else {
      const Outline outline = moved(outline_of(mark, points, size), setting.offset);
      sketch_.symbol.box.include(bounds_of(outline));
      shape.path = path_data(outline);
    }
    if (setting.ghost) {
      shape.stroke = "muted";
      shape.fill.clear();
      shape.dashed = true;
    }
    if (!setting.hidden) sketch_.symbol.shapes.push_back(std::move(shape));
  }

  /// False if there is nothing to show.
  bool write_text(const Expression& subject, const Sitter& sitter, Shape& shape) {
    const bool fixed = subject.type.kind == Type::Kind::kText && subject.variability <= Variability::kParameter;
    if (fixed) shape.text = sitter.text(subject);
    const bool brief = subject.type.kind == Type::Kind::kInt;
    sketch_.symbol.box.include(bounds_of(fixed ? shape.text : brief ? "0" : kUsualValue, shape.at, shape.size));
    if (fixed) return !shape.text.empty();
    const Source source = sitter.source(subject);
    shape.bindings.push_back(following(source, {.effect = Effect::kText}));
    return source.kind == Source::Kind::kVariable;
  }

  void draw_effect(const Mark& mark, const Sitter& sitter, Setting setting, Point point) {
    std::vector<Binding> bindings{binding_of(mark, sitter)};
    if (mark.kind == Kind::kMove) {
      bindings.push_back(bindings.front());
      bindings[0].to = point.x;
      bindings[1].to = point.y;
      bindings[1].effect = Effect::kMoveY;
      std::erase_if(bindings, [](const Binding& binding) { return binding.to == 0; });
    } else {
      bindings.front().origin = setting.offset + point;
    }
    const Source source = mark.subject ? sitter.source(*mark.subject) : Source{Source::Kind::kFixed, "", 1};
    const bool unseen = source.kind == Source::Kind::kUnseen;
    setting.ghost |= unseen && (mark.kind == Kind::kTurn || mark.kind == Kind::kMove);
    setting.hidden |= unseen && mark.kind != Kind::kTurn && mark.kind != Kind::kMove && mark.kind != Kind::kSpin;
    if (unseen && mark.kind == Kind::kSpin) bindings.clear();
    for (Binding& binding : bindings) {
      if (unseen || binding.low == binding.high) {
        binding = held_at(unseen ? 0.5 : 0, binding);
      } else if (source.kind == Source::Kind::kFixed) {
        binding = held_at((source.value - binding.low) / (binding.high - binding.low), binding);
      } else {
        binding = following(source, binding);
      }
    }
    setting.bindings.insert(setting.bindings.begin(), bindings.begin(), bindings.end());
    draw(mark.marks, sitter, setting);
  }

  void draw_while(const std::vector<Test>& tests, const std::vector<Mark>& marks, const Sitter& sitter,
                  Setting setting) {
    for (const Test& test : tests) {
      if (test.kind == Test::Kind::kFixed) {
        if ((sitter.number(*test.subject) != 0) == test.negated) return;
        continue;
      }
      const double bound = sitter.number(test.bound);
      const double width = kThreshold * std::max(std::fabs(bound), kThreshold);
      Binding binding{.low = bound, .high = bound};
      (test.kind == Test::Kind::kAbove ? binding.high : binding.low) +=
          test.kind == Test::Kind::kAbove ? width : -width;
      // The range is turned round, and not the amount, so that a variable with no value shows neither branch.
      if (test.negated) std::swap(binding.low, binding.high);
      const Source source = sitter.source(*test.subject);
      if (source.kind == Source::Kind::kFixed) {
        setting.hidden |= (source.value - binding.low) / (binding.high - binding.low) < 0.5;
      } else {
        setting.hidden |= source.kind == Source::Kind::kUnseen;
        setting.bindings.push_back(following(source, binding));
      }
    }
    draw(marks, sitter, setting);
  }

  void draw_loop(const Mark& mark, const Sitter& sitter, const Setting& setting) {
    const double first = sitter.number(*mark.iteration.from);
    const double last = sitter.number(*mark.iteration.to);
    for (int turn = 0; first + turn <= last && ++marks_ <= kMostMarks; ++turn)
      draw(mark.marks, sitter.with(mark.iteration.local, first + turn), setting);
  }

  void add_pin(const Mark& mark, const Sitter& sitter, Point at) {
    std::vector<Pin>& pins = mark.subject->type.kind == Type::Kind::kPort ? sketch_.symbol.pins : sketch_.taps;
    Pin pin{sitter.name(*mark.subject), at, mark.size.number};
    std::erase_if(pins, [&](const Pin& earlier) { return earlier.port == pin.port; });
    pins.push_back(std::move(pin));
    sketch_.symbol.box.include(at);
  }

  void add_handle(const Mark& mark, const Sitter& sitter) {
    const Source source = sitter.source(*mark.subject);
    if (source.kind != Source::Kind::kVariable) return;
    sketch_.symbol.handle = source.name;
    sketch_.symbol.springs_back = mark.flag;
  }

  Sketch sketch_;
  int marks_ = 0;
};

}  // namespace

Sketch sketch(const Definition& type, const Sitter& sitter) {
  Sketcher sketcher;
  if (const std::vector<Mark>* marks = marks_of(type)) sketcher.draw(*marks, sitter, {});
  return std::move(sketcher).finish();
}

WireStyle wire_style(const World& world, int port, const Role* role) {
  WireStyle style;
  const Definition& connector = *world.entities[port].layout->definition;
  if (marks_of(connector) == nullptr) return style;
  const Sitter sitter(world, port, role);
  for (const Mark& mark : *marks_of(connector)) {
    try {
      if (mark.kind == Kind::kWire) {
        style.stroke = mark.stroke;
        style.width = std::fabs(sitter.number(mark.width));
      } else if (const Source source = sitter.source(*mark.subject); source.kind == Source::Kind::kVariable) {
        Binding flow = binding_of(mark, sitter);
        flow.variable = path_from(path_of(world, port), source.name);
        if (flow.low != flow.high) style.flow = std::move(flow);
      }
    } catch (const Failure&) {
      continue;
    }
  }
  return style;
}

}  // namespace isqs::schematic

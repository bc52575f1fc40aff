#pragma once

#include <string>
#include <string_view>

#include "bench.hpp"
#include "language/role.hpp"
#include "schematic/schematic.hpp"

namespace isqs::schematic {

/// A model on the bench, laid out as it starts.
class Easel : public Bench {
 public:
  explicit Easel(const std::string& text, const SimulationOptions& options = {})
      : Bench(text, options), arrangement_(lay_out(simulation())) {}

  Drawing drawing(std::string_view role = "", bool palette = false) {
    return draw(*arrangement_, simulation(), role_named(role), palette);
  }
  std::string svg(std::string_view role = "") { return to_svg(drawing(role), simulation(), role_named(role)); }

 private:
  const Role* role_named(std::string_view name) {
    const Result<const Role*> role = find_role(*simulation().program(), name);
    REQUIRE(static_cast<bool>(role));
    return *role;
  }

  std::shared_ptr<const Arrangement> arrangement_;
};

inline bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

inline bool has_figure(const Drawing& drawing, std::string_view part) {
  return std::ranges::count(drawing.figures, part, &Figure::part) > 0;
}

inline Figure figure_of(const Drawing& drawing, std::string_view part) {
  REQUIRE_MESSAGE(has_figure(drawing, part), part);
  return *std::ranges::find(drawing.figures, part, &Figure::part);
}

inline Symbol symbol_of(const Drawing& drawing, std::string_view part) {
  return drawing.symbols.at(figure_of(drawing, part).symbol);
}

/// One with no ports if the port has no wire.
inline Wire wire_at(const Drawing& drawing, std::string_view port) {
  for (const Wire& wire : drawing.wires) {
    if (std::ranges::count(wire.ports, port) > 0) return wire;
  }
  return {};
}

}  // namespace isqs::schematic

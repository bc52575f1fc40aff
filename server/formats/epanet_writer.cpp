#include "formats/epanet_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "language/artwork.hpp"
#include "language/check.hpp"

namespace isqs::epanet {
namespace {

constexpr std::size_t kLineWidth = 120;
/// How far above its highest node a network's heads can be taken to reach.
constexpr double kHeadroom = 200;
/// By how much a lift must exceed the height of a network to start a flow anywhere in it.
constexpr double kSpareLift = 10;

/// Items with commas between them, going on to further lines where one would be too long.
std::string wrapped(std::string text, const std::vector<std::string>& items) {
  std::size_t line_start = 0;
  for (std::size_t index = 0; index < items.size(); ++index) {
    if (index > 0 && text.size() - line_start + items[index].size() + 3 > kLineWidth) {
      line_start = text.size() + 2;
      text += ",\n    ";
    } else if (index > 0) {
      text += ", ";
    }
    text += items[index];
  }
  return text;
}

/// One sub-part of the scenario.
struct Declaration {
  std::string name;
  std::string_view type;
  std::vector<std::string> arguments;
  std::vector<std::string> places;  ///< The first begins with `at` or `via`.

  void set(std::string_view member, std::string_view value) {
    arguments.push_back(fmt::format("{} = {}", member, value));
  }
  /// No flaw in a map may keep a network from running.
  void place(std::string_view clause, const std::array<double, 2>& point) {
    if (!(std::max(std::fabs(point[0]), std::fabs(point[1])) <= kFarthestSpot)) return;
    places.push_back(fmt::format("{}({}, {})", places.empty() ? clause : "", point[0], point[1]));
  }
  std::string text() const {
    std::vector<std::string> items = arguments;
    if (items.empty()) items.emplace_back();
    items.back() += places.empty() ? ")" : ") " + places.front();
    if (!places.empty()) items.insert(items.end(), places.begin() + 1, places.end());
    return wrapped(fmt::format("  {}: {}(", name, type), items) + "\n";
  }
};

std::string vector_literal(const std::vector<double>& values, ShownUnit unit) {
  std::vector<std::string> elements;
  elements.reserve(values.size());
  for (const double value : values) elements.push_back(literal(value, unit));
  return wrapped(values.size() > 8 ? "[\n    " : "[", elements) + "]";
}

class Writer {
 public:
  explicit Writer(const Network& network)
      : network_(network), options_(network.options), units_(options_.units), link_ends_(network.nodes.size()) {
    for (const Link& link : network.links) {
      link_ends_[link.from].push_back(name_of(link) + ".a");
      link_ends_[link.to].push_back(name_of(link) + ".b");
    }
    lowest_ = highest_ = network.nodes.front().elevation;
    for (const Node& node : network.nodes) {
      lowest_ = std::min(lowest_, node.elevation);
      highest_ = std::max(highest_, node.elevation + std::max(node.level, node.max_level));
    }
    for (const Link& link : network.links) {
      if (!link.holds_pressure()) continue;
      highest_ = std::max(highest_, held_node(link).elevation + link.state.setting.value_or(0));
    }
  }

  std::string write() const {
    std::string text = "// Translated from an EPANET input file.\n\nimport water_network\n\n";
    for (const std::string& line : network_.title) text += fmt::format("/// {}\n", line);
    text += "scenario WaterNetwork {\n" + settings();
    for (const std::string& block : {patterns(), nodes(), links(), connections(), write_controls(network_)}) {
      if (!block.empty()) text += "\n" + block;
    }
    return text + "\n  script { wait duration }\n}\n";
  }

 private:
  std::string length(double value) const { return literal(value, units_.length()); }
  std::string flow(double value) const { return literal(value, units_.shown_flow); }

  const Node& held_node(const Link& valve) const {
    return network_.nodes[valve.kind == Link::Kind::kPrv ? valve.to : valve.from];
  }

  std::string settings() const {
    std::string text = fmt::format("  parameter duration = {}\n", time_literal(options_.duration));
    if (options_.demand_multiplier != 1) {
      text += fmt::format("  input demand_multiplier = {}\n", literal(options_.demand_multiplier));
    }
    const auto is_mapped = [](const Node& node) { return node.coordinates.has_value(); };
    if (std::ranges::any_of(network_.nodes, is_mapped)) text += "  symbol { map }\n";
    return text;
  }

  /// Only those that the hydraulics use, since each step of one interrupts the solver.
  std::string patterns() const {
    std::set<std::string> used;
    for (const Node& node : network_.nodes) {
      used.insert(node.head_pattern);
      for (const Demand& demand : node.demands) {
        if (demand.base != 0) used.insert(demand.pattern);
      }
    }
    for (const Link& link : network_.links) used.insert(link.speed_pattern);
    used.erase("");

    std::string text;
    for (const std::string& id : used) {
      Declaration part{.name = fmt::format("pattern[{}]", quote(id)), .type = "Pattern"};
      part.set("step", time_literal(options_.pattern_step));
      if (options_.pattern_start != 0) part.set("offset", time_literal(options_.pattern_start));
      part.arguments.back() += ", factors = " + vector_literal(network_.patterns.at(id), {});
      text += part.text();
    }
    return text;
  }

  std::string nodes() const {
    std::string text;
    for (std::size_t place = 0; place < network_.nodes.size(); ++place) {
      const Node& node = network_.nodes[place];
      Declaration part = node.kind == Node::Kind::kJunction ? junction(node)
                         : node.kind == Node::Kind::kTank   ? tank(node, link_ends_[place].size())
                                                            : reservoir(node);
      if (node.coordinates) part.set("coordinates", fmt::format("[{}]", fmt::join(*node.coordinates, ", ")));
      if (node.coordinates) part.place("at ", *node.coordinates);
      text += part.text();
      if (node.has_emitter()) text += emitter(node).text();
      if (node.has_cracks()) text += cracks(node).text();
    }
    return text;
  }

  Declaration junction(const Node& node) const {
    Declaration part{.name = name_of(node), .type = "Junction"};
    part.set("elevation", length(node.elevation));
    if (const std::string wanted = demand(node); !wanted.empty()) part.set("demand", wanted);
    if (std::ranges::any_of(node.demands, [&](const Demand& d) { return is_ever_inflow(d); })) {
      part.set("shutoff_head", length(highest_ + kHeadroom));
    }
    if (options_.pressure_driven) {
      part.set("pressure_driven", "true");
      part.set("minimum_pressure", length(options_.minimum_pressure));
      part.set("required_pressure", length(options_.required_pressure));
      part.set("pressure_exponent", literal(options_.pressure_exponent));
    }
    return part;
  }

  bool is_ever_inflow(const Demand& demand) const {
    if (demand.base == 0 || demand.pattern.empty()) return demand.base < 0;
    return std::ranges::any_of(network_.patterns.at(demand.pattern), [&](double f) { return f * demand.base < 0; });
  }

  std::string demand(const Node& node) const {
    std::vector<std::string> terms;
    for (const Demand& each : node.demands) {
      if (each.base != 0) terms.push_back(patterned(flow(each.base), each.pattern));
    }
    std::string sum = fmt::format("{}", fmt::join(terms, " + "));
    if (terms.empty() || options_.demand_multiplier == 1) return sum;
    return "demand_multiplier * " + (terms.size() > 1 ? "(" + sum + ")" : sum);
  }

  static std::string patterned(const std::string& value, const std::string& pattern) {
    return pattern.empty() ? value : fmt::format("{} * {}", value, factor_of(pattern));
  }

  Declaration emitter(const Node& node) const {
    Declaration part{.name = emitter_name(node), .type = "Emitter"};
    part.set("elevation", length(node.elevation));
    part.set("rated_flow", flow(node.emitter));
    part.set("rated_pressure", length(units_.emitter_pressure));
    part.set("exponent", literal(options_.emitter_exponent));
    if (options_.backflow) part.set("backflow", "true");
    return part;
  }

  Declaration cracks(const Node& node) const {
    Declaration part{.name = cracks_name(node), .type = "Cracks"};
    part.set("elevation", length(node.elevation));
    part.set("area", literal(node.leak_area, {"mm^2", 1e-6}));
    part.set("expansion", literal(node.leak_expansion, {"mm^2/m", 1e-6}));
    return part;
  }

  Declaration reservoir(const Node& node) const {
    Declaration part{.name = name_of(node), .type = "WaterSource"};
    part.set("head", patterned(length(node.elevation + node.level), node.head_pattern));
    return part;
  }

  Declaration tank(const Node& node, std::size_t taps) const {
    const bool shaped = !node.volumes.x.empty();
    Declaration part{.name = name_of(node), .type = shaped ? "ShapedTank" : "CylindricalTank"};
    part.set("elevation", length(node.elevation));
    part.set(shaped ? "initial_level" : "level", length(node.level));
    part.set("min_level", length(node.min_level));
    part.set("max_level", length(node.max_level));
    if (shaped) {
      part.set("levels", vector_literal(node.volumes.x, units_.length()));
      part.set("volumes", vector_literal(node.volumes.y, units_.volume()));
    } else {
      part.set("diameter", length(node.diameter));
    }
    if (node.overflows) part.set("overflows", "true");
    if (taps > 1) part.set("taps", std::to_string(taps));
    return part;
  }

  std::string links() const {
    std::string text;
    for (std::size_t place = 0; place < network_.links.size(); ++place) {
      const Link& link = network_.links[place];
      Declaration part = link.kind == Link::Kind::kPipe   ? pipe(link)
                         : link.kind == Link::Kind::kPump ? pump(link)
                                                          : valve(link);
      if (link.minor_loss != 0) part.set("minor_loss", literal(link.minor_loss));
      set_state(place, part);
      for (const auto& vertex : link.vertices) part.place("via ", vertex);
      text += part.text();
    }
    return text;
  }

  void set_state(std::size_t place, Declaration& part) const {
    const Link& link = network_.links[place];
    if (!link.speed_pattern.empty() && !is_controlled(network_, place)) {
      part.set("speed", factor_of(link.speed_pattern));
      return;
    }
    const LinkState state = initial_state(network_, place);
    if (link.kind != Link::Kind::kPump && state.setting) {
      part.set("setting", literal(*state.setting, shown_setting(link, units_)));
    } else if (state.setting.value_or(1) != 1) {
      part.set("speed", literal(*state.setting));
    }
    if (state.regulating == false) part.set("regulating", "false");
    if (state.closed == true) part.set("closed", "true");
  }

  Declaration pipe(const Link& link) const {
    Declaration part{.name = name_of(link), .type = "DarcyWeisbachPipe"};
    part.set("length", length(link.length));
    part.set("diameter", literal(link.diameter, units_.diameter()));
    if (options_.friction == Friction::kDarcyWeisbach) {
      part.set("roughness", literal(link.roughness, units_.metric ? units_.diameter() : units_.length()));
      if (options_.viscosity) part.set("viscosity", literal(*options_.viscosity, {"m^2/s"}));
    } else {
      part.type = options_.friction == Friction::kManning ? "ManningPipe" : "HazenWilliamsPipe";
      part.set("roughness", literal(link.roughness));
    }
    if (link.check_valve) part.set("check_valve", "true");
    return part;
  }

  Declaration pump(const Link& link) const {
    const auto& [flows, heads] = link.curve;
    Declaration part{.name = name_of(link), .type = "FittedPump"};
    if (flows.empty()) {
      part.type = "ConstantPowerPump";
      part.set("power", literal(link.power, units_.power()));
      part.set("shutoff_head", length(2 * (highest_ + kHeadroom - lowest_)));
      part.set("idle_lift", length(highest_ + kSpareLift - lowest_));
    } else if (flows.size() == 1) {
      part.set("design_flow", flow(flows[0]));
      part.set("design_head", length(heads[0]));
    } else if (flows.size() == 3 && flows[0] == 0) {
      part.set("design_flow", flow(flows[1]));
      part.set("design_head", length(heads[1]));
      part.set("shutoff_head", length(heads[0]));
      part.set("exponent",
               literal(std::log((heads[0] - heads[2]) / (heads[0] - heads[1])) / std::log(flows[2] / flows[1])));
    } else {
      part.type = "TabulatedPump";
      part.set("flows", vector_literal(flows, units_.shown_flow));
      part.set("heads", vector_literal(heads, units_.length()));
    }
    return part;
  }

  Declaration valve(const Link& link) const {
    Declaration part{.name = name_of(link), .type = valve_type(link.kind)};
    part.set("diameter", literal(link.diameter, units_.diameter()));
    if (link.holds_pressure()) {
      part.set("elevation", length(held_node(link).elevation));
    } else if (link.kind == Link::Kind::kGpv) {
      part.set("flows", vector_literal(link.curve.x, units_.shown_flow));
      part.set("losses", vector_literal(link.curve.y, units_.length()));
    } else if (!link.curve.x.empty()) {
      part.set("positions", vector_literal(link.curve.x, {}));
      part.set("capacities", vector_literal(link.curve.y, {}));
    }
    return part;
  }

  static std::string_view valve_type(Link::Kind kind) {
    if (kind == Link::Kind::kPcv) return "PositionalValve";
    if (kind == Link::Kind::kPrv) return "PressureReducingValve";
    if (kind == Link::Kind::kPsv) return "PressureSustainingValve";
    if (kind == Link::Kind::kPbv) return "PressureBreakerValve";
    if (kind == Link::Kind::kFcv) return "FlowControlValve";
    return kind == Link::Kind::kTcv ? "ThrottleValve" : "GeneralPurposeValve";
  }

  std::string connections() const {
    std::string text;
    for (std::size_t place = 0; place < network_.nodes.size(); ++place) {
      const Node& node = network_.nodes[place];
      std::vector<std::string> ends = link_ends_[place];
      if (node.has_emitter()) ends.push_back(emitter_name(node) + ".tap");
      if (node.has_cracks()) ends.push_back(cracks_name(node) + ".tap");
      if (node.kind == Node::Kind::kTank) {
        for (std::size_t tap = 0; tap < ends.size(); ++tap) {
          text += fmt::format("  connect {}.tap[{}], {}\n", name_of(node), tap + 1, ends[tap]);
        }
      } else if (!ends.empty()) {
        text += wrapped(fmt::format("  connect {}.tap, ", name_of(node)), ends) + "\n";
      }
    }
    return text;
  }

  const Network& network_;
  const Options& options_;
  const Units& units_;
  std::vector<std::vector<std::string>> link_ends_;  ///< The ports that meet at each node.
  double lowest_ = 0;
  double highest_ = 0;
};

}  // namespace

std::string literal(double value) { return fmt::format("{:.10g}", value); }

std::string literal(double value, ShownUnit unit) {
  return unit.symbol.empty() ? literal(value) : fmt::format("{} {}", literal(value / unit.size), unit.symbol);
}

std::string time_literal(double seconds) {
  if (std::fmod(seconds, kHour) == 0) return literal(seconds, {"h", kHour});
  return literal(seconds, std::fmod(seconds, 60) == 0 ? ShownUnit{"min", 60} : ShownUnit{"s"});
}

ShownUnit shown_setting(const Link& link, const Units& units) {
  if (link.holds_pressure() || link.kind == Link::Kind::kPbv) return units.length();
  return link.kind == Link::Kind::kFcv ? units.shown_flow : ShownUnit{};
}

std::string name_of(const Node& node) { return fmt::format("node[{}]", quote(node.id)); }

std::string name_of(const Link& link) { return fmt::format("link[{}]", quote(link.id)); }

std::string emitter_name(const Node& node) { return fmt::format("emitter[{}]", quote(node.id)); }

std::string cracks_name(const Node& node) { return fmt::format("cracks[{}]", quote(node.id)); }

std::string factor_of(std::string_view pattern) { return fmt::format("pattern[{}].factor", quote(pattern)); }

std::string write_scenario(const Network& network) { return Writer(network).write(); }

}  // namespace isqs::epanet

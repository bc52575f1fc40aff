#include "formats/epanet_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <set>

namespace isqs::epanet {
namespace {

bool rises(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

bool falls(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::less_equal()) == values.end();
}

Link::Kind read_valve_kind(const Line& line) {
  static constexpr std::array<std::pair<std::string_view, Link::Kind>, 7> kKinds{{
      {"PRV", Link::Kind::kPrv},
      {"PSV", Link::Kind::kPsv},
      {"PBV", Link::Kind::kPbv},
      {"FCV", Link::Kind::kFcv},
      {"TCV", Link::Kind::kTcv},
      {"GPV", Link::Kind::kGpv},
      {"PCV", Link::Kind::kPcv},
  }};
  for (const auto& [keyword, kind] : kKinds) {
    if (line.is(4, keyword)) return kind;
  }
  throw line.unexpected(4, "the type of valve", "Use PRV, PSV, PBV, FCV, TCV, GPV or PCV.");
}

/// Reads the sections in an order in which each needs only those before it, whatever their order in the file.
class Reader {
 public:
  explicit Reader(const SourceFile& file) : document_(file) {}

  Result<Network> read() {
    document_.each("TITLE", [&](const Line& line) { network_.title.push_back(line.text()); });
    network_.options = read_options(document_);
    each("PATTERNS", &Reader::read_pattern);
    each("CURVES", &Reader::read_curve_point);
    each("JUNCTIONS", &Reader::read_junction);
    each("RESERVOIRS", &Reader::read_store);
    each("TANKS", &Reader::read_store);
    each("PIPES", &Reader::read_pipe);
    each("PUMPS", &Reader::read_pump);
    each("VALVES", &Reader::read_valve);
    each("DEMANDS", &Reader::read_demand);
    each("EMITTERS", &Reader::read_emitter);
    each("LEAKAGE", &Reader::read_leakage);
    each("COORDINATES", &Reader::read_coordinates);
    each("VERTICES", &Reader::read_vertex);
    read_operation(document_, nodes_, links_, network_);
    check_completeness();
    if (auto verdict = document_.verdict(); !verdict) return verdict.error();
    return std::move(network_);
  }

 private:
  void each(std::string_view section, void (Reader::*read_line)(const Line&)) {
    document_.each(section, std::bind_front(read_line, this));
  }

  const Units& units() const { return network_.options.units; }

  void read_pattern(const Line& line) {
    std::vector<double>& factors = network_.patterns[std::string(line.word(0))];
    for (std::size_t index = 1; index < line.size(); ++index) factors.push_back(line.number(index, "a factor"));
  }

  void read_curve_point(const Line& line) {
    Curve& curve = curves_[std::string(line.word(0))];
    const double x = line.number(1, "the X value");
    curve.y.push_back(line.number(2, "the Y value"));
    curve.x.push_back(x);
  }

  /// The ID of the pattern that a word names. It is empty if there is no word, or if the pattern has no factors.
  std::string pattern(const Line& line, std::size_t index) const {
    if (line.word(index).empty()) return {};
    const auto found = network_.patterns.find(line.word(index));
    if (found == network_.patterns.end()) {
      throw Mistake(line.at(index), fmt::format("there is no pattern '{}' in [PATTERNS]", line.word(index)));
    }
    return found->second.empty() ? "" : found->first;
  }

  Curve curve(const Line& line, std::size_t index, double x_unit, double y_unit) const {
    const auto found = curves_.find(line.required(index, "the ID of a curve"));
    if (found == curves_.end()) {
      throw Mistake(line.at(index), fmt::format("there is no curve '{}' in [CURVES]", line.word(index)));
    }
    Curve scaled = found->second;
    if (!rises(scaled.x)) {
      throw Mistake(line.at(index), fmt::format("the X values of curve '{}' must rise", line.word(index)));
    }
    for (double& x : scaled.x) x *= x_unit;
    for (double& y : scaled.y) y *= y_unit;
    return scaled;
  }

  Demand demand(const Line& line, std::size_t index) const {
    Demand read{.base = line.number(index, "the demand") * units().flow, .pattern = pattern(line, index + 1)};
    const auto fallback = network_.patterns.find(network_.options.default_pattern);
    if (line.word(index + 1).empty() && fallback != network_.patterns.end() && !fallback->second.empty()) {
      read.pattern = fallback->first;
    }
    return read;
  }

  // A node or link is defined before the rest of its line is read, so that one mistake is reported once.

  Node& new_node(const Line& line, Node::Kind kind) {
    nodes_.define(line);
    return network_.nodes.emplace_back(Node{.kind = kind, .id = std::string(line.word(0))});
  }

  Link& new_link(const Line& line, Link::Kind kind) {
    links_.define(line);
    Link& link = network_.links.emplace_back(Link{.kind = kind, .id = std::string(line.word(0))});
    link.from = nodes_.find(line, 1);
    link.to = nodes_.find(line, 2);
    if (link.from == link.to) throw Mistake(line.at(2), "a link cannot start and end at the same node");
    return link;
  }

  void read_junction(const Line& line) {
    Node& node = new_node(line, Node::Kind::kJunction);
    if (line.size() > 1) node.elevation = line.number(1, "the elevation") * units().length().size;
    if (line.size() > 2) node.demands.push_back(demand(line, 2));
  }

  /// EPANET tells a reservoir from a tank by its columns, not by its section.
  void read_store(const Line& line) {
    const double length = units().length().size;
    Node& node = new_node(line, Node::Kind::kReservoir);
    node.elevation = line.number(1, "the head or elevation") * length;
    if (line.size() <= 3) {
      node.head_pattern = pattern(line, 2);
      return;
    }
    node.level = line.not_negative(2, "the initial level") * length;
    node.min_level = line.not_negative(3, "the minimum level") * length;
    node.max_level = line.not_negative(4, "the maximum level") * length;
    node.diameter = line.not_negative(5, "the diameter") * length;
    if (node.diameter == 0) return;

    node.kind = Node::Kind::kTank;
    if (node.level < node.min_level || node.level > node.max_level) {
      throw Mistake(line.at(2), "the initial level must lie between the minimum and the maximum");
    }
    if (line.size() > 6) line.not_negative(6, "the minimum volume");
    if (!line.word(7).empty() && line.word(7) != "*") {
      node.volumes = curve(line, 7, length, units().volume().size);
      if (node.volumes.y.size() < 2 || !rises(node.volumes.y)) {
        throw Mistake(line.at(7), "a volume curve needs two points or more, with volumes that rise");
      }
    }
    if (line.size() > 8 && !line.is_any(8, {"YES", "NO"})) throw line.unexpected(8, "YES or NO for overflow");
    node.overflows = line.is(8, "YES");
  }

  void read_pipe(const Line& line) {
    Link& link = new_link(line, Link::Kind::kPipe);
    link.length = line.positive(3, "the length") * units().length().size;
    link.diameter = line.positive(4, "the diameter") * units().diameter().size;
    link.roughness = network_.options.friction == Friction::kDarcyWeisbach
                         ? line.not_negative(5, "the roughness") * units().length().size / 1000
                         : line.positive(5, "the roughness");

    const std::size_t status = line.is_any(6, {"OPEN", "CLOSED", "CV"}) ? 6 : 7;
    if (status == 7 && line.size() > 6) link.minor_loss = line.not_negative(6, "the minor loss");
    if (status >= line.size()) return;
    if (!line.is_any(status, {"OPEN", "CLOSED", "CV"})) throw line.unexpected(status, "OPEN, CLOSED or CV");
    link.check_valve = line.is(status, "CV");
    link.state.closed = line.is(status, "CLOSED");
  }

  void read_pump(const Line& line) {
    Link& link = new_link(line, Link::Kind::kPump);
    link.state.setting = 1;
    if (line.is_number(3)) {
      throw Mistake(line.at(3), "pumps in the format of EPANET 1 are not supported",
                    "Put the points in [CURVES] and write HEAD with the curve's ID, or write POWER before a power.");
    }
    for (std::size_t index = 3; index < line.size(); index += 2) read_pump_property(line, index, link);
    if (link.power == 0 && link.curve.x.empty()) throw line.unexpected(line.size(), "a HEAD curve or a POWER");
  }

  void read_pump_property(const Line& line, std::size_t index, Link& link) const {
    if (line.is(index, "POWE")) {
      link.power = line.positive(index + 1, "the power") * units().power().size;
    } else if (line.is(index, "SPEE")) {
      link.state.setting = line.not_negative(index + 1, "the speed");
    } else if (line.is(index, "PATT")) {
      link.speed_pattern = pattern(line, index + 1);
      const bool reverses =
          !link.speed_pattern.empty() && std::ranges::min(network_.patterns.at(link.speed_pattern)) < 0;
      if (reverses) throw Mistake(line.at(index + 1), "a pattern of speeds cannot have a negative factor");
    } else if (line.is(index, "HEAD")) {
      link.curve = curve(line, index + 1, units().flow, units().length().size);
      const Curve& head = link.curve;
      if (head.x.empty() || !falls(head.y) || head.x.front() < 0 || head.x.back() <= 0 || head.y.front() <= 0) {
        throw Mistake(line.at(index + 1), "a pump's curve needs positive flows, and a head that falls as they rise");
      }
    } else {
      throw line.unexpected(index, "HEAD, POWER, SPEED or PATTERN");
    }
  }

  void read_valve(const Line& line) {
    Link& link = new_link(line, Link::Kind::kTcv);
    link.diameter = line.positive(3, "the diameter") * units().diameter().size;
    link.kind = read_valve_kind(line);
    if (link.kind == Link::Kind::kGpv) {
      link.curve = curve(line, 5, units().flow, units().length().size);
      if (link.curve.x.size() < 2) throw Mistake(line.at(5), "a valve's curve needs two points or more");
    } else {
      link.state.regulating = true;
      link.state.setting = line.number(5, "the setting") * setting_unit(link, units());
    }
    if (line.size() > 6) link.minor_loss = line.not_negative(6, "the minor loss");
    if (link.kind == Link::Kind::kPcv && line.size() > 7) link.curve = capacity_curve(line, 7);

    const bool sustains = link.kind == Link::Kind::kPsv;
    if (link.holds_pressure() && network_.nodes[sustains ? link.from : link.to].kind != Node::Kind::kJunction) {
      throw Mistake(line.at(sustains ? 1 : 2), "a valve cannot hold the pressure of a tank or reservoir",
                    "Put a pipe between them.");
    }
  }

  /// It runs from shut to fully open, whether or not the file gives those points.
  Curve capacity_curve(const Line& line, std::size_t index) const {
    Curve capacity = curve(line, index, 1, 1);
    if (capacity.x.empty() || capacity.x.front() > 0) {
      capacity.x.insert(capacity.x.begin(), 0);
      capacity.y.insert(capacity.y.begin(), 0);
    }
    if (capacity.x.back() < 100) {
      capacity.x.push_back(100);
      capacity.y.push_back(100);
    }
    return capacity;
  }

  void read_demand(const Line& line) {
    if (line.is(0, "MULTIPLY")) {
      network_.options.demand_multiplier = line.not_negative(1, "the demand multiplier");
      return;
    }
    const std::size_t place = nodes_.find(line, 0);
    std::vector<Demand>& demands = network_.nodes[place].demands;
    if (with_listed_demands_.insert(place).second) demands.clear();
    demands.push_back(demand(line, 1));
  }

  void read_emitter(const Line& line) {
    network_.nodes[nodes_.find(line, 0)].emitter = line.not_negative(1, "the coefficient") * units().flow;
  }

  /// The cracks of a pipe, in mm^2 for each 100 units of length, are shared between the junctions at its ends.
  void read_leakage(const Line& line) {
    const Link& link = network_.links[links_.find(line, 0)];
    const double scale = 1e-6 * link.length / (100 * units().length().size);
    const double area = scale * line.not_negative(1, "the leak area");
    const double expansion = scale * line.not_negative(2, "the leak expansion");
    const auto is_junction = [&](std::size_t end) { return network_.nodes[end].kind == Node::Kind::kJunction; };
    const double share = is_junction(link.from) && is_junction(link.to) ? 0.5 : 1;
    for (const std::size_t end : {link.from, link.to}) {
      if (!is_junction(end)) continue;
      network_.nodes[end].leak_area += share * area;
      network_.nodes[end].leak_expansion += share * expansion;
    }
  }

  /// Maps often keep nodes that the network has lost, and no flaw in one changes a result.
  void read_coordinates(const Line& line) {
    if (!nodes_.contains(line.word(0)) || !line.is_number(1) || !line.is_number(2)) return;
    network_.nodes[nodes_.find(line, 0)].coordinates = {{line.number(1, "X"), line.number(2, "Y")}};
  }

  void read_vertex(const Line& line) {
    if (!links_.contains(line.word(0)) || !line.is_number(1) || !line.is_number(2)) return;
    network_.links[links_.find(line, 0)].vertices.push_back({line.number(1, "X"), line.number(2, "Y")});
  }

  void check_completeness() {
    if (network_.nodes.empty()) {
      document_.report({document_.start(), "there is no EPANET network in this file",
                        "It needs [JUNCTIONS], [RESERVOIRS] or [TANKS], and [PIPES]. EPANET writes such a file with "
                        "File > Export > Network."});
    } else if (network_.nodes.back().kind == Node::Kind::kJunction) {
      document_.report({document_.start(), "the network has no tank or reservoir to give it a head"});
    } else if (network_.links.empty()) {
      document_.report({document_.start(), "the network has no pipes, pumps or valves"});
    }
  }

  Document document_;
  Network network_;
  Ids nodes_{"node"};
  Ids links_{"link"};
  std::map<std::string, Curve, std::less<>> curves_;
  std::set<std::size_t> with_listed_demands_;  ///< Junctions whose demand in [JUNCTIONS] has been replaced.
};

}  // namespace

void Ids::define(const Line& line) {
  const std::string_view id = line.required(0, "an ID");
  if (!places_.emplace(id, places_.size()).second) {
    throw Mistake(line.at(0), fmt::format("there is another {} '{}'", noun_, id), "Give each an ID of its own.");
  }
}

std::size_t Ids::find(const Line& line, std::size_t index) const {
  const auto found = places_.find(line.word(index));
  if (found != places_.end()) return found->second;
  if (index >= line.size()) throw line.unexpected(index, fmt::format("the ID of a {}", noun_));
  throw Mistake(line.at(index), fmt::format("there is no {} '{}'", noun_, line.word(index)));
}

double setting_unit(const Link& link, const Units& units) {
  if (link.holds_pressure() || link.kind == Link::Kind::kPbv) return units.pressure;
  return link.kind == Link::Kind::kFcv ? units.flow : 1;
}

Result<Network> read_network(const SourceFile& file) { return Reader(file).read(); }

}  // namespace isqs::epanet

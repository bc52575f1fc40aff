#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What an EPANET file says about hydraulics, checked and in SI. Pressures are heads of the network's own liquid.
namespace isqs::epanet {

constexpr double kFoot = 0.3048;
constexpr double kInch = 0.0254;
constexpr double kGallon = 3.785411784e-3;
constexpr double kHorsepower = 745.7;
constexpr double kHour = 3600;
constexpr double kDay = 86400;

/// A unit of the language, with its size in SI.
struct ShownUnit {
  std::string_view symbol;
  double size = 1;
};

/// The size in SI of each kind of number in the file.
struct Units {
  bool metric = false;
  double flow = kGallon / 60;
  double pressure = 1;
  double emitter_pressure = 1;                ///< That at which an emitter's coefficient is its flow.
  ShownUnit shown_flow{"gpm", kGallon / 60};  ///< The file's flow unit, or the nearest that the language has.

  ShownUnit length() const { return metric ? ShownUnit{"m", 1} : ShownUnit{"ft", kFoot}; }
  ShownUnit diameter() const { return metric ? ShownUnit{"mm", 1e-3} : ShownUnit{"inch", kInch}; }
  ShownUnit volume() const { return metric ? ShownUnit{"m^3", 1} : ShownUnit{"ft^3", kFoot * kFoot * kFoot}; }
  ShownUnit power() const { return metric ? ShownUnit{"kW", 1e3} : ShownUnit{"hp", kHorsepower}; }
};

enum class Friction : std::uint8_t { kHazenWilliams, kDarcyWeisbach, kManning };

struct Options {
  Units units;
  Friction friction = Friction::kHazenWilliams;
  std::optional<double> viscosity;  ///< Where it is not that of water.
  std::string default_pattern = "1";
  double demand_multiplier = 1;
  double emitter_exponent = 0.5;
  bool backflow = false;  ///< Through emitters.
  bool pressure_driven = false;
  double minimum_pressure = 0;
  double required_pressure = 0;
  double pressure_exponent = 0.5;
  double duration = 0;
  double pattern_step = kHour;
  double pattern_start = 0;
  double start_clock = 0;
};

struct Curve {
  std::vector<double> x;
  std::vector<double> y;
};

struct Demand {
  double base = 0;
  std::string pattern;  ///< Empty for a constant one.
};

struct Node {
  enum class Kind : std::uint8_t { kJunction, kReservoir, kTank };

  Kind kind = Kind::kJunction;
  std::string id;
  double elevation = 0;
  std::optional<std::array<double, 2>> coordinates;

  std::vector<Demand> demands;
  double emitter = 0;    ///< Its flow at `Units::emitter_pressure`.
  double leak_area = 0;  ///< Its share of the cracks in the pipes that meet here.
  double leak_expansion = 0;

  std::string head_pattern;  ///< Of a reservoir.

  double level = 0;  ///< At the start. A reservoir's head is its elevation plus this.
  double min_level = 0;
  double max_level = 0;
  double diameter = 0;
  Curve volumes;  ///< Against level; empty for a cylinder.
  bool overflows = false;

  bool has_emitter() const { return kind == Kind::kJunction && emitter > 0; }
  bool has_cracks() const { return leak_area > 0 || leak_expansion > 0; }
};

/// What a link is set to, or a change to that, which leaves alone whatever is empty.
struct LinkState {
  std::optional<bool> closed;
  std::optional<bool> regulating;  ///< Of a valve with a setting.
  std::optional<double> setting;   ///< A pump's speed, or a valve's pressure, flow, loss or position.

  void apply(const LinkState& change) {
    if (change.closed) closed = change.closed;
    if (change.regulating) regulating = change.regulating;
    if (change.setting) setting = change.setting;
  }
  bool operator==(const LinkState&) const = default;
};

struct Link {
  enum class Kind : std::uint8_t { kPipe, kPump, kPrv, kPsv, kPbv, kFcv, kTcv, kGpv, kPcv };

  Kind kind = Kind::kPipe;
  std::string id;
  std::size_t from = 0;  ///< Its place in `Network::nodes`.
  std::size_t to = 0;
  LinkState state{.closed = false};

  double length = 0;
  double diameter = 0;
  double roughness = 0;
  double minor_loss = 0;
  bool check_valve = false;

  Curve curve;  ///< A pump's head or a GPV's loss against flow, or a PCV's capacity against position.
  double power = 0;
  std::string speed_pattern;
  std::vector<std::array<double, 2>> vertices;  ///< Its bends on the map.

  bool holds_pressure() const { return kind == Kind::kPrv || kind == Kind::kPsv; }
  bool has_setting() const { return kind != Kind::kPipe && kind != Kind::kGpv; }
};

enum class Relation : std::uint8_t { kEqual, kUnequal, kBelow, kAtMost, kAbove, kAtLeast };

/// One comparison in a control or a rule.
struct Premise {
  enum class Quantity : std::uint8_t {
    kHead,
    kLevel,  ///< The head over the node's elevation, which is also its pressure.
    kDemand,
    kFillTime,
    kDrainTime,
    kFlow,
    kSetting,
    kOpen,  ///< This and the next two are statuses, with no value.
    kClosed,
    kActive,
    kTime,
    kClockTime,
    kSystemDemand,
  };

  Quantity quantity = Quantity::kTime;
  std::size_t subject = 0;  ///< The place of the node or link.
  Relation relation = Relation::kEqual;
  double value = 0;
  double slack = 0;  ///< How far from the value an equality still holds.
};

struct Order {
  std::size_t link = 0;
  LinkState change;
  bool switches = false;  ///< It is a rule's OPEN or CLOSED, which leaves alone a link that is so, for whatever reason.
};

struct Control {
  std::string text;  ///< As written.
  Premise premise;
  Order order;
};

struct Rule {
  std::string id;
  std::vector<std::vector<Premise>> clauses;  ///< It holds when some premise of every clause does.
  std::vector<Order> then;
  std::vector<Order> otherwise;
  double priority = 0;
};

struct Network {
  std::vector<std::string> title;
  Options options;
  std::map<std::string, std::vector<double>, std::less<>> patterns;
  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<Control> controls;
  std::vector<Rule> rules;
};

}  // namespace isqs::epanet

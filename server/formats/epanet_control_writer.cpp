#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "formats/epanet_writer.hpp"

namespace isqs::epanet {
namespace {

using Quantity = Premise::Quantity;

/// Rules are not tested at time 0, but this soon after.
constexpr std::string_view kFirstRuleTest = "1 s";

bool is_timed(const Premise& premise) {
  return premise.quantity == Quantity::kTime || premise.quantity == Quantity::kClockTime;
}

/// The first time at which the clock shows a timed premise's value.
double first_time(const Premise& premise, const Options& options) {
  if (premise.quantity == Quantity::kTime) return premise.value;
  return std::fmod(premise.value - options.start_clock + kDay, kDay);
}

bool is_on_junction(const Premise& premise, const Network& network) {
  return !is_timed(premise) && network.nodes[premise.subject].kind == Node::Kind::kJunction;
}

/// A junction's pressure is not known until the network is solved, so a control on one does not count.
bool holds_at_start(const Premise& premise, const Network& network) {
  if (is_timed(premise)) return first_time(premise, network.options) == 0;
  const Node& node = network.nodes[premise.subject];
  if (node.kind != Node::Kind::kTank) return false;
  return premise.relation == Relation::kAtMost ? node.level <= premise.value : node.level >= premise.value;
}

std::string_view symbol(Relation relation) {
  if (relation == Relation::kEqual) return "==";
  if (relation == Relation::kUnequal) return "!=";
  if (relation == Relation::kBelow) return "<";
  if (relation == Relation::kAbove) return ">";
  return relation == Relation::kAtMost ? "<=" : ">=";
}

std::string joined(const std::vector<std::string>& terms, std::string_view separator) {
  return fmt::format("{}", fmt::join(terms, separator));
}

std::string any_of(const std::vector<std::string>& terms) {
  return terms.size() == 1 ? terms.front() : "(" + joined(terms, " or ") + ")";
}

/// An order that stands for as long as its condition holds.
struct StandingOrder {
  std::string origin;     ///< For a comment.
  std::string condition;  ///< Empty if it always stands.
  Order order;
  bool from_rule = false;
  bool on_junction = false;
  bool follows_pattern = false;  ///< The speed to set is the present factor of the pump's pattern.
};

class ControlWriter {
 public:
  explicit ControlWriter(const Network& network) : network_(network), units_(network.options.units) {}

  std::string write() {
    // Strongest first: controls on a junction and then the others, the later of two first; then the rules by priority
    // and place; then patterns of speeds.
    for (const bool on_junction : {false, true}) {
      for (const Control& control : network_.controls) {
        if (is_on_junction(control.premise, network_) == on_junction) add_control(control);
      }
    }
    std::ranges::reverse(standing_);
    std::multimap<double, std::size_t, std::greater<>> ranked;
    for (const Rule& rule : network_.rules) ranked.emplace(rule.priority, ranked.size());
    for (const auto& [priority, place] : ranked) add_rule(place);
    for (std::size_t link = 0; link < network_.links.size(); ++link) add_speed_pattern(link);

    for (std::size_t rank = 0; rank < standing_.size(); ++rank) write_standing_order(rank);
    return joined(blocks_, "\n");
  }

 private:
  bool has_pattern(const Order& order) const { return !network_.links[order.link].speed_pattern.empty(); }

  void add_control(const Control& control) {
    if (!is_timed(control.premise) || has_pattern(control.order)) {
      standing_.push_back({.origin = control.text,
                           .condition = condition(control.premise),
                           .order = control.order,
                           .on_junction = is_on_junction(control.premise, network_)});
      return;
    }
    const StandingOrder order{.order = control.order};
    blocks_.push_back(fmt::format("  // {}\n", control.text));
    const std::string ringing = new_alarm(control.premise) + " is Ringing";
    blocks_.back() += fmt::format("  when {} {{ if present({}) {{ {} }} }}\n", ringing,
                                  name_of(network_.links[control.order.link]), assignments(order));
  }

  void add_rule(std::size_t place) {
    const Rule& rule = network_.rules[place];
    const std::string origin = "RULE " + rule.id;
    blocks_.push_back(fmt::format("  // {}\n", origin));
    std::vector<std::string> clauses;
    for (const std::vector<Premise>& clause : rule.clauses) {
      std::vector<std::string> premises;
      premises.reserve(clause.size());
      for (const Premise& premise : clause) premises.push_back(condition(premise));
      clauses.push_back(any_of(premises));
    }
    const std::string holds = fmt::format("rule_holds[{}]", place + 1);
    blocks_.back() += fmt::format("  let {} = {}\n", holds, joined(clauses, " and\n    "));
    for (const Order& order : rule.then) add_rule_order({origin, holds, order, true});
    for (const Order& order : rule.otherwise) add_rule_order({origin + ", ELSE", "not " + holds, order, true});
  }

  void add_rule_order(StandingOrder standing) {
    if (has_pattern(standing.order)) {
      blocks_.back() += fmt::format("  // As in EPANET, the pattern of {} overrules this rule.\n",
                                    name_of(network_.links[standing.order.link]));
    } else {
      standing_.push_back(std::move(standing));
    }
  }

  /// A pump that takes no other orders simply follows its pattern.
  void add_speed_pattern(std::size_t link) {
    const std::string& pattern = network_.links[link].speed_pattern;
    if (pattern.empty() || !is_controlled(network_, link)) return;
    standing_.push_back({.origin = "PATTERN " + pattern,
                         .order = {.link = link, .change = {.closed = false}},
                         .follows_pattern = true});
  }

  void write_standing_order(std::size_t rank) {
    const StandingOrder& standing = standing_[rank];
    if (standing.order.change == LinkState{}) {
      blocks_.push_back(fmt::format("  // {}: as in EPANET, ACTIVE changes nothing.\n", standing.origin));
      return;
    }
    std::vector<std::string> terms{fmt::format("present({})", name_of(network_.links[standing.order.link])),
                                   would_change(standing)};
    if (!standing.condition.empty()) terms.push_back(standing.condition);
    for (std::size_t stronger = 0; stronger < rank; ++stronger) {
      const StandingOrder& other = standing_[stronger];
      if (other.order.link == standing.order.link && other.order.change != standing.order.change) {
        terms.push_back(fmt::format("not ({})", other.condition));
      }
    }
    std::string options = standing.from_rule ? fmt::format("delay = {}, ", kFirstRuleTest) : "";
    if (standing.from_rule || standing.on_junction) options += "patient = true, ";
    blocks_.push_back(
        fmt::format("  // {0}\n  control[{1}]: Control({2}due = {3})\n  when control[{1}] is Acting {{ {4} }}\n",
                    standing.origin, rank + 1, options, joined(terms, " and\n    "), assignments(standing)));
  }

  /// The inputs that an order sets besides `closed`, with their values.
  std::vector<std::pair<std::string, std::string>> settings(const StandingOrder& standing) const {
    const Link& link = network_.links[standing.order.link];
    const LinkState& change = standing.order.change;
    const std::string setting = setting_of(link);
    std::vector<std::pair<std::string, std::string>> inputs;
    if (standing.follows_pattern) inputs.emplace_back(setting, factor_of(link.speed_pattern));
    if (change.setting) inputs.emplace_back(setting, literal(*change.setting, shown_setting(link, units_)));
    if (change.regulating) inputs.emplace_back(name_of(link) + ".regulating", fmt::to_string(*change.regulating));
    return inputs;
  }

  std::string assignments(const StandingOrder& standing) const {
    std::string text =
        fmt::format("{}.closed := {}", name_of(network_.links[standing.order.link]), *standing.order.change.closed);
    for (const auto& [input, value] : settings(standing)) text += fmt::format("; {} := {}", input, value);
    return text;
  }

  std::string would_change(const StandingOrder& standing) const {
    const LinkState& change = standing.order.change;
    const Link& link = network_.links[standing.order.link];
    std::vector<std::string> differences{fmt::format("{}{}.closed", *change.closed ? "not " : "", name_of(link))};
    if (standing.order.switches) return would_switch(standing.order);
    for (const auto& [input, value] : settings(standing)) differences.push_back(fmt::format("{} != {}", input, value));
    return any_of(differences);
  }

  /// A link that has shut by itself counts as closed. Opening it gives a pump its rated speed, and fixes a valve open.
  std::string would_switch(const Order& order) const {
    const Link& link = network_.links[order.link];
    const std::string name = name_of(link);
    const std::vector<std::string> held = held_shut(order.link);
    if (order.change.closed == true) {
      return fmt::format("not {}.closed{}", name, held.empty() ? "" : " and not (" + joined(held, " or ") + ")");
    }
    if (held.empty() || !link.has_setting()) return name + ".closed";
    return fmt::format("({0}.closed or {1} and {0}.{2})", name, any_of(held),
                       link.kind == Link::Kind::kPump ? "speed != 1" : "regulating");
  }

  /// The conditions under which the heads, or a tank that is full or empty, keep a link shut.
  std::vector<std::string> held_shut(std::size_t place) const {
    const Link& link = network_.links[place];
    std::vector<std::string> reasons;
    if (link.kind == Link::Kind::kPump) reasons.push_back(name_of(link) + " is Stalled");
    if (link.holds_pressure() || link.check_valve) reasons.push_back(name_of(link) + " is Checked");
    for (const std::size_t end : {link.from, link.to}) {
      if (network_.nodes[end].kind != Node::Kind::kTank) continue;
      const auto tap = std::ranges::count_if(std::span(network_.links).first(place + 1),
                                             [&](const Link& other) { return other.from == end || other.to == end; });
      reasons.push_back(fmt::format("{}.valve[{}].holding", name_of(network_.nodes[end]), tap));
    }
    return reasons;
  }

  static std::string setting_of(const Link& link) {
    return name_of(link) + (link.kind == Link::Kind::kPump ? ".speed" : ".setting");
  }

  /// Declares an alarm in the block being written, and gives its name.
  std::string new_alarm(const Premise& premise) {
    std::string name = fmt::format("alarm[{}]", ++alarms_);
    if (blocks_.empty()) blocks_.emplace_back();
    blocks_.back() += fmt::format("  {}: Alarm(at = {}{})\n", name, time_literal(first_time(premise, network_.options)),
                                  premise.quantity == Quantity::kClockTime ? ", daily = true" : "");
    return name;
  }

  std::string condition(const Premise& premise) {
    switch (premise.quantity) {
      case Quantity::kTime:
      case Quantity::kClockTime:
        return time_condition(premise);
      case Quantity::kSystemDemand:
        return comparison("sum(max(junction.wanted, 0) for junction in Junction)", premise, units_.shown_flow);
      case Quantity::kFlow:
      case Quantity::kSetting:
      case Quantity::kOpen:
      case Quantity::kClosed:
      case Quantity::kActive:
        return link_condition(premise);
      default:
        return node_condition(premise, network_.nodes[premise.subject]);
    }
  }

  std::string time_condition(const Premise& premise) {
    if (premise.relation == Relation::kEqual) return new_alarm(premise) + " is Ringing";
    if (premise.relation == Relation::kUnequal) return new_alarm(premise) + " is not Ringing";
    const std::string clock = premise.quantity == Quantity::kTime
                                  ? "time"
                                  : fmt::format("mod(time + {}, 24 h)", time_literal(network_.options.start_clock));
    return fmt::format("{} {} {}", clock, symbol(premise.relation), time_literal(premise.value));
  }

  std::string node_condition(Premise premise, const Node& node) const {
    const std::string name = name_of(node);
    const bool junction = node.kind == Node::Kind::kJunction;
    if (premise.quantity == Quantity::kDemand) {
      std::string drawn = name + (junction ? ".delivered" : ".inflow");
      if (node.has_emitter()) drawn += fmt::format(" + {}.flow", emitter_name(node));
      if (node.has_cracks()) drawn += fmt::format(" + {}.flow", cracks_name(node));
      return comparison(drawn, premise, units_.shown_flow);
    }
    if (premise.quantity == Quantity::kFillTime || premise.quantity == Quantity::kDrainTime) {
      const bool fills = premise.quantity == Quantity::kFillTime;
      return fmt::format("({1}{0}.inflow > flow_band and {0}.{2} {3} {1}{0}.inflow * {4})", name, fills ? "" : "-",
                         fills ? "room" : "reserve", symbol(premise.relation), time_literal(premise.value));
    }
    if (premise.quantity == Quantity::kLevel && node.kind != Node::Kind::kReservoir) {
      return comparison(name + (junction ? ".pressure" : ".level"), premise, units_.length());
    }
    if (premise.quantity == Quantity::kLevel) premise.value += node.elevation;
    return comparison(name + ".head", premise, units_.length());
  }

  std::string link_condition(const Premise& premise) const {
    const Link& link = network_.links[premise.subject];
    const std::string name = name_of(link);
    if (premise.quantity == Quantity::kFlow) {
      return comparison(fmt::format("abs({}.flow)", name), premise, units_.shown_flow);
    }
    if (premise.quantity != Quantity::kSetting) {
      return fmt::format("{}({})", premise.relation == Relation::kUnequal ? "not " : "",
                         status(premise.quantity, premise.subject));
    }
    // A closed pump has no speed, and a valve that is fixed open or closed has no setting to compare.
    if (link.kind == Link::Kind::kPump) {
      return comparison(fmt::format("(if {0}.closed then 0 else {0}.speed)", name), premise, {});
    }
    return fmt::format("({0}.regulating and not {0}.closed and {1})", name,
                       comparison(setting_of(link), premise, shown_setting(link, units_)));
  }

  std::string status(Quantity status, std::size_t place) const {
    const Link& link = network_.links[place];
    const std::string name = name_of(link);
    std::vector<std::string> reasons = held_shut(place);
    reasons.push_back(name + (link.kind == Link::Kind::kPump ? " is Off" : " is Closed"));
    std::string shut = joined(reasons, " or ");
    if (status == Quantity::kClosed) return shut;

    const bool opens = status == Quantity::kOpen;
    if (link.kind == Link::Kind::kPipe || link.kind == Link::Kind::kPump || link.kind == Link::Kind::kGpv) {
      return opens ? fmt::format("not ({})", shut) : "false";
    }
    const bool regulator = link.holds_pressure() || link.kind == Link::Kind::kFcv;
    return fmt::format("not ({}) and {}({}{})", shut, opens ? "not " : "", name,
                       regulator ? " is Active" : ".regulating");
  }

  static std::string comparison(const std::string& quantity, const Premise& premise, ShownUnit unit) {
    const std::string value = literal(premise.value, unit);
    if (premise.relation != Relation::kEqual && premise.relation != Relation::kUnequal) {
      return fmt::format("{} {} {}", quantity, symbol(premise.relation), value);
    }
    return fmt::format("abs({} - {}) {} {}", quantity, value, premise.relation == Relation::kEqual ? "<=" : ">",
                       literal(premise.slack, unit));
  }

  const Network& network_;
  const Units& units_;
  std::vector<StandingOrder> standing_;
  std::vector<std::string> blocks_;
  int alarms_ = 0;
};

}  // namespace

bool is_controlled(const Network& network, std::size_t link) {
  return std::ranges::any_of(network.controls, [&](const Control& control) { return control.order.link == link; });
}

LinkState initial_state(const Network& network, std::size_t link) {
  LinkState state = network.links[link].state;
  for (const Control& control : network.controls) {
    if (control.order.link == link && holds_at_start(control.premise, network)) state.apply(control.order.change);
  }
  return state;
}

std::string write_controls(const Network& network) { return ControlWriter(network).write(); }

}  // namespace isqs::epanet

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/epanet_reader.hpp"

namespace isqs::epanet {
namespace {

using Quantity = Premise::Quantity;

/// How far EPANET moves the threshold of a rule, in the file's units.
constexpr double kRuleSlack = 1e-3;

Relation read_relation(const Line& line, std::size_t index) {
  static constexpr std::array<std::pair<std::string_view, Relation>, 10> kRelations{{
      {"<>", Relation::kUnequal},
      {"<=", Relation::kAtMost},
      {">=", Relation::kAtLeast},
      {"=", Relation::kEqual},
      {"<", Relation::kBelow},
      {">", Relation::kAbove},
      {"IS", Relation::kEqual},
      {"NOT", Relation::kUnequal},
      {"BELOW", Relation::kBelow},
      {"ABOVE", Relation::kAbove},
  }};
  for (const auto& [keyword, relation] : kRelations) {
    if (line.is(index, keyword)) return relation;
  }
  throw line.unexpected(index, "a comparison", "Use =, <>, <, >, <=, >=, IS, NOT, BELOW or ABOVE.");
}

/// Odd as it is, EPANET's slack widens `<` and `>`, and narrows `<=` and `>=`.
void set_threshold(Premise& premise, double value, double unit) {
  if (premise.relation == Relation::kBelow || premise.relation == Relation::kAtLeast) value += kRuleSlack;
  if (premise.relation == Relation::kAbove || premise.relation == Relation::kAtMost) value -= kRuleSlack;
  premise.value = value * unit;
  premise.slack = kRuleSlack * unit;
}

class OperationReader {
 public:
  OperationReader(Document& document, const Ids& nodes, const Ids& links, Network& network)
      : document_(document), nodes_(nodes), links_(links), network_(network), units_(network.options.units) {}

  void read() {
    document_.each("STATUS", [&](const Line& line) { read_status(line); });
    document_.each("CONTROLS", [&](const Line& line) { read_control(line); });
    document_.each("RULES", [&](const Line& line) { read_rule_line(line); });
    end_rule();
  }

 private:
  /// The part of a rule that its last line belonged to.
  enum class Stage : std::uint8_t { kNoRule, kNamed, kIf, kThen, kElse, kPriority };

  /// What OPEN, CLOSED, ACTIVE or a number does to a link.
  LinkState change(const Line& line, std::size_t index, const Link& link) const {
    const bool pump = link.kind == Link::Kind::kPump;
    const bool valve = link.has_setting() && !pump;
    if (line.is(index, "CLOSED")) return {.closed = true};
    if (line.is(index, "ACTIVE") && valve) return {.closed = false, .regulating = true};
    if (line.is_any(index, {"OPEN", "ACTIVE"})) {
      if (pump) return {.closed = false, .setting = 1};
      return valve ? LinkState{.closed = false, .regulating = false} : LinkState{.closed = false};
    }
    if (link.kind == Link::Kind::kGpv || !line.is_number(index)) {
      throw line.unexpected(index, link.has_setting() ? "OPEN, CLOSED or a setting" : "OPEN or CLOSED");
    }
    const double setting = line.not_negative(index, "the setting") * setting_unit(link, units_);
    if (valve) return {.closed = false, .regulating = true, .setting = setting};
    if (pump && setting > 0) return {.closed = false, .setting = setting};
    return {.closed = setting == 0};
  }

  void read_status(const Line& line) {
    if (line.size() > 2) {
      throw Mistake(line.at(1), "a status for a range of links is not supported", "Give each link a line of its own.");
    }
    Link& link = network_.links[links_.find(line, 0)];
    link.state.apply(change(line, 1, link));
  }

  void read_control(const Line& line) {
    Control control{.text = line.text()};
    control.order.link = links_.find(line, 1);
    control.order.change = change(line, 2, network_.links[control.order.link]);
    if (line.is(4, "TIME")) {
      control.premise = {.quantity = Quantity::kTime, .value = line.time(5, "the time")};
    } else if (line.is(4, "CLOCKTIME")) {
      control.premise = {.quantity = Quantity::kClockTime, .value = std::fmod(line.time(5, "the time of day"), kDay)};
    } else if (line.is(3, "IF")) {
      control.premise = level_premise(line);
    } else {
      throw line.unexpected(line.is(3, "AT") ? 4 : 3, "IF NODE, AT TIME or AT CLOCKTIME");
    }
    if (!line.is(line.size() - 1, "DISABLED")) network_.controls.push_back(std::move(control));
  }

  Premise level_premise(const Line& line) const {
    const std::size_t node = nodes_.find(line, 5);
    if (!line.is_any(6, {"ABOVE", "BELOW"})) throw line.unexpected(6, "ABOVE or BELOW");
    const double unit = network_.nodes[node].kind == Node::Kind::kJunction ? units_.pressure : units_.length().size;
    return {.quantity = Quantity::kLevel,
            .subject = node,
            .relation = line.is(6, "ABOVE") ? Relation::kAtLeast : Relation::kAtMost,
            .value = line.number(7, "the level or pressure") * unit};
  }

  void read_rule_line(const Line& line) {
    if (line.is(0, "RULE")) {
      end_rule();
      stage_ = Stage::kNamed;
      rule_location_ = line.at(0);
      rule_.id = line.required(1, "the name of the rule");
      return;
    }
    advance_stage(line);
    if (stage_ == Stage::kIf) {
      if (!line.is(0, "OR")) rule_.clauses.emplace_back();
      rule_.clauses.back().push_back(premise(line));
    } else if (stage_ != Stage::kPriority) {
      (stage_ == Stage::kThen ? rule_.then : rule_.otherwise).push_back(order(line));
    } else if (line.is(0, "DISABLED")) {
      disabled_ = true;
    } else {
      rule_.priority = line.number(1, "the priority");
    }
  }

  void advance_stage(const Line& line) {
    const bool acting = stage_ == Stage::kThen || stage_ == Stage::kElse;
    if (line.is(0, "IF") && stage_ == Stage::kNamed) {
      stage_ = Stage::kIf;
    } else if (line.is(0, "THEN") && stage_ == Stage::kIf) {
      stage_ = Stage::kThen;
    } else if (line.is(0, "ELSE") && stage_ == Stage::kThen) {
      stage_ = Stage::kElse;
    } else if (line.is_any(0, {"PRIO", "DISABLED"}) && stage_ >= Stage::kThen) {
      stage_ = Stage::kPriority;
    } else if (!(line.is_any(0, {"AND", "OR"}) && stage_ == Stage::kIf) && !(line.is(0, "AND") && acting)) {
      throw Mistake(line.at(0), fmt::format("'{}' cannot stand here in a rule", line.word(0)),
                    "A rule is RULE, IF with any AND and OR, THEN with any AND, and perhaps ELSE and PRIORITY.");
    }
  }

  void end_rule() {
    if (stage_ == Stage::kNoRule) return;
    if (stage_ < Stage::kThen) document_.report({rule_location_, "this rule has no THEN"});
    if (!std::exchange(disabled_, false)) network_.rules.push_back(rule_);
    rule_ = {};
  }

  /// `THEN PUMP 9 STATUS IS OPEN`
  Order order(const Line& line) const {
    const std::size_t link = links_.find(line, 2);
    if (!line.is_any(3, {"STAT", "SETT"})) throw line.unexpected(3, "STATUS or SETTING");
    // EPANET does nothing for ACTIVE, but the order still overrules weaker ones.
    if (line.is(5, "ACTIVE")) return {.link = link};
    return {.link = link, .change = change(line, 5, network_.links[link]), .switches = !line.is_number(5)};
  }

  /// `IF TANK 1 LEVEL ABOVE 19`
  Premise premise(const Line& line) const {
    if (line.is(1, "SYST")) return system_premise(line);
    if (line.is_any(1, {"NODE", "JUNC", "RESE", "TANK"})) return node_premise(line);
    if (line.is_any(1, {"LINK", "PIPE", "PUMP", "VALV"})) return link_premise(line);
    throw line.unexpected(1, "a kind of node or link, or SYSTEM");
  }

  Premise system_premise(const Line& line) const {
    if (!line.is_any(2, {"DEMA", "TIME", "CLOCKTIME"})) throw line.unexpected(2, "DEMAND, TIME or CLOCKTIME");
    Premise read{.quantity = Quantity::kSystemDemand, .relation = read_relation(line, 3)};
    if (line.is(2, "DEMA")) {
      set_threshold(read, line.number(4, "the demand"), units_.flow);
    } else {
      read.quantity = line.is(2, "TIME") ? Quantity::kTime : Quantity::kClockTime;
      read.value = line.time(4, "the time");
    }
    return read;
  }

  Premise node_premise(const Line& line) const {
    Premise read{.subject = nodes_.find(line, 2)};
    double unit = units_.length().size;
    if (line.is_any(3, {"HEAD", "GRADE"})) {
      read.quantity = Quantity::kHead;
    } else if (line.is_any(3, {"LEVEL", "PRES"})) {
      read.quantity = Quantity::kLevel;
      if (line.is(3, "PRES")) unit = units_.pressure;
    } else if (line.is(3, "DEMA")) {
      read.quantity = Quantity::kDemand;
      unit = units_.flow;
    } else if (line.is_any(3, {"FILL", "DRAI"})) {
      if (network_.nodes[read.subject].kind != Node::Kind::kTank) {
        throw Mistake(line.at(3), "only a tank has a time to fill or drain");
      }
      read.quantity = line.is(3, "FILL") ? Quantity::kFillTime : Quantity::kDrainTime;
      read.relation = read_relation(line, 4);
      read.value = line.number(5, "the hours") * kHour;
      return read;
    } else {
      throw line.unexpected(3, "DEMAND, HEAD, LEVEL, PRESSURE, FILLTIME or DRAINTIME");
    }
    read.relation = read_relation(line, 4);
    set_threshold(read, line.number(5, "the value"), unit);
    return read;
  }

  Premise link_premise(const Line& line) const {
    Premise read{.subject = links_.find(line, 2)};
    const Link& link = network_.links[read.subject];
    if (line.is(3, "POWE")) throw Mistake(line.at(3), "rules on a pump's power are not supported", "Test its FLOW.");
    if (!line.is_any(3, {"FLOW", "STAT", "SETT"})) throw line.unexpected(3, "FLOW, STATUS or SETTING");
    read.relation = read_relation(line, 4);
    if (line.is(3, "FLOW")) {
      read.quantity = Quantity::kFlow;
      set_threshold(read, line.number(5, "the flow"), units_.flow);
    } else if (line.is(3, "SETT")) {
      if (!link.has_setting()) throw Mistake(line.at(3), fmt::format("link '{}' has no setting", link.id));
      read.quantity = Quantity::kSetting;
      set_threshold(read, line.number(5, "the setting"), setting_unit(link, units_));
    } else {
      if (read.relation != Relation::kEqual && read.relation != Relation::kUnequal) {
        throw line.unexpected(4, "IS or NOT");
      }
      read.quantity = status(line, 5);
    }
    return read;
  }

  static Quantity status(const Line& line, std::size_t index) {
    if (line.is(index, "OPEN")) return Quantity::kOpen;
    if (line.is(index, "CLOSED")) return Quantity::kClosed;
    if (line.is(index, "ACTIVE")) return Quantity::kActive;
    throw line.unexpected(index, "OPEN, CLOSED or ACTIVE");
  }

  Document& document_;
  const Ids& nodes_;
  const Ids& links_;
  Network& network_;
  const Units& units_;
  Rule rule_;
  Location rule_location_;
  Stage stage_ = Stage::kNoRule;
  bool disabled_ = false;
};

}  // namespace

void read_operation(Document& document, const Ids& nodes, const Ids& links, Network& network) {
  OperationReader(document, nodes, links, network).read();
}

}  // namespace isqs::epanet

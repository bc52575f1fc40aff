// Random edits on random networks. ISQS_SEEDS="FIRST COUNT" runs other seeds than the usual ones.

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdlib>
#include <map>
#include <random>
#include <sstream>

#include "bench.hpp"
#include "engine/kits.hpp"

namespace isqs {
namespace {

constexpr int kTurns = 60;
constexpr int kTurnsBetweenRebuilds = 12;
// Shares of the largest size that a quantity has had: a hundred and a thousand times the tolerance of a step.
constexpr double kImbalance = 1e-4;
constexpr double kDisagreement = 1e-3;

struct Piece {
  std::string name;
  std::string type;
  const Supply* supply = nullptr;
};

std::vector<Piece> pieces_of(const Kit& kit) {
  std::vector<Piece> pieces;
  for (const Supply& supply : kit.supplies) {
    for (int n = 1; n <= supply.count; ++n) {
      pieces.push_back({supply.name + std::to_string(n), replaced(supply.type, "#", std::to_string(n)), &supply});
    }
  }
  return pieces;
}

std::vector<Reading> everything(const Simulation& simulation) {
  std::vector<Reading> readings;
  for (const PartInfo& part : simulation.parts()) {
    Reading& structure = readings.emplace_back(Reading{.numbers = {part.present ? 1.0 : 0.0, simulation.time()}});
    for (const std::string& mode : part.modes) structure.text += mode;
    for (const PortInfo& port : part.ports) {
      for (const std::string& other : port.connected_to) structure.text += port.path + other;
    }
    for (const VariableInfo& variable : part.variables) {
      readings.push_back(simulation.read(variable.id, simulation.time()));
    }
  }
  return readings;
}

/// Draws statements, most of which can be carried out.
class Editor {
 public:
  Editor(const Kit& kit, const std::vector<Piece>& pieces, unsigned seed) : kit_(kit), pieces_(pieces), random_(seed) {}

  std::string next(const std::vector<PartInfo>& parts) {
    const Piece& piece = pick(pieces_);
    const PartInfo& part = *std::ranges::find(parts, piece.name, &PartInfo::path);
    const unsigned kind = random_() % 20;
    if (!part.present) return "add " + piece.name;
    if (kind < 4 || part.ports.empty()) return fmt::format("wait {} s", kit_.span);
    if (kind < 9 && !piece.supply->settings.empty()) return piece.name + "." + pick(piece.supply->settings);
    const PortInfo& port = pick(part.ports);
    if (kind == 9) return (random_() % 2 == 0 ? "remove " : "disconnect ") + piece.name;
    if (kind == 10) return "reconnect " + piece.name;
    if (!port.connected_to.empty() && kind < 15) return "disconnect " + port.path;
    std::vector<std::string> mates;
    for (const PartInfo& other : parts) {
      for (const PortInfo& mate : other.ports) {
        if (other.present && mate.connector == port.connector) mates.push_back(mate.path);
      }
    }
    return fmt::format("connect {}, {}", port.path, pick(mates));
  }

 private:
  template <class Item>
  const Item& pick(const std::vector<Item>& items) {
    return items[random_() % items.size()];
  }

  const Kit& kit_;
  const std::vector<Piece>& pieces_;
  std::mt19937 random_;
};

struct Tally {
  int refusals = 0;
  int rebuilds = 0;
};

/// Two copies of a network. Both get the edits that succeed; only `busy_` is forked, watched and refused.
class Trial {
 public:
  Trial(const Kit& kit, const Bench& start, Tally& tally)
      : kit_(kit), pieces_(pieces_of(kit)), busy_(start), quiet_(start), tally_(tally) {}

  static std::string model(const Kit& kit, const std::vector<PartInfo>& like = {}) {
    std::string body;
    for (const Piece& piece : pieces_of(kit)) {
      const auto part = std::ranges::find(like, piece.name, &PartInfo::path);
      body += fmt::format("{}{}: {}\n", part == like.end() || part->present ? "" : "absent ", piece.name, piece.type);
    }
    for (const PartInfo& part : like) {
      for (const PortInfo& port : part.ports) {
        if (port.connected_to.empty() || port.path < std::ranges::min(port.connected_to)) continue;
        body += fmt::format("connect {}, {}\n", port.path, std::ranges::min(port.connected_to));
      }
    }
    return kit.definitions + "\nscenario Network {\n" + body + "}\n";
  }

  void run(unsigned seed) {
    Editor editor(kit_, pieces_, seed);
    check_balances();
    for (int turn = 1; turn <= kTurns; ++turn) {
      const std::string statement = editor.next(busy_.simulation().parts());
      INFO("seed ", seed, ": ", history_, statement);
      if (turn % 5 == 0) busy_.simulation() = Simulation(busy_.simulation());
      if (!edit(statement)) continue;
      check_balances();
      if (turn % kTurnsBetweenRebuilds == 0) check_against_fresh();
      history_ += statement + "; ";
    }
  }

 private:
  bool edit(const std::string& statement) {
    const std::size_t events = busy_.events().size();
    const std::optional<Error> error = busy_.attempt(statement);
    if (error) {
      INFO(error->message);
      REQUIRE((error->reason == Reason::kContradiction || error->reason == Reason::kImpossibleConnection));
      ++tally_.refusals;
      if (statement.starts_with("wait")) {
        busy_ = quiet_;
      } else {
        REQUIRE(busy_.events().size() == events);
      }
    } else {
      quiet_.run(statement);
    }
    busy_.simulation().horizon();
    const std::vector<Reading> seen = everything(busy_.simulation());
    REQUIRE((seen == everything(quiet_.simulation())));
    REQUIRE(std::ranges::all_of(seen, [](const Reading& reading) {
      return std::ranges::all_of(reading.numbers, [](double number) { return std::isfinite(number); });
    }));
    return !error;
  }

  void check_balances() {
    for (const auto& [name, held] : std::array{std::pair("charge", &Supply::charge), std::pair("mass", &Supply::mass),
                                               std::pair("momentum", &Supply::momentum)}) {
      std::string sum = "0";
      std::string size = "0";
      for (const Piece& piece : pieces_) {
        const std::string term = replaced(piece.supply->*held, "@", piece.name);
        if (term.empty()) continue;
        sum += " + (" + term + ")";
        size += " + abs(" + term + ")";
      }
      if (sum == "0") continue;
      const double now = busy_[sum];
      const double at_first = totals_.try_emplace(name, now).first->second;
      sizes_[name] = std::max(sizes_[name], busy_[size]);
      INFO(std::string(name), " was ", at_first, " and is ", now);
      REQUIRE(std::fabs(now - at_first) <= kImbalance * sizes_[name]);
    }
  }

  /// The values that a scenario can start with.
  static SimulationOptions settings_of(const Simulation& simulation) {
    SimulationOptions options;
    for (const PartInfo& part : simulation.parts()) {
      for (const VariableInfo& variable : part.variables) {
        const Member::Kind kind = variable.declaration->kind;
        const bool is_set = (kind == Member::Kind::kInput || kind == Member::Kind::kFault) && !variable.following;
        const std::vector<double> value = simulation.read(variable.id, simulation.time()).numbers;
        if (!part.present || value.empty() || !(is_set || variable.state)) continue;
        const bool is_bool = variable.declaration->type.kind == Type::Kind::kBool;
        options.settings.emplace_back(variable.path,
                                      is_bool ? fmt::format("{}", value[0] != 0) : fmt::format("{}", value[0]));
      }
    }
    return options;
  }

  static bool remember_alike(const std::vector<PartInfo>& edited, const std::vector<PartInfo>& fresh) {
    return std::ranges::equal(edited, fresh, [](const PartInfo& a, const PartInfo& b) {
      return !a.present ||
             (a.modes == b.modes && std::ranges::equal(a.ports, b.ports, {}, &PortInfo::exposed, &PortInfo::exposed));
    });
  }

  void check_against_fresh() {
    Bench edited = quiet_;
    const std::vector<PartInfo> parts = edited.simulation().parts();
    const SimulationOptions options = settings_of(edited.simulation());
    Bench fresh{model(kit_, parts), options};
    fresh.run("wait 0 s");
    if (kit_.has_memory && !remember_alike(parts, fresh.simulation().parts())) return;
    const std::string wait = fmt::format("wait {} s", kit_.span);
    const std::optional<Error> stop = edited.attempt(wait);
    const std::optional<Error> fresh_stop = fresh.attempt(wait);
    INFO("edited: ", stop ? stop->message : "", "; fresh: ", fresh_stop ? fresh_stop->message : "");
    REQUIRE(stop.has_value() == fresh_stop.has_value());
    if (stop) return;
    ++tally_.rebuilds;
    for (const PartInfo& part : parts) {
      for (const VariableInfo& variable : part.variables) {
        if (!part.present || !variable.state) continue;
        const Piece& piece = *std::ranges::find(pieces_, part.path, &Piece::name);
        const double expected = fresh[variable.path];
        const double got = edited[variable.path];
        INFO(variable.path, " is ", got, ", and in a fresh world ", expected);
        REQUIRE(std::fabs(got - expected) <= kDisagreement * std::max(std::fabs(expected), piece.supply->least));
      }
    }
  }

  const Kit& kit_;
  std::vector<Piece> pieces_;
  Bench busy_;
  Bench quiet_;
  Tally& tally_;
  std::string history_;
  std::map<std::string, double> totals_;
  std::map<std::string, double> sizes_;
};

void try_kit(const Kit& kit, unsigned count) {
  unsigned first = 0;
  if (const char* seeds = std::getenv("ISQS_SEEDS")) std::istringstream(seeds) >> first >> count;
  const Bench start{Trial::model(kit)};
  Tally tally;
  for (unsigned seed = first; seed < first + count; ++seed) Trial(kit, start, tally).run(seed);
  CHECK(tally.rebuilds > 0);
  CHECK(tally.refusals > 0);
}

TEST_CASE("random edits of an ideal circuit") { try_kit(circuit_kit(), 20); }
TEST_CASE("random edits of ideal piping") { try_kit(piping_kit(), 15); }
TEST_CASE("random edits of an ideal drive") { try_kit(drive_kit(), 15); }
TEST_CASE("random edits of coupled ideal domains") { try_kit(coupled_kit(), 10); }
TEST_CASE("random edits of bundled machinery") { try_kit(machinery_kit(), 10); }
TEST_CASE("random edits of bundled waterworks") { try_kit(waterworks_kit(), 5); }

TEST_CASE("rounding in an idle branch does not keep linear rows from being solved") {
  for (const auto& [kit, seed] : {std::pair(coupled_kit(), 124U), std::pair(machinery_kit(), 144U)}) {
    Tally tally;
    Trial(kit, Bench{Trial::model(kit)}, tally).run(seed);
  }
}

}  // namespace
}  // namespace isqs

#include <fmt/core.h>

#include <numbers>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "epanet/town.hpp"

namespace isqs {
namespace {

constexpr double kBore = std::numbers::pi * 0.2 * 0.2 / 4;
constexpr double kGravity = 9.81456;

/// Within a millimetre, or a millilitre a second.
doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-9).scale(1e6); }

/// The flow in L/s for a loss in the pipe of `kOnePipe`.
double driven_by(double loss) { return std::pow(loss / hazen_williams(kLitre), 1 / 1.852); }

/// A valve `V` between `A` and `B`, each 1 km of pipe from a reservoir: `R` at 50 m and `S` at 10 m.
std::string with_valve(const std::string& valve) {
  return "[RESERVOIRS]\nR 50\nS 10\n[JUNCTIONS]\nA 5\nB 2\n[PIPES]\nP R A 1000 200 100\nQ B S 1000 200 100\n"
         "[VALVES]\nV A B 200 " +
         valve + "\n";
}

/// A pump `U` that lifts from `R` at 0 m straight into `S` at 30 m.
std::string with_pump(const std::string& pump) { return "[RESERVOIRS]\nR 0\nS 30\n[PUMPS]\nU R S " + pump + "\n"; }

/// A tank `T` of 100 m^2, with its floor at 20 m and 2 m of water, joined by `P` to a junction `J` with that demand.
std::string with_tank(const std::string& demand, const std::string& columns = "") {
  return "[JUNCTIONS]\nJ 0 " + demand + "\n[TANKS]\nT 20 2 1 3 11.283792 0 " + columns +
         "\n[PIPES]\nP T J 1000 200 100\n";
}

TEST_CASE("every flow unit gives the same network") {
  const double gallon = 3.785411784;
  const double cubic_foot = 28.316846592;
  const std::vector<std::tuple<std::string, double, bool>> units{{"LPS", 1, true},
                                                                 {"LPM", 1 / 60.0, true},
                                                                 {"MLD", 1e6 / 86400, true},
                                                                 {"CMH", 1 / 3.6, true},
                                                                 {"CMD", 1 / 86.4, true},
                                                                 {"CMS", 1000, true},
                                                                 {"CFS", cubic_foot, false},
                                                                 {"GPM", gallon / 60, false},
                                                                 {"MGD", gallon / 0.0864, false},
                                                                 {"IMGD", 4.54609 / 0.0864, false},
                                                                 {"AFD", 43560 * cubic_foot / 86400, false}};
  for (const auto& [unit, litres, metric] : units) {
    const double metre = metric ? 1 : 1 / 0.3048;
    Town town{fmt::format("Units {}\n[RESERVOIRS]\nR {}\n[JUNCTIONS]\nJ 0 {}\n[PIPES]\nP R J {} {} 100", unit,
                          50 * metre, 20 / litres, 1000 * metre, metric ? 200 : 200 / 25.4)};
    CHECK(town.flow("P") == near(20));
    CHECK(town.head("J") == near(50 - hazen_williams(0.02)));
  }
}

TEST_CASE("Darcy-Weisbach is Poiseuille's law when laminar, and Swamee and Jain's when turbulent") {
  const auto loss = [](double litres) {
    Town town{fmt::format(
        "Headloss D-W\nViscosity 1e-4\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 0 {}\n[PIPES]\nP R J 100 200 0.5", litres)};
    return 50 - town.head("J");
  };
  const auto darcy = [](double factor, double litres) {
    return factor * 500 * std::pow(litres * kLitre / kBore, 2) / (2 * kGravity);
  };
  const auto at_reynolds = [](double reynolds) { return reynolds * 1e-4 / 0.2 * kBore / kLitre; };
  const auto turbulent = [](double reynolds) {
    return 0.25 / std::pow(std::log10(0.0025 / 3.7 + 5.74 / std::pow(reynolds, 0.9)), 2);
  };
  CHECK(loss(at_reynolds(1000)) == near(darcy(0.064, at_reynolds(1000))));
  CHECK(loss(at_reynolds(8000)) == near(darcy(turbulent(8000), at_reynolds(8000))));
  // Half way along, a cubic is at the mean of its ends plus an eighth of the difference of their slopes.
  const double between = (0.032 + turbulent(4000)) / 2 + (-0.032 - 2000 * (turbulent(4001) - turbulent(4000))) / 8;
  CHECK(loss(at_reynolds(3000)) == near(darcy(between, at_reynolds(3000))));
}

TEST_CASE("Manning's loss and a minor loss add up") {
  Town town{"Headloss C-M\n[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 0 20\n[PIPES]\nP R J 1000 200 0.012 10"};
  const double wall = 10.2366 * 0.012 * 0.012 * 1000 * 0.02 * 0.02 / std::pow(0.2, 5.333);
  CHECK(town.head("J") == near(50 - wall - 10 * std::pow(0.02 / kBore, 2) / (2 * kGravity)));
}

TEST_CASE("demands follow their patterns in steps") {
  Town town{kOnePipe +
            "[DEMANDS]\nJ 4\nJ 1 night\n[PATTERNS]\n1 1 2\nnight 10 20\n1 3\n"
            "[TIMES]\nPattern Timestep 2\nPattern Start 3\n[OPTIONS]\nDemand Multiplier 0.5"};
  for (const auto& [hours, litres] : {std::pair{0.0, 14}, {0.9, 14}, {1.0, 11}, {3.5, 12}, {5.5, 9}, {12.5, 14}}) {
    town.until(hours);
    CHECK(town.flow("P") == near(litres));
  }
}

TEST_CASE("a check valve shuts against a reservoir that rises, and opens again") {
  Town town{"[RESERVOIRS]\nR 50\nS 40 tide\n[PIPES]\nP R S 1000 200 100 CV\n[PATTERNS]\ntide 1 2"};
  for (const auto& [hours, litres] : {std::pair{0.5, driven_by(10)}, {1.5, 0}, {2.5, driven_by(10)}}) {
    town.until(hours);
    CHECK(town.flow("P") == near(litres));
  }
}

TEST_CASE("each kind of pump runs on its curve") {
  const std::vector<std::pair<std::string, double>> pumps{
      {"HEAD c\n[CURVES]\nc 10 30", 10},
      {"HEAD c\n[CURVES]\nc 10 45", 10 * std::sqrt(2)},
      {"HEAD c SPEED 2\n[CURVES]\nc 10 7.5", 20},
      {"HEAD c\n[CURVES]\nc 0 57\nc 10 56\nc 20 49", 30},
      {"HEAD c\n[CURVES]\nc 5 50\nc 10 40\nc 20 20", 15},
      {"HEAD c\n[CURVES]\nc 0 60\nc 10 50", 30},
      {"HEAD c\n[CURVES]\nc 10 20", 0},
      {"HEAD c\n[CURVES]\nc 10 29\nc 20 10", 0},
      {"HEAD c SPEED 0\n[CURVES]\nc 10 30", 0},
      {"POWER 6", 6e6 / (9802.37 * 30)},
  };
  for (const auto& pump : pumps) {
    CAPTURE(pump.first);
    CHECK(Town{with_pump(pump.first)}.flow("U") == near(pump.second));
  }
}

TEST_CASE("a pump follows its pattern, and restarts when it can lift again") {
  Town town{with_pump("HEAD c PATTERN s\n[CURVES]\nc 10 30\n[PATTERNS]\ns 1 0.5 1 0")};
  for (const auto& [hours, litres] : {std::pair{0.5, 10}, {1.5, 0}, {2.5, 10}, {3.5, 0}, {4.5, 10}}) {
    town.until(hours);
    CHECK(town.flow("U") == near(litres));
  }
}

TEST_CASE("a constant-power pump idles against a dead end, and delivers again") {
  Town town{"[RESERVOIRS]\nR 0\nS 30\n[JUNCTIONS]\nJ 0\n[PUMPS]\nU R J POWER 6\n[PIPES]\nP J S 1 1000 100 Closed"};
  CHECK(town.head("J") == near(40));
  CHECK(town["active(DeadHead)"] == 1);
  town.run(R"(link["P"].closed := false)");
  CHECK(town.flow("U") == near(6e6 / (9802.37 * 30)));
  CHECK(town["active(DeadHead)"] == 0);
}

TEST_CASE("a valve's fittings count as in EPANET") {
  const auto fittings = [](double loss) { return loss * 2 * kGravity / std::pow(0.02 / kBore, 2); };
  // A flow control valve stays active for as long as there is any head across it.
  CHECK(Town{with_valve(fmt::format("FCV 20 {}", fittings(100)))}.flow("V") == near(20));
  // A pressure breaker gives way to them in reverse too.
  Town reversed{fmt::format("[RESERVOIRS]\nR 50\n[JUNCTIONS]\nJ 0 20\n[VALVES]\nV J R 200 PBV 2 {}", fittings(5))};
  CHECK(reversed.head("J") == near(45));
}

TEST_CASE("each kind of valve holds its setting, or is fully open") {
  const double open = driven_by(20);
  const std::vector<std::pair<std::string, double>> valves{
      {"PRV 13", driven_by(5)},
      {"PRV 40", open},
      {"PRV 3", 0},
      {"PRV 13\n[STATUS]\nV Open", open},
      {"PRV 13\n[STATUS]\nV 18", driven_by(10)},
      {"PRV 254.846\n[OPTIONS]\nPressure KPA\nSpecific Gravity 2", driven_by(5)},
      {"PSV 41", driven_by(4)},
      {"PSV 10", open},
      {"PSV 60", 0},
      {"FCV 7", 7},
      {"FCV 700", open},
      {"PBV 10", driven_by(15)},
      {fmt::format("TCV {}", (40 - 2 * hazen_williams(0.02)) * 2 * kGravity / std::pow(0.02 / kBore, 2)), 20},
      {fmt::format("GPV c\n[CURVES]\nc 0 0\nc 10 {}", 20 - hazen_williams(0.02)), 20},
  };
  for (const auto& valve : valves) {
    CAPTURE(valve.first);
    CHECK(Town{with_valve(valve.first)}.flow("V") == near(valve.second));
  }
}

TEST_CASE("a reducing valve opens, shuts and regulates again as its supply changes") {
  Town town{with_valve("PRV 13")};
  town.run(R"(ramp node["R"].head to 14 m over 1 h)");
  CHECK(town.flow("V") == near(driven_by(2)));
  town.run(R"(ramp node["R"].head to 5 m over 1 h)");
  CHECK(town.flow("V") == 0);
  town.run(R"(ramp node["R"].head to 50 m over 1 h)");
  CHECK(town.head("B") == near(15));
  town.run(R"(link["P"].closed := true)");
  CHECK(town.head("B") == near(10));
}

TEST_CASE("an emitter, and a demand that depends on pressure, go as its root") {
  const std::string near_source = "[RESERVOIRS]\nR 26\n[JUNCTIONS]\nJ 10 10\n[PIPES]\nP R J 1 1000 100\n";
  CHECK(Town{near_source + "[EMITTERS]\nJ 2"}.flow("P") == near(18));
  Town town{near_source + "[OPTIONS]\nDemand Model PDA\nMinimum Pressure 7\nRequired Pressure 32"};
  CHECK(town.flow("P") == near(6));
  town.run(R"(node["R"].head := 15 m)");
  CHECK(town.flow("P") == near(0));
  town.run(R"(node["R"].head := 50 m)");
  CHECK(town.flow("P") == near(10));
  CHECK_FALSE(town.short_of_water());
}

TEST_CASE("a demand is met at a negative pressure") {
  Town town{"[RESERVOIRS]\nR 0\n[JUNCTIONS]\nJ 10 20\n[PIPES]\nP R J 1000 200 100"};
  CHECK(town.head("J") == near(-hazen_williams(0.02)));
  CHECK_FALSE(town.short_of_water());
}

TEST_CASE("a tank that runs empty gives no more, and is filled again") {
  Town town{with_tank("10 turn") + "[PATTERNS]\nturn 1 1 1 1 -1"};
  town.until(1);
  CHECK(town.head("T") == near(22 - 0.36));
  town.until(3.9);
  CHECK(town.head("T") == near(21));
  CHECK(town.flow("P") == near(0));
  CHECK(town.short_of_water());
  town.until(5);
  CHECK(town.head("T") == near(21.36));
}

TEST_CASE("a full tank shuts out the water, or spills it") {
  Town shut{with_tank("-10 turn") + "[PATTERNS]\nturn 1 1 1 1 -1"};
  shut.until(3.9);
  CHECK(shut.head("T") == near(23));
  CHECK(shut.flow("P") == near(0));
  CHECK(shut["active(InflowBlocked)"] == 1);
  shut.until(5);
  CHECK(shut.head("T") == near(23 - 0.36));

  Town spilling{with_tank("-10", "* YES")};
  spilling.until(4);
  CHECK(spilling.head("T") == near(23));
  CHECK(spilling.flow("P") == near(-10));
  CHECK(spilling["active(Spillage)"] == 1);
}

TEST_CASE("water passes steadily through a tank that stays full, or empty") {
  Town full{with_tank("10") + "[RESERVOIRS]\nR 50\n[PIPES]\nfeed R T 1000 200 100"};
  full.until(2);
  CHECK(full.head("T") == near(23));
  CHECK(full.flow("feed") == near(10));
  CHECK(full.count(EventKind::kMode, "HoldingOut") == 1);

  Town empty{with_tank("30") + "[JUNCTIONS]\nK 0 -4\n[PIPES]\nfeed K T 1000 200 100"};
  empty.until(2);
  CHECK(empty.head("T") == near(21));
  CHECK(empty.flow("P") == near(4));
  CHECK(empty.count(EventKind::kStart, "WaterShortage") == 1);
}

TEST_CASE("a tank that starts empty gives nothing at first, though it is filling") {
  Town town{"[RESERVOIRS]\nR 50\nS 10\n[TANKS]\nT 20 1 1 3 10 0\n[PIPES]\nin R T 1000 200 100\nout T S 1000 200 100"};
  CHECK(town.flow("out") == near(0));
  town.until(0.1);
  CHECK(town.flow("out") == near(driven_by(town.head("T") - 10)));
}

TEST_CASE("a volume curve gives a tank its level") {
  Town town{with_tank("10", "v") + "[CURVES]\nv 0 0\nv 1.5 300\nv 3 330"};
  town.until(1);
  CHECK(town.head("T") == near(20 + (310 - 36) / 200.0));
}

/// The tank, drawn at 0.36 m/h, with a valve `V` that feeds it twice as fast when it is on.
const std::string kFedTank =
    with_tank("10") + "[RESERVOIRS]\nR 90\n[JUNCTIONS]\nA 0\n[PIPES]\nQ R A 1 500 100\n[VALVES]\nV A J 200 FCV 20\n";

TEST_CASE("level controls cycle a tank, and act from the start") {
  Town town{kFedTank + "[CONTROLS]\nLINK V CLOSED IF NODE T ABOVE 2\nLINK V 20 IF NODE T BELOW 1.64"};
  CHECK(town.flow("V") == 0);
  town.until(10.25);
  CHECK(town.head("T") == near(21.91));
  town.run(R"(remove link["V"]; wait 1 h)");
  CHECK(town.head("T") == near(21.55));
  town.run(R"(add link["V"]; reconnect link["V"])");
  CHECK(town.flow("V") == near(20));
}

TEST_CASE("timers act once, clock times daily, and the later control wins") {
  Town town{with_valve("FCV 1") +
            "[TIMES]\nStart ClockTime 10 PM\n[CONTROLS]\nLINK V 2 AT TIME 0\n"
            "LINK V 3 AT CLOCKTIME 1 AM\nLINK V 9 AT TIME 5\nLINK V 4 AT TIME 5:00"};
  for (const auto& [hours, litres] : {std::pair{0.0, 2}, {2.9, 2}, {3.0, 3}, {5.5, 4}, {26.9, 4}, {30, 3}}) {
    town.until(hours);
    CHECK(town.flow("V") == near(litres));
  }
}

TEST_CASE("controls on a pressure that undo each other take turns") {
  Town town{with_valve("FCV 20") + "[CONTROLS]\nLINK V CLOSED IF NODE B ABOVE 10\nLINK V 20 IF NODE B BELOW 9"};
  town.run("wait 95 s");
  CHECK(town.count(EventKind::kMode, "Acting") == 20);
}

TEST_CASE("rules wait until after the start, bind OR tighter than AND, and go by priority") {
  Town town{with_valve("FCV 1") + R"([RULES]
    RULE day
    IF SYSTEM TIME < 1
    OR SYSTEM CLOCKTIME >= 3 AM
    AND SYSTEM TIME > 0:30
    THEN VALVE V SETTING IS 2
    ELSE VALVE V SETTING IS 3
    RULE stop
    IF SYSTEM TIME >= 4
    AND NODE R HEAD ABOVE 40
    AND PIPE P STATUS IS OPEN
    THEN VALVE V STATUS IS CLOSED
    PRIORITY 1
    RULE once
    IF SYSTEM CLOCKTIME = 5 AM
    AND LINK V FLOW < 1
    THEN PIPE P STATUS IS CLOSED)"};
  for (const auto& [hours, litres] : {std::pair{0.0, 1}, {0.25, 3}, {0.75, 2}, {2, 3}, {3.5, 2}, {4.5, 0}}) {
    town.until(hours);
    CHECK(town.flow("V") == near(litres));
  }
  town.until(5.5);
  CHECK(town[R"(link["P"].closed)"] == 1);
  CHECK(town[R"(link["V"].closed)"] == 0);
}

TEST_CASE("a rule that opens a valve which has shut by itself fixes it open") {
  Town town{with_valve("PRV 3") + "[RULES]\nRULE 1\nIF SYSTEM TIME > 1\nTHEN VALVE V STATUS IS OPEN"};
  town.until(2);
  CHECK(town.flow("V") == near(driven_by(20)));
}

TEST_CASE("a link that a full tank has shut counts as closed") {
  Town town{with_tank("-10") +
            "[RESERVOIRS]\nR 0\n[PIPES]\nrelief J R 1 200 100 Closed\n"
            "[RULES]\nRULE 1\nIF PIPE P STATUS IS CLOSED\nTHEN PIPE relief STATUS IS OPEN"};
  town.until(2.7);
  CHECK(town[R"(link["relief"].closed)"] == 1);
  town.until(2.8);
  CHECK(town[R"(link["relief"].closed)"] == 0);
}

TEST_CASE("a control passes over a pressure that does not outlast the settling of a valve") {
  // B is at 30 m while the valve is open, and at 15 m once it regulates.
  Town town{with_valve("PRV 13") + "[CONTROLS]\nLINK Q CLOSED IF NODE B ABOVE 20"};
  town.run(R"(link["V"].closed := true; link["V"].closed := false; wait 1 s)");
  CHECK(town.flow("Q") == near(driven_by(5)));
}

TEST_CASE("a rule can test the time that a tank takes to drain") {
  Town town{kFedTank +
            "[STATUS]\nV Closed\n[RULES]\nRULE 1\nIF TANK T DRAINTIME < 2\nAND SYSTEM DEMAND > 9\n"
            "THEN VALVE V SETTING IS 10"};
  town.until(3);
  CHECK(town.head("T") == near(21.72));
}

TEST_CASE("a district that is cut off gets no water until its main is back") {
  const std::vector<std::pair<std::string, std::string>> ways{
      {R"(link["M"].closed := true)", R"(link["M"].closed := false)"},
      {R"(disconnect link["M"])", R"(reconnect link["M"])"},
      {R"(disconnect link["M"].b)", R"(reconnect link["M"])"},
      {R"(remove link["M"])", R"(add link["M"]; reconnect link["M"])"}};
  for (const auto& way : ways) {
    CAPTURE(way.first);
    Town town{kOnePipe +
              "[JUNCTIONS]\nA 20 1\nB 5 2\nC 12 3\n[PIPES]\nM J A 100 200 100\n"
              "AB A B 100 200 100\nBC B C 100 200 100\nCA C A 100 200 100"};
    town.run(way.first + "; wait 1 h");
    CHECK(town.count(EventKind::kStart, "WaterShortage") == 3);
    CHECK(town.flow("P") == near(20));
    CHECK(town.flow("AB") == near(0));
    CHECK(town.head("A") == near(20));
    CHECK(town.head("B") == near(5));
    town.run(way.second);
    CHECK(town.flow("M") == near(6));
    CHECK_FALSE(town.short_of_water());
  }
}

TEST_CASE("hundreds of junctions run dry at once, or share what little comes") {
  std::string grid = "[RESERVOIRS]\nR 70\n[JUNCTIONS]\nA 0\n[PIPES]\nP R A 10 300 100\n[VALVES]\nV A J0 300 FCV 900\n";
  std::mt19937 random(1);
  for (int place = 0; place < 400; ++place) {
    grid += fmt::format("[JUNCTIONS]\nJ{} {} 0.1\n[PIPES]\n", place, random() % 3000 / 100.0);
    if (place % 20 > 0) grid += fmt::format("across{0} J{1} J{0} 100 150 100\n", place, place - 1);
    if (place >= 20) grid += fmt::format("down{0} J{1} J{0} 100 150 100\n", place, place - 20);
  }
  for (const std::string model : {"DDA", "PDA", "PDA\nRequired Pressure 20"}) {
    CAPTURE(model);
    Town town{fmt::format("Demand Model {}\n{}", model, grid)};
    const auto delivered = [&] { return town["sum(j.delivered for j in Junction)"] / kLitre; };
    town.run(R"(wait 1 s; link["P"].closed := true)");
    CHECK(delivered() == near(0));
    CHECK(town.count(EventKind::kStart, "WaterShortage") == 400);
    town.run(R"(link["V"].setting := 9 L/s; link["P"].closed := false)");
    CHECK(delivered() == near(9));
    town.run(R"(link["V"].setting := 900 L/s; wait 2 s)");
    CHECK(delivered() == near(40));
    CHECK_FALSE(town.short_of_water());
  }
}

TEST_CASE("a junction that drew at a negative pressure does so again when its main is back") {
  Town town{"[RESERVOIRS]\nR 8\n[JUNCTIONS]\nJ 10 20\n[PIPES]\nP R J 1000 200 100"};
  town.run(R"(wait 1 s; link["P"].closed := true)");
  CHECK(town.head("J") == near(10));
  CHECK(town.short_of_water());
  town.run(R"(wait 1 s; link["P"].closed := false)");
  CHECK(town.flow("P") == near(20));
  CHECK_FALSE(town.short_of_water());
}

TEST_CASE("a district with no demand, and a node with no link, have ordinary heads") {
  Town town{kOnePipe + "[JUNCTIONS]\nA 5\nB 5\nC 7 1\n[PIPES]\nM J A 100 200 100 Closed\nN A B 100 200 100"};
  CHECK(town.head("B") == near(town.head("J")));
  CHECK(town.head("C") == near(7));
  CHECK(town.count(EventKind::kStart, "WaterShortage") == 1);
}

TEST_CASE("parts that hunt take turns, and time goes on") {
  Bench bench{R"(import water_network
    part Ditherer extends SelfActing(holding = self is Shut) {
      mode Open { when true -> Shut }
      mode Shut { when not hunting -> Open }
    }
    scenario Dithering { it: Ditherer })"};
  bench.run("wait 10 s");
  // Each pause is from half a second to one.
  CHECK(bench.count(EventKind::kStart, "Hunting") > 10);
  CHECK(bench.count(EventKind::kStart, "Hunting") <= 21);
}

TEST_CASE("no shutting or cutting of links stops a network, or makes water") {
  const std::string network = R"([RESERVOIRS]
    R 0
    [TANKS]
    T 40 2 0 3 8 0
    [JUNCTIONS]
    A 0
    B 10 4
    C 15 3
    D 5
    E 0 2
    F 3 1
    [PIPES]
    1 A B 500 200 100
    2 B C 500 150 100
    3 C T 200 200 100
    4 B D 300 150 100
    5 C D 300 100 100 CV
    6 E F 300 100 100
    9 T D 400 100 100
    [PUMPS]
    7 R A HEAD c
    [VALVES]
    8 D E 100 PRV 20
    [EMITTERS]
    F 0.2
    [CURVES]
    c 15 45
    [PATTERNS]
    1 1 0 2 0.5)";
  // All that has come from the source and has not been drawn must be in the tank.
  const std::string books = R"(
    var kept = 0 m^3 nominal 100 m^3
    let surplus = -node["R"].inflow - emitter["F"].flow - sum(j.delivered for j in Junction)
    der(kept) = surplus
  )";
  const std::vector<std::string> forms{"{}.closed := true", "{}.closed := false", "{}.closed := false",
                                       "disconnect {}",     "reconnect {}",       "reconnect {}"};
  for (unsigned seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    Town town{network, books};
    std::string history;
    for (int count = 0; count < 30; ++count) {
      const std::string link = fmt::format("link[\"{}\"]", 1 + random() % 9);
      const std::string step = fmt::format(fmt::runtime(forms[random() % forms.size()]), link) + "; wait 40 min\n";
      history += step;
      INFO(history);
      town.run(step);
      REQUIRE(town[R"((node["T"].inflow - surplus) / 1 L/s)"] == near(0));
      REQUIRE(42 + town["kept"] / (std::numbers::pi * 16) == near(town.head("T")));
      REQUIRE(town["all(abs(j.head) < 100 m for j in Junction)"] == 1);
      REQUIRE(std::abs(town.head("T") - 41.5) < 1.51);
    }
  }
}

}  // namespace
}  // namespace isqs

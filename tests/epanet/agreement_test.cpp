// The values are EPANET's (2.2.0 and 2.3.5), with hydraulic and rule steps of 2 s and an accuracy of 1e-6.

#include <array>
#include <cmath>
#include <string>
#include <vector>

#include "epanet/town.hpp"

namespace isqs {
namespace {

constexpr std::array kHours{0.0, 0.5, 1.5, 2.5, 3.5};

struct Series {
  std::string id;
  std::array<double, kHours.size()> values;
};

/// Heads are in m, and flows in L/s.
void check_against_epanet(const std::string& network, const std::vector<Series>& heads,
                          const std::vector<Series>& flows) {
  Town town{network};
  for (std::size_t sample = 0; sample < kHours.size(); ++sample) {
    town.until(kHours[sample]);
    for (const Series& head : heads) {
      INFO("node ", head.id, " at ", kHours[sample], " h");
      CHECK(std::abs(town.head(head.id) - head.values[sample]) < 0.01);
    }
    for (const Series& flow : flows) {
      INFO("link ", flow.id, " at ", kHours[sample], " h");
      CHECK(std::abs(town.flow(flow.id) - flow.values[sample]) < 0.05);
    }
  }
}

TEST_CASE("a town with pressure-driven demand behind a reducing valve runs as in EPANET 2.2") {
  check_against_epanet(
      R"(
[JUNCTIONS]
A 10
B 40 120 day
C 30
D 20 90 day
E 60 60
F 35
G 35 40
H 30 50
[RESERVOIRS]
R 20
[TANKS]
T 170 1 1 14 30 0
S 120 6 0 8 20 0 bowl YES
[PIPES]
1 A B 2000 10 0.011 2
2 B T 900 8 0.012
3 B C 1500 6 0.012
4 D E 800 4 0.013
5 B F 1200 6 0.012 0 CV
6 G S 600 6 0.012
7 H A 500 4 0.012
[PUMPS]
U R A HEAD lift PATTERN speeds
W R A POWER 12
[VALVES]
PRV C D 6 PRV 35 1
FCV F G 4 FCV 250 40
PBV H B 3 PBV 0.2 30
[EMITTERS]
D 3
[CURVES]
lift 0 260
lift 500 200
lift 900 90
bowl 0 0
bowl 4 900
bowl 9 3600
[PATTERNS]
day 0.6 1.4 1
speeds 1 0.9 0 1.1
[CONTROLS]
LINK W CLOSED IF NODE T ABOVE 6
LINK W OPEN IF NODE T BELOW 4
LINK PRV 28 IF NODE B ABOVE 63.5
[RULES]
RULE overruled
IF SYSTEM TIME > 0:10
THEN PUMP U STATUS IS CLOSED
RULE top-up
IF PUMP U STATUS IS CLOSED
AND VALVE FCV SETTING > 100
THEN VALVE FCV SETTING IS 60
RULE idle
IF SYSTEM CLOCKTIME >= 1 AM
THEN VALVE PBV STATUS IS ACTIVE
[OPTIONS]
Units GPM
Headloss C-M
Specific Gravity 1.05
Demand Model PDA
Minimum Pressure 5
Required Pressure 40
)",
      {
          {"A", {56.855, 57.472, 54.069, 53.326, 58.697}},
          {"B", {53.745, 54.439, 53.278, 52.983, 56.381}},
          {"D", {29.544, 29.544, 24.854, 24.854, 24.854}},
          {"E", {29.160, 29.160, 24.698, 24.698, 24.698}},
          {"G", {39.482, 39.957, 40.091, 39.024, 39.024}},
          {"H", {54.759, 55.417, 53.412, 53.117, 57.030}},
          {"T", {52.121, 52.895, 53.420, 52.992, 54.079}},
          {"S", {38.405, 38.880, 39.014, 39.014, 39.014}},
      },
      {
          {"1", {51.628, 50.981, 26.035, 17.157, 44.550}},
          {"2", {28.609, 27.895, -8.460, -2.155, 34.063}},
          {"4", {2.144, 2.144, 1.368, 1.368, 1.368}},
          {"U", {40.512, 40.014, 29.880, 0.000, 50.676}},
          {"W", {17.985, 17.769, 0.000, 19.328, 0.000}},
          {"PRV", {6.418, 6.418, 8.813, 6.972, 5.131}},
          {"FCV", {15.773, 15.773, 15.773, 3.785, 3.785}},
          {"PBV", {3.714, 3.647, 0.690, -0.983, 2.971}},
      });
}

TEST_CASE("positional valves, leakage, backflow, bar and disabled controls run as in EPANET 2.3") {
  check_against_epanet(
      R"(
[JUNCTIONS]
A 10 4
B 12
C 5 6 day
D 8 3
E 70
[RESERVOIRS]
R 65
[TANKS]
T 30 2 0 9 12 0
[PIPES]
1 R A 800 200 0.1
2 B T 400 150 0.5
3 A C 600 100 0.05
4 D T 300 100 0.1
5 A E 100 100 0.1
[VALVES]
PCV A B 150 PCV 40 3 trim
PRV C D 100 PRV 2.6
[EMITTERS]
C 0.3
E 0.5
[LEAKAGE]
1 3 0.05
3 0 0.1
[CURVES]
trim 20 4 VALVE
trim 60 30
trim 100 100
[PATTERNS]
day 0.5 1.5
[CONTROLS]
LINK PCV 10 AT TIME 1
LINK PCV 0 AT TIME 2
LINK PCV OPEN AT TIME 3
LINK 3 CLOSED AT TIME 1 DISABLED
[RULES]
RULE off
IF SYSTEM TIME > 0:10
THEN PIPE 1 STATUS IS CLOSED
DISABLED
[OPTIONS]
Units LPS
Headloss D-W
Pressure BAR
Specific Gravity 0.95
Backflow Allowed YES
)",
      {
          {"A", {56.497, 56.628, 62.298, 63.578, 53.223}},
          {"B", {42.172, 42.565, 33.589, 33.522, 52.477}},
          {"C", {34.994, 35.462, 34.093, 43.485, 34.271}},
          {"D", {34.994, 35.462, 34.093, 35.923, 34.271}},
          {"E", {56.573, 56.703, 62.344, 63.617, 53.316}},
          {"T", {32.000, 32.576, 33.282, 33.522, 34.257}},
      },
      {
          {"1", {47.375, 46.995, 26.026, 18.530, 56.072}},
          {"3", {15.096, 14.972, 17.400, 14.569, 14.128}},
          {"4", {7.322, 7.182, 3.657, 6.517, 0.379}},
          {"5", {-1.832, -1.823, -1.383, -1.263, -2.042}},
          {"PCV", {29.086, 28.819, 4.844, 0.028, 39.037}},
          {"PRV", {10.322, 10.182, 6.657, 9.517, 3.379}},
      });
}

}  // namespace
}  // namespace isqs

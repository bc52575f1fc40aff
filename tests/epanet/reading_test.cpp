#include <string>
#include <utility>
#include <vector>

#include "epanet/networks.hpp"
#include "formats/model.hpp"

namespace isqs {
namespace {

using doctest::Contains;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string complaint(const std::string& text) {
  const Result<std::string> model = epanet_to_isq({.name = "net.inp", .text = text});
  REQUIRE_FALSE(model);
  CHECK(model.error().reason == Reason::kInvalidModel);
  return model.error().message;
}

TEST_CASE("the translation keeps the file's units") {
  CHECK(translated(replaced(kOnePipe, "LPS", "GPM")).c_str() ==
        Contains(R"(link["P"]: HazenWilliamsPipe(length = 1000 ft, diameter = 200 inch, roughness = 100))"));
  CHECK(translated(kOnePipe).c_str() == Contains(R"(node["J"]: Junction(elevation = 10 m, demand = 20 L/s))"));
}

TEST_CASE("coordinates are kept") {
  CHECK(translated(kOnePipe + "[COORDINATES]\nR 5774479.35 -2").c_str() ==
        Contains("WaterSource(head = 50 m, coordinates = [5774479.35, -2])"));
}

TEST_CASE("a pressure unit is read as the version of EPANET that wrote the file would") {
  const std::vector<std::pair<std::string, std::string>> options{
      {"Pressure PSI", "5 m"},         {"Pressure KPA", "0.51011 m"},
      {"Backflow Allowed NO", "10 m"}, {"Pressure PSI\n[LEAKAGE]", "3.517195 m"},
      {"Pressure FEET", "3.048 m"},
  };
  for (const auto& [option, head] : options) {
    const std::string expected = "setting = " + head;
    const std::string valve = "[VALVES]\nV R J 100 PRV 10\n[OPTIONS]\nSpecific Gravity 2\n";
    CHECK(translated(std::string(kOnePipe).append(valve).append(option)).c_str() == Contains(expected.c_str()));
  }
}

TEST_CASE("a file as people save it reads like a clean one") {
  std::string utf16 = "\xFF\xFE";
  for (const char letter : kOnePipe) utf16 += {letter, '\0'};
  const std::vector<std::string> variants{
      "\xEF\xBB\xBF" + kOnePipe,
      utf16,
      replaced(kOnePipe, "\n", "\r\n"),
      replaced(kOnePipe, "\n", "\r"),
      replaced(kOnePipe, "\n", " \t;a remark, in Latin-1: \xE9\n\n  "),
      replaced(kOnePipe, " ", "\t\t"),
      replaced(kOnePipe, " ", "\u00A0"),
      replaced(replaced(kOnePipe, "Units LPS", "UNIT lps"), "[PIPES]", "[Pipes]"),
      replaced(kOnePipe, "1000 200 100\n", "1E+03 +200. 100.0 0 Open"),
      replaced(kOnePipe, "P R J", "\"P\" \u201CR\u201D J"),
      replaced(kOnePipe, "[OPTIONS]\nUnits LPS\n", "") + "[JUNCTIONS]\n[OPTIONS]\nUnits LPS\nQuality Chlorine mg/L\n",
      "Exported on Monday\n" + kOnePipe + "[COORDINATES]\ngone 1 2\n[END]\nanything [AT ALL]",
      kOnePipe + "\x1A",
  };
  for (const std::string& variant : variants) {
    CAPTURE(variant);
    CHECK(translated(variant) == translated(kOnePipe));
  }
}

TEST_CASE("IDs and titles stay text") {
  const std::string text = "[TITLE]\n[draft] } */ \"\nCaf\xE9\n" + replaced(kOnePipe, "P R J", R"(~@a\"]{}//x R J)") +
                           "\"two words\" R J 1 200 100\n";
  const Result<Model> model = load_model_text({.name = "net.inp", .text = text});
  REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message));
  CHECK(model->sources.main.text.c_str() == Contains(R"(link["~@a\\\"]{}//x"])"));
  CHECK(model->sources.main.text.c_str() == Contains(R"(link["two words"])"));
  CHECK(model->sources.main.text.c_str() == Contains("/// Café"));
}

TEST_CASE("times are read in every form") {
  const std::vector<std::pair<std::string, std::string>> forms{
      {"6", "6 h"},         {"1.5", "90 min"},  {"24:00", "24 h"},  {"0:01:05", "65 s"}, {"45 SEC", "45 s"},
      {"90 min", "90 min"}, {"2 Days", "48 h"}, {"3 HOURS", "3 h"}, {"12 am", "0 h"},    {"12:30 PM", "750 min"}};
  for (const auto& [written, meant] : forms) {
    const std::string expected = "duration = " + meant + "\n";
    CHECK(translated(std::string(kOnePipe).append("[TIMES]\nDuration ").append(written)).c_str() ==
          Contains(expected.c_str()));
  }
}

TEST_CASE("a mistake, or what is not supported, is named at its line") {
  // Each is added to a file of eight lines.
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Q R X 1 1 1", "9:5: there is no node 'X'"},
      {"P R J 1 1 1", "9:1: there is another link 'P'"},
      {"Q J J 1 1 1", "9:5: a link cannot start and end at the same node"},
      {"Q R J 1,5 1 1", "9:7: expected a number for the length, not '1,5'"},
      {"Q R J nan 1 1", "9:7: expected a number"},
      {"Q R J 1e999 1 1", "9:7: expected a number"},
      {"Q R J 1 0 1", "9:9: the diameter must be more than 0"},
      {"Q R J 1 1", "9:10: this line lacks the roughness"},
      {"Q R J 1 1 1 0 Ajar", "9:15: expected OPEN, CLOSED or CV"},
      {"[PIPS]", "9:1: [PIPS] is not a section"},
      {"[JUNCTIONS]\nK 0 1 day", "10:7: there is no pattern 'day'"},
      {"[TANKS]\nT 0 9 1 5 10", "10:5: the initial level must lie between"},
      {"[PUMPS]\nU R J HEAD c", "10:12: there is no curve 'c'"},
      {"[PUMPS]\nU R J HEAD c\n[CURVES]\nc 1 5\nc 2 6", "10:12: a pump's curve needs"},
      {"[PUMPS]\nU R J SPEED 1", "10:14: this line lacks a HEAD curve or a POWER"},
      {"[PUMPS]\nU R J 50 20", "10:7: pumps in the format of EPANET 1 are not supported"},
      {"[VALVES]\nV R J 100 XCV 50", "10:11: expected the type of valve"},
      {"[VALVES]\nV J R 100 PRV 50", "10:5: a valve cannot hold the pressure of a tank or reservoir"},
      {"[LEAKAGE]\nP -1 0", "10:3: the leak area cannot be negative"},
      {"[STATUS]\n1 9 Closed", "10:3: a status for a range of links is not supported"},
      {"[OPTIONS]\nUnits BUCKETS", "10:7: expected a flow unit"},
      {"[OPTIONS]\nHydraulics USE old.hyd", "10:12: hydraulics saved in another file are not supported"},
      {"[OPTIONS]\nGravity 9.8", "10:1: 'Gravity' is not an option"},
      {"[TIMES]\nDuration 2 weeks", "10:12: expected SEC, MIN"},
      {"[CONTROLS]\nLINK P CLOSED IF NODE J NEAR 3", "10:25: expected ABOVE or BELOW"},
      {"[RULES]\nRULE 1\nIF SYSTEM TIME > 3", "10:1: this rule has no THEN"},
      {"[RULES]\nRULE 1\nTHEN PIPE P STATUS IS OPEN", "11:1: 'THEN' cannot stand here"},
      {"[RULES]\nRULE 1\nIF PUMP P POWER > 3\nTHEN PIPE P STATUS IS OPEN", "11:11: rules on a pump's power are not"},
  };
  for (const auto& [lines, message] : cases) {
    const std::string expected = "net.inp:" + message;
    CHECK(complaint(kOnePipe + lines).c_str() == Contains(expected.c_str()));
  }
}

TEST_CASE("all mistakes are reported at once, up to a screenful") {
  std::string text = kOnePipe;
  for (int count = 0; count < 25; ++count) text += "P R J 1 1 1\n";
  CHECK(complaint(text).c_str() == Contains("net.inp:28:1:"));
  CHECK(complaint(text).ends_with("and 5 more"));
}

TEST_CASE("a file that is no network is refused") {
  CHECK(complaint("").c_str() == Contains("no EPANET network"));
  CHECK(complaint(std::string("\x89PNG\0\xFF\n\"", 8)).c_str() == Contains("no EPANET network"));
  CHECK(complaint("[JUNCTIONS]\nA\nB\n[PIPES]\nP A B 1 1 1").c_str() == Contains("no tank or reservoir"));
  CHECK(complaint("[RESERVOIRS]\nR 1").c_str() == Contains("no pipes"));
}

}  // namespace
}  // namespace isqs

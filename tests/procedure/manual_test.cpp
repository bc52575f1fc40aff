#include "procedure/study.hpp"

namespace isqs::procedure {
namespace {

/// Checks that the parts stand in the text in this order.
void check_order(const std::string& text, const std::vector<std::string>& parts) {
  INFO(text.substr(0, text.find("[figure-1]: ")));
  std::size_t at = 0;
  for (const std::string& part : parts) {
    at = text.find(part, at);
    REQUIRE_MESSAGE(at != std::string::npos, part);
  }
}

TEST_CASE("a model with no labels or phrases gets a manual in English, with each warning before its step") {
  Study study(kOven + R"(scenario Bakery {
    oven: Oven
    action bake_bread(span: s = 20 s) {
      requires not oven.open else "the door must be shut"
      oven.on := true
      wait span
      oven.on := false
      wait until oven.heat < 302 K within 1 min
      oven.open := true
      ensures not oven.on
    }
  })",
              "bake_bread");
  const Document manual = study.manual();
  check_order(
      to_markdown(manual),
      {"# Bake bread", "Check that the oven is not open. If not, stop: the door must be shut.", "Oven heat: 300 K",
       "![Schematic 1]", "\n1. Switch on the oven.", "\n2. Wait 20 s.", "oven heat: 320 K and rising",
       "> **WARNING: Scorching", "The bread is ruined.", "Do not put it off for more than 10 s.",
       "The heat of the oven was 332 K.", "\n3. Switch off the oven.",
       "\n4. Wait until the heat of the oven is below 302 K. If that takes more than 1 min, stop.", "about 18 s",
       "> **WARNING: Burn", "until you have finished steps 3 and 4.", "\n5. Open the oven.", "The oven is off."});
  check_order(to_html(manual), {"<h1>Bake bread</h1>", "<svg", "WARNING", "Switch off the oven.", "</html>"});
}

TEST_CASE("a manual tells of the faults that a check catches, and of those that nothing does") {
  Study checked(
      kLine +
          "scenario Job { line: Line; script { isolate(line); bleed(line); assert line.gauge < 1 bar; unbolt(line) } }",
      "script");
  check_order(to_markdown(checked.manual()), {"\n2. Bleed the line.", "line gauge: 0 bar", "“valve passes” in the line",
                                              "skipping this step led to a spray at the line, in step 4",
                                              "\n3. Check that the gauge of the line is below 1 bar. If not, stop.",
                                              "If it fails", "“bleeder blocked”"});
  Study unchecked(kLine + "scenario Job { line: Line; script { isolate(line); bleed(line); unbolt(line) } }", "script");
  check_order(to_markdown(unchecked.manual()),
              {"do not protect you", "“valve passes” in the line led to a spray", "## Procedure"});
  Study rash(kLine + "scenario Job { line: Line; script { unbolt(line) } }", "script");
  check_order(to_markdown(rash.manual()), {"WARNING: Do not use this procedure", "spray at the line", "## Procedure"});
}

TEST_CASE("a manual repeats no warning, and goes on to the end of the step in which the exercise finishes") {
  Study study(kLine + R"(scenario Job {
    line: Line
    input lamp = 0 V
    sensor meter = lamp
    when lamp > 1 V { finish passed }
    script { isolate(line); { bleed(line); bleed(line) }; unbolt(line); ramp lamp to 12 V over 2 s }
  })",
              {.procedure = "script", .faults = {"none"}});
  check_order(to_markdown(study.manual()), {"Skipping steps 2 and 3", "\n2. Bleed", "The warning for step 2 holds",
                                            "\n3. Bleed", "## When you have finished", "12 V"});
}

TEST_CASE("a model's text stays text in a manual") {
  Study study(R"(
    part Lamp { label "<script>x</script> *lamp*"; input on = false }
    action light(lamp: Lamp) { says "[light](http://a) {lamp}\n# now"; lamp.on := true }
    scenario Room { label "</title><b>"; lamp: Lamp; script { light(lamp); wait 1 s } })",
              "script");
  const Document manual = study.manual();
  const std::string html = to_html(manual);
  CHECK(html.find("<script") == std::string::npos);
  CHECK(html.find("</title><b>") == std::string::npos);
  check_order(to_markdown(manual),
              {R"(# \</title\>\<b\>)", R"(1. \[light\](http://a) the \<script\>x\</script\> \*lamp\* \# now.)"});
}

}  // namespace
}  // namespace isqs::procedure

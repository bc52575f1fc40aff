#pragma once

#include <fmt/format.h>

#include <set>

#include "bench.hpp"
#include "procedure/manual.hpp"
#include "procedure/report.hpp"

namespace isqs::procedure {

using Lines = std::set<std::string>;

/// Heats at 1 K/s, and cools at 1 K/s to 300 K. It scorches past 332 K, and burns whoever opens it above 304 K.
inline const std::string kOven = R"(
part Oven {
  input on = false
  input open = false
  var heat = 300 K
  der(heat) = if on then 1 K/s else if heat > 300 K then -1 K/s else 0
}
/// The bread is ruined.
hazard Scorching(oven: Oven) when oven.heat > 332 K
hazard Burn(oven: Oven) when oven.open and oven.heat > 304 K
)";

/// A line holds 5 bar until it is bled, and is fed unless its valve is shut.
inline const std::string kLine = R"(
part Line {
  input shut = false
  input opened = false
  fault valve_passes = false
  fault bleeder_blocked = false
  fault gauge_dead = false
  discrete p = 5 bar
  sensor gauge: bar = if gauge_dead then 0 else p
}
hazard Spray(line: Line) when line.opened and line.p > 1 bar
action isolate(line: Line) { line.shut := true }
action bleed(line: Line) { if line.shut and not line.valve_passes and not line.bleeder_blocked { line.p := 0 } }
action unbolt(line: Line) { line.opened := true }
)";

/// The analysis of a procedure in a model. Each finding's script is run on a plant of its own.
class Study {
 public:
  Study(const std::string& model, const Request& request) : bench_(model) {
    Result<Analysis> done = analyse(bench_.simulation(), request, {});
    REQUIRE_MESSAGE(static_cast<bool>(done), (done ? "" : done.error().message));
    analysis_ = std::move(*done);
    CHECK(analysis_.undecided_runs == 0);
    for (const auto* findings : {&analysis_.findings, &analysis_.weaknesses}) {
      for (const Finding& finding : *findings) replay(finding);
    }
  }
  Study(const std::string& model, const char* procedure) : Study(model, Request{.procedure = procedure}) {}

  const Analysis* operator->() const { return &analysis_; }
  const Analysis& operator*() const { return analysis_; }
  Document manual() { return manual_of(analysis_, bench_.simulation(), "bench", {}); }

  /// `2.1 close(inlet)`
  std::vector<std::string> steps() const {
    std::vector<std::string> lines;
    lines.reserve(analysis_.outline.numbered.size());
    for (const StepId id : analysis_.outline.numbered)
      lines.push_back(analysis_.outline.steps[id].number + " " + statement_of(analysis_.outline.steps[id]));
    return lines;
  }

  /// `2 3 swapped, line.valve_passes=true: Spray`, for each fault and harm.
  Lines findings() const { return lines_of(analysis_.findings); }
  Lines weaknesses() const { return lines_of(analysis_.weaknesses); }

  const Finding& finding(const std::string& number, Mistake::Kind kind) const {
    const auto found = std::ranges::find_if(analysis_.findings, [&](const Finding& one) {
      return one.mistake.kind == kind && analysis_.outline.steps[one.mistake.steps[0]].number == number;
    });
    REQUIRE(found != analysis_.findings.end());
    return *found;
  }

 private:
  void replay(const Finding& finding) const {
    INFO(finding.script);
    Bench again = bench_;
    again.attempt(finding.script);
    for (const Harm& harm : finding.harms) {
      const bool came = std::ranges::any_of(again.events(), [&](const Event& event) {
        return (event.name == harm.name || event.detail == harm.name) &&
               event.time == doctest::Approx(harm.time).epsilon(1e-4);
      });
      CHECK_MESSAGE(came, harm.name);
    }
  }

  Lines lines_of(const std::vector<Finding>& findings) const {
    Lines lines;
    for (const Finding& finding : findings) {
      std::string mistake;
      for (const StepId id : finding.mistake.steps) mistake += analysis_.outline.steps[id].number + " ";
      mistake += kind_name(finding.mistake.kind);
      for (const Harm& harm : finding.harms) {
        if (finding.defects.empty()) lines.insert(fmt::format("{}: {}", mistake, harm.name));
        for (const Defect& defect : finding.defects)
          lines.insert(fmt::format("{}{}{}: {}", mistake, mistake.empty() ? "" : ", ", defect.setting(), harm.name));
      }
    }
    return lines;
  }

  Bench bench_;
  Analysis analysis_;
};

}  // namespace isqs::procedure

template <>
struct doctest::StringMaker<isqs::procedure::Lines> {
  static String convert(const isqs::procedure::Lines& lines) {
    return fmt::format("\n{}\n", fmt::join(lines, "\n")).c_str();
  }
};

template <>
struct doctest::StringMaker<std::vector<std::string>> {
  static String convert(const std::vector<std::string>& lines) {
    return fmt::format("\n{}\n", fmt::join(lines, "\n")).c_str();
  }
};

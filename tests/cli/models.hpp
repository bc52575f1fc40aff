#pragma once

namespace isqs::testing {

/// The level rises at `inflow` until the pump is switched off, and reaches the brim at 10 s.
inline constexpr const char* kFilling = R"(
part Tank {
  input inflow = 0.1 m/s in 0..1 m/s
  var level: cm = 0 m landmarks { brim = 1 m }
  der(level) = inflow
}
hazard Overflow(tank: Tank) when tank.level > 1 m
scenario Filling {
  tank: Tank
  discrete marks: Int = 0
  discrete note: Text = "=1+1"
  let position = [tank.level, 2 m]
  goal half_full: tank.level >= 0.5 m
  action measure(): m { return tank.level }
  action jam() { fail "it is jammed" }
}
)";

/// `x = 1 / (1 - time)`, which has no value at 1 s.
inline constexpr const char* kRunaway = R"(
scenario Runaway {
  var x = 1
  der(x) = x^2 / 1 s
}
)";

/// A reservoir that feeds one junction for two hours.
inline constexpr const char* kNetwork = R"([JUNCTIONS]
J1 0 10
[RESERVOIRS]
R1 50
[PIPES]
P,1 R1 J1 100 200 100 0 Open
[TIMES]
Duration 2:00
[OPTIONS]
Units LPS
[END]
)";

}  // namespace isqs::testing

#include <cmath>

#include "rig.hpp"

namespace isqs {
namespace {

TEST_CASE("signal sources give their shapes") {
  Rig rig{"control", R"(step: StepSignal(start_time = 1 s, height = 2, offset = 1); slope: RampSignal(duration = 4 s)
    wave: SineSignal(frequency = 0.1 Hz, amplitude = 3); plan: TableSignal(times = [0, 1 s, 3 s], values = [0, 4, 0])
    pulse: PulseSignal(period = 0.5 s, duty = 0.3); area: Integrator(u = pulse.y))"};
  rig.expect("step.y", 1);
  rig.run("wait 2 s");
  rig.expect("step.y", 3);
  rig.expect("slope.y", 0.5);
  rig.expect("wave.y", 3 * std::sin(0.4 * kPi));
  rig.expect("plan.y", 2);
  rig.expect("area.y", 0.6);
  rig.run("wait 0.25 s; pulse.duty := 1; wait 1.25 s; wait 0.25 s; pulse.duty := 0; wait 2 s");
  rig.expect("area.y", 0.75 + 1.5);
}

TEST_CASE("noise has its mean and its variance") {
  Rig rig{"control", R"(noise: NoiseSignal(standard_deviation = 2, offset = 5)
    mean: Integrator(u = noise.y / 100); variance: Integrator(u = (noise.y - 5)^2 / 100))"};
  rig.run("wait 100 s");
  // Four standard errors of a thousand samples.
  rig.expect("mean.y", 5, 0.05);
  rig.expect("variance.y", 4, 0.18);
}

TEST_CASE("linear blocks give their step and ramp responses") {
  Rig rig{"control", R"(lag: Lag(u = 1, time_constant = 2 s); swing: SecondOrderLag(u = 1, damping = 0.6)
    lead: LeadLag(u = 1, lead_time = 3 s, lag_time = 1 s)
    slope: Derivative(u = 7 + 3 * time / 1 s, time_constant = 1 s))"};
  rig.run("wait 0.625 s");
  rig.expect("lag.y", 1 - std::exp(-0.3125));
  rig.expect("swing.y", 1 + std::exp(-kPi * 0.75));
  rig.expect("lead.y", 1 + 2 * std::exp(-0.625));
  rig.expect("slope.y", 3 * (1 - std::exp(-0.625)));
}

TEST_CASE("an integrator stops at its limits, leaves them at once, and is reset") {
  Rig rig{"control", "it: Integrator(u = 2, low = -1, high = 3)"};
  rig.run("wait 10 s; it.u := -1; wait 1 s");
  rig.expect("it.y", 2);
  rig.run("wait 10 s");
  rig.expect("it.y", -1);
  rig.run("it.reset := true; it.u := 1; wait 1 s; it.reset := false; wait 0.5 s");
  rig.expect("it.y", 0.5);
}

TEST_CASE("nonlinear blocks limit, ignore and remember") {
  Rig rig{"control", R"(input x = 3; limit: Limiter(u = x, high = 2); band: DeadBand(u = x, width = 1)
    rate: RateLimiter(u = x, rise = 1, fall = 2); relay: Hysteresis(u = x))"};
  rig.run("wait 2 s");
  rig.holds("limit.y == 2 and limit.limiting and band.y == 2 and relay.y");
  rig.expect("rate.y", 2);
  rig.run("x := 0.5; wait 0.5 s");
  rig.holds("limit.y == 0.5 and band.y == 0 and relay.y");
  rig.expect("rate.y", 1);
  rig.run("x := -1; x := 0.5; assert not relay.y");
}

TEST_CASE("a PI controller that cancels its plant's lag closes a first-order loop") {
  Rig rig{"control", R"(plant: Lag(u = pid.y, time_constant = 5 s)
    pid: Pid(gain = 2, reset_time = 5 s, setpoint = 0.4, measurement = plant.y))"};
  rig.run("wait 5 s");
  rig.expect("plant.y", 0.4 * (1 - std::exp(-2)));
}

TEST_CASE("a PID controller brakes on the measurement, and gives no kick for the setpoint") {
  Rig rig{"control", "pid: Pid(gain = 2, reset_time = 0, rate_time = 1 s, low = -99, measurement = time / 1 s)"};
  rig.run("wait 3 s; pid.setpoint := 1");
  rig.expect("pid.y", 2 * (1 - 3 - 1));
}

TEST_CASE("PID controllers do not wind up, and take over without a bump") {
  Rig rig{"control", R"(input wanted = 5; input auto = true
    smooth: Pid(setpoint = wanted, automatic = auto, manual_output = 0.3)
    sampled: SampledPid(setpoint = wanted, automatic = auto, manual_output = 0.3, period = 1 s))"};
  rig.run("wait 300.5 s; wanted := -0.25");
  rig.expect("smooth.y", 0.75);
  rig.expect("sampled.y", 1);
  rig.run("wait 1 s");
  rig.expect("sampled.y", 0.75);
  rig.run("auto := false; wait 5 s; auto := true");
  rig.expect("smooth.y", 0.3);
  rig.expect("sampled.y", 0.3);
  rig.run("wait 4 s");
  rig.expect("smooth.y", 0.2);
  rig.expect("sampled.y", 0.2);
}

TEST_CASE("sampled blocks hold, round and delay") {
  Rig rig{"control", R"(hold: SampleHold(u = time / 1 s, period = 0.7 s, resolution = 0.5)
    late: DeadTime(u = time / 1 s, delay = 1 s, samples = 10); count: Rung(u = not count.y, period = 1 s))"};
  rig.run("wait 1.55 s");
  rig.expect("hold.y", 1.5);
  rig.expect("late.y", 0.5);
  rig.run("assert count.y; wait 1 s; assert not count.y");
}

TEST_CASE("timers delay an edge, and start again after a break") {
  Rig rig{"control", R"(input x = false; on: OnDelay(u = x, delay = 2 s); off: OffDelay(u = x, delay = 3 s)
    shot: PulseTimer(u = x, duration = 1.5 s))"};
  rig.run("x := true; wait 1 s; x := false; x := true; wait until not shot.y within 9 s");
  rig.expect("time", 1.5);
  rig.run("wait until on.y within 9 s");
  rig.expect("time", 3);
  rig.run("x := false; assert not on.y; wait until not off.y within 9 s");
  rig.expect("time", 6);
}

TEST_CASE("a counter, a latch and a toggle remember edges") {
  Rig rig{"control", R"(input x = false; input clear = false
    counter: Counter(u = x, preset = 3, reset = clear); latch: Latch(u = x, reset = clear); toggle: Toggle(u = x))"};
  rig.run("for k in 1..3 { x := true; x := false }");
  rig.holds("counter.y and latch.y and toggle.y");
  rig.run("counter.down := true");
  rig.expect("counter.count", 2);
  rig.run("clear := true; x := true");
  rig.holds("counter.count == 0 and not latch.y and not toggle.y");
}

TEST_CASE("a transmitter spreads its range over the signal") {
  Rig rig{"control", "it: Transmitter(u = 30, low = 20, high = 60)"};
  rig.expect("it.plus.v - it.minus.v", 4);
  rig.run("it.dead := true");
  rig.expect("it.plus.v - it.minus.v", 0);
}

TEST_CASE("a sampled PID controller brakes on the measurement") {
  Rig rig{"control", "pid: SampledPid(gain = 2, reset_time = 0, rate_time = 1 s, low = -99, measurement = time / 1 s)"};
  rig.run("wait 3.05 s");
  rig.expect("pid.y", 2 * (-3 - 1));
}

}  // namespace
}  // namespace isqs

#pragma once

#include <algorithm>
#include <cctype>
#include <string>

namespace isqs {

/// All that a trainee must not learn has `secret` in its name. The core is at 350 K + 1 K/s * time while powered.
inline constexpr const char* kExercise = R"(
connector Pin { potential secret_v: V; flow secret_i: A }
relation secretly_hot(heater: Heater)
rule secretly_hot(h) if h.secret_core > 351.25 K

part Heater {
  input powered = true unless secret_lock else "the switch is padlocked"
  input covered = true
  input secret_feedback: K = 0 K
  fault secret_offset = 0 K
  discrete secret_lock = false
  var secret_core = 350 K landmarks { secret_mark = 352.25 K }
  sensor dial: K = secret_core + secret_offset landmarks { red = 358.5 K }

  der(secret_core) = if powered then 1 K/s else 0
  mode SecretCool { when secret_core > 351.5 K -> SecretWarm }
  mode SecretWarm { invariant secret_core < 450 K }
}

part Cell {
  parameter secret_rating = 5 V
  port out: Pin
  out.secret_v = secret_rating
}

part Capacitor {
  var secret_charge = 1 V
  port pin: Pin
  secret_charge = pin.secret_v
  1 F * der(secret_charge) = pin.secret_i
}

process SecretScaling(heater: Heater) when heater.secret_core > 350.75 K { }
hazard LiveWork(heater: Heater) when heater.powered and not heater.covered

scenario Exercise {
  heater: Heater(secret_feedback = heater.secret_core)
  low: Cell
  high: Cell(secret_rating = 12 V)
  capacitor: Capacitor

  action isolate() { heater.powered := false }
  action padlock() { heater.secret_lock := true }
  action uncover() { heater.covered := false }
  action touch() { requires heater.secret_core < 300 K }
  action sniff() { requires heater.secret_core < 300 K else "it is too hot to get near" }
  action watch(until_reaching: K = heater.secret_core + 100 K) { wait until heater.secret_core > until_reaching }
  action secret_probe(): K { return heater.secret_core }
  action secret_sabotage() { heater.secret_offset := 20 K }

  /// Learns the job.
  role trainee {
    does isolate, padlock, uncover, touch, sniff, watch, set, connect
    sees sensors, inputs, hazards, opened
    asks state
  }
  role tutor { sees everything; asks everything }
  role scholar { does isolate, uncover, touch, connect; sees sensors, inputs, hazards, opened; asks everything }

  goal opened: not heater.covered
  goal secret_patience: time > 1.75 s

  on start LiveWork(h) {
    score -50 "worked live"
    finish failed "the heater was live"
  }
  when not heater.covered and not heater.powered {
    score 100 "worked dead"
    finish passed
  }

  setup { heater.secret_offset := 5 K }
  script { wait until heater.secret_core > 353 K }
}
)";

inline bool tells_secret(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text.find("secret") != std::string::npos;
}

}  // namespace isqs

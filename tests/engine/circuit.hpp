#pragma once

#include <string>

namespace isqs {

/// A model with the given scenario body, and ideal electrical parts and any others to build it from.
inline std::string circuit(const std::string& body, const std::string& parts = "") {
  return R"(
    connector Pin { potential v: V; flow i: A }
    part Ground { port a: Pin; a.v = 0 }
    part TwoPin { port a: Pin; port b: Pin; var i: A; i = a.i; a.i + b.i = 0 }
    part Resistor extends TwoPin { parameter r = 1 ohm; a.v - b.v = r * i }
    part Source extends TwoPin { input v = 0 V; a.v - b.v = v }
    part Switch extends TwoPin { input closed = false; if closed { a.v = b.v } else { i = 0 } }
    part Capacitor extends TwoPin { parameter c = 1 F; var v = 0 V; v = a.v - b.v; c * der(v) = i }
    part Coil { parameter l = 1 H; port a: Pin; port b: Pin; var i = 0 A; i = a.i; a.i + b.i = 0; l * der(i) = a.v - b.v }
    part Diode extends TwoPin {
      parameter drop = 0 V
      mode Blocking { i = 0; when a.v - b.v > drop -> Conducting }
      mode Conducting { a.v - b.v = drop; when i < 0 -> Blocking }
    }
    )" + parts +
         R"(
    scenario Circuit {
      ground: Ground
  )" + body +
         "\n}\n";
}

}  // namespace isqs

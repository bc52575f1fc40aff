#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "bench.hpp"
#include "epanet/networks.hpp"

namespace isqs {

constexpr double kLitre = 1e-3;

/// A network in L/s unless it says otherwise, with the values of its parts by ID.
struct Town : Bench {
  /// `members` are added to its scenario.
  explicit Town(const std::string& text, const std::string& members = "") : Bench(model(text, members)) {}

  static std::string model(const std::string& text, const std::string& members) {
    std::string scenario = translated("[OPTIONS]\nUnits LPS\n" + text);
    return scenario.insert(scenario.rfind('}'), members);
  }

  double head(std::string_view id) { return (*this)[fmt::format("node[\"{}\"].head", id)]; }
  double flow(std::string_view id) { return (*this)[fmt::format("link[\"{}\"].flow", id)] / kLitre; }
  void until(double hours) { run(fmt::format("wait {} h - time", hours)); }
  bool short_of_water() { return (*this)["active(WaterShortage)"] != 0; }
};

}  // namespace isqs

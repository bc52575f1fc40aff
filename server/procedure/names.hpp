#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "actions/simulation.hpp"

namespace isqs::procedure {

/// What a technician would call the things of a plant. What has no name in English is left as code, in backticks.
class Names {
 public:
  explicit Names(const Simulation& simulation);

  const std::vector<PartInfo>& parts() const { return parts_; }
  /// Null if there is none.
  const PartInfo* part_at(const std::string& path) const;
  const VariableInfo* variable_at(const std::string& path) const;

  /// Of a part or port: `the inlet valve`, `port a of the pipe`. The empty path is `the plant`.
  std::string thing(const std::string& path) const;
  /// `Ann`
  std::string person(const std::string& path) const;
  /// Of a variable: `the level of the tank`.
  std::string quantity(const std::string& path) const;
  /// Likewise, as a heading: `tank level`.
  std::string caption(const std::string& path) const;

 private:
  std::vector<PartInfo> parts_;
  std::map<std::string, std::size_t> places_;
  std::map<std::string, int> label_uses_;
};

/// `pump.motor` and `speed`, of `pump.motor.speed`.
std::pair<std::string, std::string> holder_and_name(const std::string& path);
/// `sudden decompression`, of `SuddenDecompression`.
std::string spaced(std::string_view name);
std::string capitalised(std::string text);
/// With a capital and a full stop.
std::string sentence(std::string text);
/// `a, b and c`
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "and");
/// In seconds, minutes or hours.
std::string span_phrase(double seconds, int digits = 3);
/// With no exponent, unless that would take many zeros.
std::string rounded(double number, int digits);

}  // namespace isqs::procedure

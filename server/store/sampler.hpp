#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "actions/simulation.hpp"
#include "store/records.hpp"

namespace isqs {

/// Reads a row of values from a world whose parts come and go. A name keeps its column for good.
class Sampler {
 public:
  /// It reads the variables that `sampling` asks for, and those of the columns that it starts with.
  explicit Sampler(Sampling sampling, const std::vector<std::string>& columns = {});

  const std::vector<std::string>& columns() const { return columns_; }
  /// One number for each column, or NaN.
  std::vector<double> read(const Simulation& simulation, double at);

 private:
  struct Source {
    VariableId variable;
    std::vector<std::size_t> columns;  ///< One for each element.
  };

  void find_sources(const Simulation& simulation);
  bool is_asked_for(const VariableInfo& variable) const;
  std::size_t column_of(const std::string& name);

  Sampling sampling_;
  std::vector<std::string> columns_;
  std::unordered_map<std::string, std::size_t> by_name_;
  std::vector<Source> sources_;
  std::optional<std::uint64_t> structure_;
};

}  // namespace isqs

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "isqs/v1/world.pb.h"

namespace isqs {

/// One variable of many parts, as one block of numbers. Revisions are those of a `FrameLog`.
class PackedArray {
 public:
  struct Row {
    std::string part;
    VariableId variable;
  };

  static bool can_hold(const Type& type) { return type.kind < Type::Kind::kPart && type.kind != Type::Kind::kText; }

  void set_rows(const Simulation& simulation, std::vector<Row> rows, std::uint64_t revision);
  /// Does nothing a second time in one revision.
  void read(const Simulation& simulation, std::uint64_t revision);
  /// The last revision in which its rows or its numbers changed.
  std::uint64_t changed() const { return changed_; }
  /// For one who has it as of the revision `after`.
  v1::Array message(std::uint64_t after, bool single_precision) const;

 private:
  /// Fills `numbers` with rows of the present size. It returns false if one is longer, and makes that the size.
  bool fill(const Simulation& simulation, std::vector<double>& numbers);

  std::vector<Row> rows_;
  /// The cells of row `i` are from `starts_[i]` to `starts_[i + 1]`. A row that must be worked out has none.
  std::vector<int> cells_;
  std::vector<std::size_t> starts_;
  int size_ = 0;
  std::vector<double> numbers_;
  std::uint64_t listed_ = 0;
  std::uint64_t read_ = 0;
  std::uint64_t changed_ = 0;
};

}  // namespace isqs

#pragma once

#include <optional>
#include <vector>

#include "solver/equations.hpp"

namespace isqs {

/// Pryce's signature matrix: for each row, the highest derivative of each column in it.
struct Signature {
  std::vector<int> starts{0};
  std::vector<Derivative> items;

  int rows() const { return static_cast<int>(starts.size()) - 1; }
  std::span<const Derivative> operator[](int row) const {
    return {items.data() + starts[row], items.data() + starts[row + 1]};
  }
};

/// How often each row must be differentiated, and the highest derivative of each column that results.
struct Offsets {
  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<int> column_of_row;  ///< The matching that they rest on.

  int degrees_of_freedom() const;
};

/// The least offsets of a square system, or nothing if its rows cannot be matched to its columns.
std::optional<Offsets> find_offsets(const Signature& signature, int columns);

}  // namespace isqs

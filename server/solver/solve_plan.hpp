#pragma once

#include <memory>
#include <vector>

namespace isqs {

/// LU factors in block triangular form: L U + F is the matrix with its rows scaled, and rows and columns permuted.
struct Factors {
  struct Part {
    std::vector<int> starts;
    std::vector<int> rows;
    std::vector<double> real;
    std::vector<double> imaginary;  ///< Empty for a real matrix.
  };

  Part lower;
  Part upper;
  Part off_blocks;
  std::vector<int> row_order;
  std::vector<int> column_order;
  std::vector<double> row_scales;  ///< Divisors, in the order of the pivots.
  std::vector<int> block_starts;
};

/// A solve as one flat list of `x[target] -= factor * x[source]`, sorted so that neighbours do not wait for each
/// other. KLU's own loops, a few entries long each, spend most of their time on mispredicted branches.
class SolvePlan {
 public:
  /// `same_pivots` tells that only the values differ from those of the last call.
  void load(const Factors& factors, bool same_pivots);
  void solve(double* right_side);

 private:
  struct Update {
    int target = 0;
    int source = 0;
  };
  struct Schedule {
    std::vector<Update> updates;
    std::vector<int> places;  ///< Of each update, taken in the order of the factors, in the list.
    std::vector<int> row_order;
    std::vector<int> column_order;
  };

  void make_schedule(const Factors& factors);
  template <class Number>
  void load_values(const Factors& factors);

  std::shared_ptr<const Schedule> schedule_;
  bool complex_ = false;
  std::vector<double> factors_;
  std::vector<double> scales_;
  std::vector<double> work_;
};

}  // namespace isqs

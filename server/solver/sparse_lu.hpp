#pragma once

#include <memory>
#include <span>
#include <vector>

#include "solver/solve_plan.hpp"

namespace isqs {

struct Position {
  int row = 0;
  int column = 0;

  bool operator==(const Position&) const = default;
};

/// Where a square matrix has entries, with KLU's ordering of them. It never changes, so factorisations share it.
class Pattern {
 public:
  /// Positions may repeat; their values are then summed. Each column's first is put on the diagonal if it can be.
  Pattern(int size, std::vector<Position> positions);
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;
  ~Pattern();

  int size() const { return size_; }
  int entries() const { return static_cast<int>(rows_.size()); }
  const std::vector<Position>& positions() const { return positions_; }
  /// For each position, its entry.
  const std::vector<int>& entry_of_position() const { return entry_of_position_; }
  const std::vector<int>& column_starts() const { return starts_; }
  const std::vector<int>& rows() const { return rows_; }
  /// An order of elimination that keeps the factors sparse, with the row on each column's diagonal.
  std::span<const int> column_order() const;
  std::span<const int> row_order() const;

 private:
  friend class SparseLu;

  int size_;
  std::vector<Position> positions_;
  std::vector<int> entry_of_position_;
  std::vector<int> starts_;
  std::vector<int> rows_;
  void* symbolic_ = nullptr;
};

/// `reusable` if it has just these positions, which saves the ordering; otherwise a new pattern.
std::shared_ptr<const Pattern> make_pattern(int size, std::vector<Position> positions,
                                            const std::shared_ptr<const Pattern>& reusable = nullptr);

/// The LU factors of a real or complex matrix. A copy goes on with the same pivots, and so gives the same bits.
class SparseLu {
 public:
  SparseLu() = default;
  SparseLu(std::shared_ptr<const Pattern> pattern, bool complex);

  /// One for each entry of the pattern; a complex one is its real part and then its imaginary part.
  std::vector<double>& values() { return values_; }
  /// False if the matrix is singular.
  bool factor();
  void solve(double* right_side);
  /// Makes the next `factor` choose its pivots afresh.
  void forget_pivots();

 private:
  /// KLU cannot copy its factors, so a copy starts without them and works them out again when it needs them.
  class Numeric {
   public:
    Numeric() = default;
    Numeric(const Numeric& /*original*/) {}
    Numeric(Numeric&& other) noexcept : pointer_(other.pointer_) { other.pointer_ = nullptr; }
    Numeric& operator=(Numeric other) noexcept {
      std::swap(pointer_, other.pointer_);
      return *this;
    }
    ~Numeric() { reset(nullptr); }

    void* get() const { return pointer_; }
    void reset(void* pointer);

   private:
    void* pointer_ = nullptr;
  };

  bool pivot(std::vector<double>& values);
  bool refactor();
  double reciprocal_condition();
  Factors extract();

  std::shared_ptr<const Pattern> pattern_;
  bool complex_ = false;
  std::vector<double> values_;
  std::vector<double> pivoted_values_;  ///< The matrix for which the pivots were chosen.
  double pivoted_condition_ = 0;
  bool refactored_ = false;
  Numeric numeric_;

  SolvePlan plan_;
  int solves_ = 0;  ///< With the present pivots.
  bool plan_has_pivots_ = false;
  bool plan_has_values_ = false;
};

}  // namespace isqs

#pragma once

#include <memory>
#include <span>
#include <vector>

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

/// The pivots of a factorisation in block triangular form, and where they give the factors entries.
struct Pivots {
  /// By the number of the pivot. Each column has its diagonal too, and one of U is in the order of elimination.
  struct Triangle {
    std::vector<int> starts;
    std::vector<int> rows;
  };

  std::vector<int> rows;
  std::vector<int> columns;
  std::vector<int> block_starts;
  Triangle lower;
  Triangle upper;
};

/// The LU factors of a real matrix, by KLU.
class SparseLu {
 public:
  SparseLu() = default;
  explicit SparseLu(std::shared_ptr<const Pattern> pattern);

  /// One for each entry of the pattern.
  std::vector<double>& values() { return values_; }
  /// False if the matrix is singular.
  bool factor();
  void solve(double* right_side);
  Pivots pivots() const;

 private:
  struct Release {
    void operator()(void* numeric) const;
  };

  double reciprocal_condition() const;

  std::shared_ptr<const Pattern> pattern_;
  std::vector<double> values_;
  std::unique_ptr<void, Release> numeric_;
  double pivoted_condition_ = 0;  ///< Of the matrix for which the pivots were chosen.
};

}  // namespace isqs

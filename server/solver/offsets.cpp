#include "solver/offsets.hpp"

#include <algorithm>
#include <numeric>

namespace isqs {
namespace {

/// Pantelides' algorithm: match each row to a column whose highest derivative it holds, and where that fails,
/// differentiate the rows that compete for too few columns.
class Matcher {
 public:
  Matcher(const Signature& signature, int columns)
      : signature_(signature),
        offsets_{std::vector<int>(columns), std::vector<int>(columns)},
        row_of_column_(columns, -1),
        column_of_row_(columns, -1),
        reached_from_(columns, -1) {
    for (const Derivative& item : signature.items) {
      offsets_.columns[item.column] = std::max(offsets_.columns[item.column], item.order);
    }
  }

  std::optional<Offsets> run() {
    for (int row = 0; row < signature_.rows(); ++row) {
      while (!augment(row)) {
        if (!differentiate()) return std::nullopt;
      }
    }
    offsets_.column_of_row = std::move(column_of_row_);
    return std::move(offsets_);
  }

 private:
  bool augment(int start) {
    for (const int column : columns_) reached_from_[column] = -1;
    columns_.clear();
    rows_.assign(1, start);
    for (std::size_t next = 0; next < rows_.size(); ++next) {
      const int row = rows_[next];
      for (const auto& [column, order] : signature_[row]) {
        if (reached_from_[column] >= 0 || order + offsets_.rows[row] != offsets_.columns[column]) continue;
        reached_from_[column] = row;
        columns_.push_back(column);
        if (row_of_column_[column] < 0) {
          rematch(column);
          return true;
        }
        rows_.push_back(row_of_column_[column]);
      }
    }
    return false;
  }

  void rematch(int column) {
    while (column >= 0) {
      const int row = reached_from_[column];
      row_of_column_[column] = row;
      std::swap(column, column_of_row_[row]);
    }
  }

  /// False if no amount of differentiating would give these rows another column.
  bool differentiate() {
    const bool can_help = std::ranges::any_of(rows_, [this](int row) {
      return std::ranges::any_of(signature_[row], [this](Derivative item) { return reached_from_[item.column] < 0; });
    });
    for (const int row : rows_) ++offsets_.rows[row];
    for (const int column : columns_) ++offsets_.columns[column];
    return can_help;
  }

  const Signature& signature_;
  Offsets offsets_;
  std::vector<int> row_of_column_;
  std::vector<int> column_of_row_;
  std::vector<int> reached_from_;
  std::vector<int> rows_;
  std::vector<int> columns_;
};

}  // namespace

int Offsets::degrees_of_freedom() const {
  return std::reduce(columns.begin(), columns.end()) - std::reduce(rows.begin(), rows.end());
}

std::optional<Offsets> find_offsets(const Signature& signature, int columns) {
  if (signature.rows() != columns) return std::nullopt;
  return Matcher(signature, columns).run();
}

}  // namespace isqs

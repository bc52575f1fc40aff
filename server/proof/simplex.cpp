// The simplex method of Dutertre and de Moura (2006), with Bland's rule.

#include "proof/simplex.hpp"

#include <algorithm>

namespace isqs::proof {
namespace {

/// A number plus a multiple of an infinitesimal, which makes strict bounds plain ones.
struct Nudged {
  Rational real;
  Rational nudge;

  void add(const Nudged& other, const Rational& factor) {
    real = real + other.real * factor;
    nudge = nudge + other.nudge * factor;
  }
  auto operator<=>(const Nudged&) const = default;
};

/// Its variables are those of the inequalities, which are free, and then the value of each inequality's form.
class Tableau {
 public:
  explicit Tableau(const std::vector<Constraint>& inequalities) {
    for (const Constraint& inequality : inequalities) {
      for (const auto& term : inequality.form.terms()) names_.push_back(term.first);
    }
    std::ranges::sort(names_);
    names_.erase(std::unique(names_.begin(), names_.end()), names_.end());
    values_.resize(names_.size());
    lows_.resize(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) columns_.push_back(i);
    for (const Constraint& inequality : inequalities) {
      std::vector<Rational>& row = rows_.emplace_back(names_.size());
      for (const auto& [variable, factor] : inequality.form.terms()) {
        row[std::ranges::lower_bound(names_, variable) - names_.begin()] = factor;
      }
      basics_.push_back(values_.size());
      values_.push_back({inequality.form.constant(), 0});
      lows_.push_back({0, inequality.sense == Constraint::Sense::kAbove ? 1 : 0});
    }
  }

  bool solve() {
    while (true) {
      const auto row = first(
          basics_, [this](std::size_t i) { return !is_free(basics_[i]) && values_[basics_[i]] < lows_[basics_[i]]; });
      if (!row) return true;
      const auto column = first(columns_, [&](std::size_t j) {
        return rows_[*row][j].sign() > 0 || (rows_[*row][j].sign() < 0 && is_free(columns_[j]));
      });
      if (!column) return false;
      pivot(*row, *column);
    }
  }

  Point point() const {
    Rational small = 1;
    for (std::size_t i = names_.size(); i < values_.size(); ++i) {
      const Rational lack = lows_[i].nudge - values_[i].nudge;
      if (lack.sign() > 0) small = std::min(small, values_[i].real / lack);
    }
    Point point;
    for (std::size_t i = 0; i < names_.size(); ++i) point[names_[i]] = values_[i].real + values_[i].nudge * small;
    return point;
  }

 private:
  bool is_free(std::size_t variable) const { return variable < names_.size(); }

  /// The place of the least variable whose place passes the test.
  template <class Test>
  static std::optional<std::size_t> first(const std::vector<std::size_t>& variables, const Test& test) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if ((!best || variables[i] < variables[*best]) && test(i)) best = i;
    }
    return best;
  }

  /// Lifts the row's variable to its bound by moving the column's, and exchanges the two.
  void pivot(std::size_t row, std::size_t column) {
    const Rational inverse = 1 / rows_[row][column];
    Nudged move;
    move.add(lows_[basics_[row]], inverse);
    move.add(values_[basics_[row]], -inverse);
    values_[columns_[column]].add(move, 1);
    for (Rational& entry : rows_[row]) entry = entry * -inverse;
    rows_[row][column] = inverse;
    values_[basics_[row]] = lows_[basics_[row]];
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (i == row || rows_[i][column].sign() == 0) continue;
      const Rational factor = std::exchange(rows_[i][column], 0);
      values_[basics_[i]].add(move, factor);
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        if (rows_[row][j].sign() != 0) rows_[i][j] = rows_[i][j] + factor * rows_[row][j];
      }
    }
    std::swap(basics_[row], columns_[column]);
  }

  std::vector<int> names_;
  std::vector<std::vector<Rational>> rows_;
  std::vector<std::size_t> basics_;
  std::vector<std::size_t> columns_;
  std::vector<Nudged> values_;
  std::vector<Nudged> lows_;
};

}  // namespace

std::optional<Point> find_point(const std::vector<Constraint>& inequalities) {
  Tableau tableau(inequalities);
  return tableau.solve() ? std::optional(tableau.point()) : std::nullopt;
}

}  // namespace isqs::proof

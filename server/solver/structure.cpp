#include "solver/structure.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <tuple>

#include "solver/null_space.hpp"

namespace isqs {
namespace {

// The share of its terms below which a coefficient has cancelled. Weights carry rounding errors of their own.
constexpr double kCancelledInRow = 1e-15;
constexpr double kCancelledInSum = 1e-12;
constexpr int kMostRepairs = 64;
// Packs a term's row and order into one index.
constexpr int kOrders = 128;

class Analysis {
 public:
  Analysis(Instant& instant, Vantage vantage, std::shared_ptr<const Pattern> reusable)
      : instant_(instant), vantage_(vantage), equations_(instant.plain), pattern_(std::move(reusable)) {
    rows_.reserve(instant.rows.size());
    for (const int row : instant.rows) rows_.push_back({.plain = row});
  }

  std::variant<Structure, Fault> run() {
    std::optional<Elimination> elimination = examine();
    if (!is_sound(elimination) && make_regular()) elimination = examine();
    for (int round = 0; elimination && !is_sound(elimination) && round < kMostRepairs; ++round) {
      const int freedom = offsets_.degrees_of_freedom();
      repair(NullSpace(elimination->left_null_vectors()));
      elimination = examine();
      if (elimination && offsets_.degrees_of_freedom() >= freedom) elimination.reset();
    }
    if (!is_sound(elimination)) return Fault{.kind = Fault::Kind::kIrreducible, .rows = suspects_};
    return finish();
  }

 private:
  bool is_sound(const std::optional<Elimination>& elimination) const {
    return elimination && elimination->rank() == instant_.columns();
  }

  void rebuild(const std::vector<int>& orders = {}, const std::vector<int>& extra_rows = {}) {
    equations_ = std::make_shared<const Equations>(instant_.system, instant_.knowns, regularisation_.pins, rows_,
                                                   orders, extra_rows);
  }

  void evaluate() {
    const auto& entries = equations_->entries();
    const bool linear = std::ranges::all_of(entries, &Equations::Entry::constant);
    values_ = linear || vantage_ == Vantage::kExact ? instant_.jacobian(*equations_)
                                                    : instant_.nearby_jacobian(*equations_, false);
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (!std::isfinite(values_[i])) values_[i] = generic(i);
    }
    around_ = linear ? values_ : instant_.nearby_jacobian(*equations_, true);
  }

  /// Finds the offsets, and eliminates the system Jacobian that they give. Nothing if there are none.
  std::optional<Elimination> examine() {
    evaluate();
    std::vector<int> leading;
    find_signature(leading);
    std::optional<Offsets> offsets = find_offsets(signature_, instant_.columns());
    if (!offsets) return std::nullopt;
    offsets_ = std::move(*offsets);

    std::ranges::sort(leading);
    std::vector<Position> positions;
    std::vector<double> values;
    for (const int i : leading) {
      const Equations::Entry& entry = equations_->entries()[i];
      if (entry.order + offsets_.rows[entry.output] != offsets_.columns[entry.column]) continue;
      positions.push_back({entry.output, entry.column});
      values.push_back(values_[i]);
    }
    pattern_ = make_pattern(instant_.columns(), std::move(positions), pattern_);
    return Elimination(*pattern_, values, instant_.columns(), instant_.columns(), {.coarse = instant_.coarse});
  }

  /// Also lists the entries that make it up.
  void find_signature(std::vector<int>& leading) {
    const auto& entries = equations_->entries();
    std::vector<int> starts(rows_.size() + 2);
    for (const Equations::Entry& entry : entries) ++starts[entry.output + 2];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<int> by_row(entries.size());
    for (int i = 0; i < std::ssize(entries); ++i) by_row[starts[entries[i].output + 1]++] = i;

    signature_ = {};
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const bool is_sum = rows_[row].sum.size() > 1;
      const std::vector<double>& values = is_sum || vantage_ == Vantage::kAround ? around_ : values_;
      const auto end = by_row.begin() + starts[row + 1];
      const auto key = [&](int i) { return std::pair(entries[i].column, -entries[i].order); };
      std::sort(by_row.begin() + starts[row], end, [&](int a, int b) { return key(a) < key(b); });
      int taken = -1;
      for (auto first = by_row.begin() + starts[row], last = first; first != end; first = last) {
        double sum = 0;
        double terms = 0;
        for (; last != end && key(*last) == key(*first); ++last) {
          sum += values[*last];
          terms += std::fabs(values[*last]);
        }
        const Equations::Entry& entry = entries[*first];
        if (entry.column == taken || std::fabs(sum) <= (is_sum ? kCancelledInSum : kCancelledInRow) * terms) continue;
        taken = entry.column;
        signature_.items.push_back({entry.column, entry.order});
        leading.insert(leading.end(), first, last);
      }
      signature_.starts.push_back(static_cast<int>(signature_.items.size()));
    }
  }

  /// False if it was regular already.
  bool make_regular() {
    regularisation_ = regularise(instant_, values_);
    if (regularisation_.set_aside.empty() && regularisation_.pins.empty()) return false;
    std::vector<bool> aside(instant_.system->rows);
    for (const SetAside& row : regularisation_.set_aside) {
      aside[row.row] = true;
      suspects_.insert(suspects_.end(), row.company.begin(), row.company.end());
    }
    std::erase_if(rows_, [&](const Row& row) { return aside[row.plain]; });
    for (int pin = 0; pin < std::ssize(regularisation_.pins); ++pin) {
      rows_.push_back({.plain = instant_.system->rows + 1 + pin});
    }
    rebuild();
    return true;
  }

  /// Replaces the least differentiated row of each dependency by the sum in which its highest derivatives cancel.
  void repair(NullSpace dependencies) {
    const std::vector<int> chosen = dependencies.separate([&](int vector, int row, int best) {
      const auto cost = [&](int i) { return std::pair(offsets_.rows[i], -std::fabs(dependencies[vector].at(i))); };
      return cost(row) < cost(best);
    });
    std::vector<Row> sums(chosen.size());
    suspects_.clear();
    for (int vector = 0; vector < dependencies.size(); ++vector) {
      if (chosen[vector] >= 0) sums[vector] = weighted_sum(dependencies[vector], chosen[vector]);
    }
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      if (!sums[i].sum.empty()) rows_[chosen[i]] = std::move(sums[i]);
    }
    rebuild();
  }

  Row weighted_sum(const SparseVector& weights, int leader) {
    SparseVector packed;
    for (const auto& [index, weight] : weights) {
      const Row& row = rows_[index];
      const int excess = std::max(0, offsets_.rows[index] - offsets_.rows[leader]);
      SparseVector terms;
      if (row.sum.empty()) terms[row.plain * kOrders + excess] = 1;
      for (const Row::Term& term : row.sum) terms[term.row * kOrders + term.order + excess] = term.weight;
      add_multiple(packed, weight / weights.at(leader), terms);
    }
    Row result;
    for (const auto& [key, weight] : packed) {
      result.sum.push_back({.row = key / kOrders, .order = key % kOrders, .weight = weight});
      if (key / kOrders < instant_.system->rows) suspects_.push_back(key / kOrders);
    }
    return result;
  }

  Structure finish() {
    bool changed = std::ranges::any_of(offsets_.rows, [](int offset) { return offset > 0; });
    for (int i = 0; i < std::ssize(rows_); ++i) {
      if (rows_[i].sum.size() < 2) continue;
      rows_[i].remains.assign(signature_[i].begin(), signature_[i].end());
      rows_[i].cancelled = changed = true;
    }
    std::vector<int> extra_rows;
    extra_rows.reserve(regularisation_.set_aside.size());
    for (const SetAside& aside : regularisation_.set_aside) extra_rows.push_back(aside.row);
    extra_rows.insert(extra_rows.end(), instant_.system->initial_rows.begin(), instant_.system->initial_rows.end());
    if (changed || !extra_rows.empty()) rebuild(offsets_.rows, extra_rows);
    return {equations_, std::move(offsets_), std::move(regularisation_.set_aside), pattern_};
  }

  Instant& instant_;
  Vantage vantage_;
  std::vector<Row> rows_;
  Regularisation regularisation_;
  std::shared_ptr<const Equations> equations_;
  std::vector<double> values_;
  std::vector<double> around_;
  Signature signature_;
  Offsets offsets_;
  std::shared_ptr<const Pattern> pattern_;
  std::vector<int> suspects_;
};

}  // namespace

std::variant<Structure, Fault> analyse(Instant& instant, Vantage vantage,
                                       const std::shared_ptr<const Pattern>& reusable) {
  return Analysis(instant, vantage, reusable).run();
}

}  // namespace isqs

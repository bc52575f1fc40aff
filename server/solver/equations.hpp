#pragma once

#include <memory>
#include <vector>

#include "solver/elimination.hpp"
#include "solver/system.hpp"

namespace isqs {

/// A row that the solver adds to hold an undetermined direction still: weights · x = target.
struct Pin {
  SparseVector weights;
  double target = 0;
};

/// An unknown at one order of derivative.
struct Derivative {
  int column = 0;
  int order = 0;

  auto operator<=>(const Derivative&) const = default;
};

/// One of the system's rows or pins, or a weighted sum of them and their derivatives.
struct Row {
  struct Term {
    int row = 0;  ///< Pins are numbered from `System::rows + 1`.
    int order = 0;
    double weight = 1;
  };

  int plain = 0;                    ///< The row or pin, if it is no sum.
  std::vector<Term> sum;            ///< Otherwise its terms.
  std::vector<Derivative> remains;  ///< Of a sum, once known: each column's highest derivative that does not cancel.
  bool cancelled = false;           ///< Whether `remains` is known.
};

/// Chosen rows, each with its derivatives up to some order, as functions of a point.
///
/// Output `i` is row `i`. The derivatives follow, and then the extra rows, which have none. A point holds derivative
/// `k` of column `j` at `k * columns + j`, which is that derivative's place.
class Equations {
 public:
  struct Entry {
    int output = 0;
    int column = 0;
    int order = 0;
    bool constant = false;
    bool nonlinear = false;
  };

  Equations(std::shared_ptr<const System> system, std::shared_ptr<const std::vector<double>> knowns,
            std::vector<Pin> pins, const std::vector<Row>& rows, const std::vector<int>& orders,
            const std::vector<int>& extra_rows);

  int columns() const { return system_->columns; }
  int outputs() const { return static_cast<int>(row_of_output_.size()); }
  int first_extra() const { return first_extra_; }
  int output(int row, int order) const { return order == 0 ? row : first_derivative_[row] + order - 1; }
  int row_of(int output) const { return row_of_output_[output]; }
  int order_of(int output) const;
  int place(int column, int order) const { return order * columns() + column; }
  int place(const Entry& entry) const { return place(entry.column, entry.order); }
  /// How many numbers a point needs.
  std::size_t point_size() const { return static_cast<std::size_t>(depth_) * columns(); }
  /// The system's rows that go into an output.
  std::vector<int> sources(int output) const;

  /// The Jacobian's entries. Several may share a position.
  const std::vector<Entry>& entries() const { return entries_; }

  void residuals(double time, const std::vector<double>& point, std::vector<double>& scratch, double* out) const;
  /// At four points. `out` must have room for the outputs.
  void residuals(const Points& points, Quads& scratch, Quad* out) const;
  void jacobian(double time, const std::vector<double>& point, std::vector<double>& scratch,
                std::vector<double>& out) const;
  /// For each output, how far it may move when each place moves by its `amounts`.
  std::vector<double> sensitivity(const std::vector<double>& jacobian, const std::vector<double>& amounts) const;

 private:
  /// The instances of a batch whose rows are needed at one order.
  struct Layer {
    const Kernel::Layer* code = nullptr;
    int order = 0;
    Lanes lanes;
    const int* rows = nullptr;
  };
  /// Arrays for a layer that has only some of its batch's instances.
  struct Selection {
    std::vector<int> columns;
    std::vector<int> rows;
    std::vector<double> knowns;
  };
  struct Source {
    int index = 0;
    double weight = 1;
  };

  void add_output(int index, const Row& row, int order);
  void add_layers(const Batch& batch);
  void collect_entries(const std::vector<Row>& rows);
  template <class At, class Numbers>
  void evaluate(const At& at, Numbers& scratch, typename Numbers::value_type* out) const;
  int stride() const { return static_cast<int>(needed_.size()); }

  std::shared_ptr<const System> system_;
  std::shared_ptr<const std::vector<double>> knowns_;
  std::vector<Pin> pins_;
  std::vector<int> needed_;  ///< For each of the system's rows and pins, the highest derivative used, or -1.
  int highest_needed_ = 0;
  int depth_ = 2;
  std::vector<Layer> layers_;
  std::vector<std::unique_ptr<Selection>> selections_;

  std::vector<int> row_of_output_;
  std::vector<int> first_derivative_;
  int first_extra_ = 0;
  std::vector<int> source_starts_{0};
  std::vector<Source> sources_;
  bool as_written_ = false;  ///< The outputs are just the system's rows.

  std::vector<Entry> entries_;
  std::vector<Source> entry_sources_;
  std::size_t raw_entries_ = 0;  ///< The kernels' outputs, and last a 1 for the pins.
};

}  // namespace isqs

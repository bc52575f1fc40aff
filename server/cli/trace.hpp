#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "cli/output.hpp"
#include "formats/csv.hpp"

namespace isqs {

/// Splits lists such as `a,max(b, c),link["1,2"].flow` at the commas between their items, and trims them.
std::vector<std::string> split_lists(const std::vector<std::string>& lists);

/// The CSV that `isqs run` writes to standard output. It only reads the simulation, which must outlive it.
class Trace {
 public:
  /// With no `expressions`, the columns are the inputs, sensors and states that the role sees. With no `interval`, the
  /// rows are the first and the last.
  static Result<Trace> create(const Simulation& simulation, const AddedParts& added, const Role* role,
                              const std::vector<std::string>& expressions, std::optional<double> interval);

  /// Writes the next row if it is due before `time`, and tells whether it did. One that is due at `time` waits for
  /// the world to settle there.
  bool write_row_before(double time);
  /// Writes the row of the present time, which is `until` if they differ only by rounding. Tells whether all rows
  /// were written.
  Result<void> finish(std::optional<double> until);
  bool failed() const { return output_.failed(); }
  /// The expressions that named nothing at any time.
  std::vector<std::string> always_empty() const;

 private:
  struct Column {
    std::string name;
    Type type;
    std::shared_ptr<const Script> expression;  ///< Or else:
    VariableId variable;
    bool had_value = false;
  };

  Trace(const Simulation& simulation, const Role* role, std::optional<double> interval)
      : simulation_(&simulation), role_(role), interval_(interval) {}

  void choose_columns();
  double row_time(std::int64_t row) const;
  void write_header();
  void write_row(double time, double at);
  Reading read(const Column& column, double at) const;
  void write_cells(Column& column, double at);

  const Simulation* simulation_;
  const Role* role_;
  std::optional<double> interval_;
  std::vector<Column> columns_;
  std::int64_t rows_ = 0;
  double next_ = 0;
  std::optional<double> last_;
  CsvLine line_;
  Output output_;
};

}  // namespace isqs

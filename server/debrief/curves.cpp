#include "debrief/curves.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace isqs::debrief {
namespace {

constexpr std::size_t kMostCurves = 6;
constexpr std::size_t kMostTried = 48;
constexpr double kSlices = 300;
constexpr double kLeastMovement = 1e-4;

using Point = std::pair<double, double>;

/// Keeps the first, lowest, highest and last point of each slice of time.
class Thinner {
 public:
  Thinner(const VariableInfo& variable, std::size_t column, double end)
      : curve_{variable.path, variable.declaration->type.unit.text},
        unit_(variable.declaration->type.unit),
        column_(column),
        slice_width_(end / kSlices) {}

  void add(const ValueRow& row) {
    const double value = column_ < row.values.size() ? (row.values[column_] - unit_.offset) / unit_.factor : NAN;
    const double slice = std::floor(row.time / slice_width_);
    if (!slice_.empty() && (slice != slice_number_ || std::isnan(value) != std::isnan(slice_.back().second))) close();
    slice_number_ = slice;
    slice_.emplace_back(row.time, value);
    lowest_ = std::fmin(lowest_, value);
    highest_ = std::fmax(highest_, value);
  }

  bool moved() const {
    return highest_ - lowest_ > kLeastMovement * std::max({std::abs(lowest_), std::abs(highest_), kLeastMovement});
  }

  Curve finish() {
    if (!slice_.empty()) close();
    return std::move(curve_);
  }

 private:
  void close() {
    const auto [low, high] = std::ranges::minmax_element(slice_, {}, &Point::second);
    for (auto point = slice_.begin(); point != slice_.end(); ++point) {
      if (point == slice_.begin() || point == low || point == high || point + 1 == slice_.end()) {
        curve_.points.push_back(*point);
      }
    }
    slice_.clear();
  }

  Curve curve_;
  Unit unit_;
  std::size_t column_;
  double slice_width_;
  double slice_number_ = 0;
  std::vector<Point> slice_;
  double lowest_ = std::numeric_limits<double>::infinity();
  double highest_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

Result<std::vector<Curve>> curves_of(const StoredView& stored, const std::vector<PartInfo>& parts, double end) {
  std::vector<Curve> curves;
  if (end <= 0) return curves;
  std::map<std::string_view, std::size_t> columns;
  for (const std::string& name : stored.variables()) columns.emplace(name, columns.size());

  std::vector<Thinner> tried;
  for (const bool sensors : {true, false}) {
    for (const PartInfo& part : parts) {
      for (const VariableInfo& variable : part.variables) {
        const Member& declaration = *variable.declaration;
        const bool wanted = sensors ? declaration.kind == Member::Kind::kSensor : variable.state;
        const auto column = columns.find(variable.path);
        if (wanted && declaration.type.kind == Type::Kind::kNumber && column != columns.end() &&
            tried.size() < kMostTried) {
          tried.emplace_back(variable, column->second, end);
        }
      }
    }
  }
  const auto read = stored.values(0, end, [&](const ValueRow& row) {
    for (Thinner& one : tried) one.add(row);
    return true;
  });
  if (!read) return read.error();
  for (Thinner& one : tried) {
    if (one.moved() && curves.size() < kMostCurves) curves.push_back(one.finish());
  }
  return curves;
}

}  // namespace isqs::debrief

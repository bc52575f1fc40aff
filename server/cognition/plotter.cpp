#include "cognition/plotter.hpp"

#include <fmt/format.h>

#include <cmath>

namespace isqs {
namespace {

constexpr std::size_t kMostVariables = 32;
constexpr int kIntervals = 400;

}  // namespace

Result<Plotter> Plotter::create(const Simulation& simulation, const std::vector<std::string>& paths, double until,
                                const Role* role) {
  if (paths.size() > kMostVariables) {
    return Error{Reason::kInvalidArgument, fmt::format("`what if` traces at most {} variables", kMostVariables)};
  }
  Plotter plotter;
  plotter.from_ = simulation.time();
  plotter.until_ = until;
  for (const std::string& path : paths) {
    const auto variable = check_expression(simulation.program(), {"traced", path}, simulation.added_parts(), role);
    if (!variable) return variable.error();
    const Type& type = (*variable)->expression->type;
    if (type.size > 0 ||
        (type.kind != Type::Kind::kNumber && type.kind != Type::Kind::kInt && type.kind != Type::Kind::kBool)) {
      return Error{Reason::kInvalidArgument, quote(path) + " cannot be traced: it is no single number or Bool"};
    }
    plotter.variables_.push_back(*variable);
    plotter.courses_.push_back({path});
  }
  return plotter;
}

void Plotter::draw_ahead(Simulation& simulation) {
  if (courses_.empty()) return;
  for (const double horizon = simulation.horizon(); next_ < kIntervals; ++next_) {
    const double time = from_ + (until_ - from_) * next_ / kIntervals;
    if (time >= horizon) return;
    add(simulation, time);
  }
}

void Plotter::add(const Simulation& simulation, double time) {
  for (std::size_t i = 0; i < courses_.size(); ++i) {
    const Result<Reading> reading = simulation.read(*variables_[i], time);
    courses_[i].times.push_back(time);
    courses_[i].values.push_back(reading && !reading->numbers.empty() ? reading->numbers.front() : std::nan(""));
  }
}

}  // namespace isqs

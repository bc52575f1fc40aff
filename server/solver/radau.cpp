#include "solver/radau.hpp"

#include <algorithm>
#include <cmath>

namespace isqs {
namespace {

using Matrix = std::array<std::array<double, 3>, 3>;

// The inverse of the method's matrix is kToStages * (kGamma, and the pair kAlpha ± i kBeta) * kFromStages. So one
// Newton step for all three stages is one real and one complex solve (Hairer and Wanner, section IV.8).
constexpr double kGamma = 3.637834252744495732;
constexpr double kAlpha = 2.681082873627752134;
constexpr double kBeta = 3.050430199247410569;
constexpr Matrix kToStages{{{9.1232394870892942792e-02, -0.14125529502095420843, -3.0029194105147424492e-02},
                            {0.24171793270710701896, 0.20412935229379993199, 0.38294211275726193779},
                            {0.96604818261509293619, 1, 0}}};
constexpr Matrix kFromStages{{{4.3255798900631553510, 0.33919925181580986954, 0.54177053993587487119},
                              {-4.1787185915519047273, -0.32768282076106238708, 0.47662355450055045196},
                              {-0.50287263494578687595, 2.5719269498556054292, -0.59603920482822492497}}};

constexpr int kMostIterations = 10;
constexpr int kFailuresAtKink = 2;
// Newton stops at this share of the tolerance. A tenth fails at a high index.
constexpr double kNewtonAccuracy = 0.01;
constexpr double kSlowContraction = 0.01;
// Turns the response to the defect at a step's start into the size of the interpolant's error.
constexpr double kStartDefectWeight = 0.25;

void combine(const std::array<double, 3>& weights, const std::array<std::vector<double>, 3>& stages,
             std::vector<double>& out) {
  const double* __restrict first = stages[0].data();
  const double* __restrict second = stages[1].data();
  const double* __restrict third = stages[2].data();
  const auto [a, b, c] = weights;
  double* __restrict result = out.data();
  const std::size_t size = out.size();
  for (std::size_t i = 0; i < size; ++i) result[i] = a * first[i] + b * second[i] + c * third[i];
}

std::array<double, 3> rate_weights(double share, double length) {
  const auto [a, b, c] = radau_weights(share, 1);
  return {a / length, b / length, c / length};
}

}  // namespace

std::array<double, 3> radau_weights(double share, int derivative) {
  std::array<double, 3> weights{};
  for (int i = 0; i < 3; ++i) {
    const double own = kRadauNodes[i];
    const double p = kRadauNodes[(i + 1) % 3];
    const double q = kRadauNodes[(i + 2) % 3];
    const std::array<double, 4> numerators{share * (share - p) * (share - q), (3 * share - 2 * (p + q)) * share + p * q,
                                           6 * share - 2 * (p + q), 6};
    weights[i] = derivative < 4 ? numerators[derivative] / (own * (own - p) * (own - q)) : 0;
  }
  return weights;
}

Radau::Radau(std::shared_ptr<const ReducedSystem> system, const Instant& instant)
    : system_(std::move(system)), start_(instant.time) {
  system_->from_point(instant.point, y_, rates_);
  scales_ = Scales(*system_, instant.unknowns, y_, instant.tolerance);
  resize();
  std::transform(instant.floors.begin(), instant.floors.begin() + instant.columns(), real_side_.begin(),
                 [](double floor) { return floor / kRoundingMargin; });
  scales_.raise_floors(real_side_);
}

void Radau::resize() {
  const std::size_t size = system_->pattern()->size();
  for (Stages* stages : {&stages_, &trial_, &residuals_}) stages->fill(std::vector<double>(size));
  for (auto* values : {&stage_y_, &stage_rates_, &real_side_, &errors_}) values->assign(size, 0);
  y_.resize(size);
  rates_.resize(size);
  complex_side_.resize(2 * size);
  real_ = SparseLu(system_->pattern(), false);
  complex_ = SparseLu(system_->pattern(), true);
  factored_length_ = 0;
  jacobians_wanted_ = true;
  jacobians_fresh_ = false;
  contraction_ = 1;
}

void Radau::change_system(std::shared_ptr<const ReducedSystem> system) {
  system_->to_point(y_.data(), rates_.data(), work_.point);
  system_ = std::move(system);
  system_->from_point(work_.point, y_, rates_);
  scales_ = scales_.carried_to(*system_, y_);
  resize();
}

Radau::Attempt Radau::attempt(double length, Counters& counters) {
  Attempt outcome;
  while (true) {
    const bool new_length = std::fabs(length - factored_length_) > 1e-6 * length;
    const bool update = !jacobians_fresh_ && (jacobians_wanted_ || new_length);
    if (update) update_jacobians(length, counters);
    const bool factored = (!update && !new_length) || factor(length, counters);
    if (factored && update) raise_floors();
    predict(length);
    outcome = {};
    if (factored && iterate(length, outcome, counters)) break;
    contraction_ = 1;
    if (!update && !jacobians_fresh_) {
      jacobians_wanted_ = true;
      continue;
    }
    if (++failures_ < kFailuresAtKink || !factored || outcome.undefined) return outcome;
    if (!cross_kink(length, outcome, counters)) return outcome;
    break;
  }
  failures_ = 0;
  std::swap(stages_, trial_);
  length_ = length;
  has_step_ = outcome.converged = true;
  outcome.error = estimate_error(counters);
  outcome.undefined = !std::isfinite(outcome.error);
  return outcome;
}

// At a kink in an algebraic row no step is short enough for the slope of the near side to serve on the far side.
bool Radau::cross_kink(double length, Attempt& outcome, Counters& counters) {
  predict(length);
  evaluate_stages(length, counters);
  correct_stages();
  for (std::size_t i = 0; i < y_.size(); ++i) stage_y_[i] = y_[i] + trial_[2][i];
  combine(rate_weights(1, length), trial_, stage_rates_);
  ++counters.jacobians;
  system_->jacobians(start_ + length, stage_y_.data(), stage_rates_.data(), work_, by_value_, by_rate_);
  jacobians_fresh_ = false;
  outcome = {};
  const bool converged = factor(length, counters) && iterate(length, outcome, counters);
  jacobians_wanted_ = true;
  contraction_ = 1;
  return converged;
}

void Radau::predict(double length) {
  // No change at all suits a stiff start, but not a row that is nonlinear in a rate. So the two take turns.
  if (failures_ % 2 == 1) {
    for (int stage = 0; stage < 3; ++stage) {
      for (std::size_t i = 0; i < y_.size(); ++i) trial_[stage][i] = kRadauNodes[stage] * length * rates_[i];
    }
    return;
  }
  const double origin = has_step_ ? 0 : 1;
  const std::array<double, 3> at_origin = radau_weights(origin, 0);
  for (int stage = 0; stage < 3; ++stage) {
    std::array<double, 3> weights = radau_weights(origin + kRadauNodes[stage] * length / length_, 0);
    // Far beyond the step that it comes from, a cubic is a worse guess than no change at all.
    for (int i = 0; i < 3; ++i) weights[i] = length > 10 * length_ ? 0 : weights[i] - at_origin[i];
    combine(weights, stages_, trial_[stage]);
  }
}

void Radau::update_jacobians(double length, Counters& counters) {
  ++counters.jacobians;
  jacobians_wanted_ = false;
  jacobians_fresh_ = system_->jacobians(start_, y_.data(), rates_.data(), work_, by_value_, by_rate_);
  if (jacobians_fresh_) return;
  // A square root that starts from 0 has a slope only further in, which depends on the step.
  const double lead = kRadauNodes[1] * length;
  for (std::size_t i = 0; i < y_.size(); ++i) stage_y_[i] = y_[i] + lead * rates_[i];
  system_->jacobians(start_ + lead, stage_y_.data(), rates_.data(), work_, by_value_, by_rate_);
}

bool Radau::factor(double length, Counters& counters) {
  ++counters.factorizations;
  std::vector<double>& real = real_.values();
  std::vector<double>& complex = complex_.values();
  for (std::size_t i = 0; i < real.size(); ++i) {
    const double mass = by_rate_[i] / length;
    real[i] = by_value_[i] + kGamma * mass;
    complex[2 * i] = by_value_[i] + kAlpha * mass;
    complex[2 * i + 1] = kBeta * mass;
  }
  const bool regular = real_.factor() && complex_.factor();
  factored_length_ = regular ? length : 0;
  return regular;
}

void Radau::raise_floors() {
  const Pattern& pattern = *system_->pattern();
  std::ranges::fill(real_side_, 0.0);
  for (int column = 0; column < pattern.size(); ++column) {
    for (int i = pattern.column_starts()[column]; i < pattern.column_starts()[column + 1]; ++i) {
      real_side_[pattern.rows()[i]] += std::fabs(by_value_[i] * y_[column]) + std::fabs(by_rate_[i] * rates_[column]);
    }
  }
  for (std::size_t row = 0; row < real_side_.size(); ++row) real_side_[row] *= kEpsilon * generic(row);
  real_.solve(real_side_.data());
  scales_.raise_floors(real_side_);
}

bool Radau::iterate(double length, Attempt& outcome, Counters& counters) {
  double previous = 0;
  double remaining = std::pow(std::max(contraction_, kEpsilon), 0.8);
  undefined_row_ = -1;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    evaluate_stages(length, counters);
    correct_stages();
    // While something grows from nothing its allowance changes too, and corrections cannot be compared.
    const bool unsettled = outcome.grew;
    if (iteration == 0 || unsettled) outcome.grew = scales_.consider(y_, trial_[0], trial_[2]);
    double size = std::max(
        {scales_.norm(residuals_[0].data()), scales_.norm(residuals_[1].data()), scales_.norm(residuals_[2].data())});
    if (size > 1 / kEpsilon && std::isfinite(size) && !unsettled) {
      outcome.grew = scales_.consider(y_, trial_[0], trial_[2]);
      size = previous = kInfinity;
      continue;
    }
    if (!std::isfinite(size)) {
      outcome.undefined = undefined_row_ >= 0;
      return false;
    }
    if (iteration > 0 && std::isfinite(previous)) {
      const double ratio = size / previous;
      if (ratio >= 0.9 && size > kNewtonAccuracy && !(outcome.grew || iteration == 1)) return false;
      remaining = contraction_ = ratio < 0.5 ? ratio / (1 - ratio) : 1;
      jacobians_wanted_ = ratio > kSlowContraction && size > kNewtonAccuracy;
    } else {
      contraction_ = remaining;
    }
    // An iteration that runs away takes its allowances with it, and so may seem to contract.
    if (remaining * size <= kNewtonAccuracy && (size <= 1 || !outcome.grew)) return true;
    previous = size;
  }
  return false;
}

void Radau::evaluate_stages(double length, Counters& counters) {
  counters.residuals += 3;
  for (int stage = 0; stage < 3; ++stage) {
    for (std::size_t i = 0; i < y_.size(); ++i) stage_y_[i] = y_[i] + trial_[stage][i];
    combine(rate_weights(kRadauNodes[stage], length), trial_, stage_rates_);
    system_->residuals(start_ + kRadauNodes[stage] * length, stage_y_.data(), stage_rates_.data(), work_,
                       residuals_[stage].data());
  }
}

// It leaves the corrections in place of the residuals.
void Radau::correct_stages() {
  const std::size_t size = y_.size();
  double* __restrict first = residuals_[0].data();
  double* __restrict second = residuals_[1].data();
  double* __restrict third = residuals_[2].data();
  double* __restrict real = real_side_.data();
  double* __restrict complex = complex_side_.data();
  const auto mixed = [](const std::array<double, 3>& weights, double a, double b, double c) {
    return weights[0] * a + weights[1] * b + weights[2] * c;
  };
  for (std::size_t i = 0; i < size; ++i) {
    real[i] = mixed(kFromStages[0], first[i], second[i], third[i]);
    complex[2 * i] = mixed(kFromStages[1], first[i], second[i], third[i]);
    complex[2 * i + 1] = mixed(kFromStages[2], first[i], second[i], third[i]);
  }
  const auto undefined = std::ranges::find_if(real_side_, [](double value) { return !std::isfinite(value); });
  if (undefined != real_side_.end()) undefined_row_ = static_cast<int>(undefined - real_side_.begin());
  real_.solve(real);
  complex_.solve(complex);
  for (std::size_t i = 0; i < size; ++i) {
    first[i] = mixed(kToStages[0], real[i], complex[2 * i], complex[2 * i + 1]);
    second[i] = mixed(kToStages[1], real[i], complex[2 * i], complex[2 * i + 1]);
    third[i] = mixed(kToStages[2], real[i], complex[2 * i], complex[2 * i + 1]);
  }
  for (int stage = 0; stage < 3; ++stage) {
    for (std::size_t i = 0; i < size; ++i) trial_[stage][i] -= residuals_[stage][i];
  }
}

// The usual estimate, from the defect at the start, sees a kink before the first stage but no algebraic variable.
// The defect late in the step sees those.
double Radau::estimate_error(Counters& counters) {
  const Pattern& pattern = *system_->pattern();
  combine(rate_weights(0, length_), stages_, stage_rates_);
  std::ranges::fill(real_side_, 0.0);
  for (int column = 0; column < pattern.size(); ++column) {
    const double defect = kStartDefectWeight * (stage_rates_[column] - rates_[column]);
    for (int i = pattern.column_starts()[column]; i < pattern.column_starts()[column + 1]; ++i) {
      real_side_[pattern.rows()[i]] += by_rate_[i] * defect;
    }
  }
  real_.solve(real_side_.data());

  ++counters.residuals;
  interpolate(kRadauProbe, stage_y_, stage_rates_);
  system_->residuals(start_ + kRadauProbe * length_, stage_y_.data(), stage_rates_.data(), work_, errors_.data());
  const auto undefined = std::ranges::find_if(errors_, [](double value) { return !std::isfinite(value); });
  if (undefined != errors_.end()) {
    undefined_row_ = static_cast<int>(undefined - errors_.begin());
    return kInfinity;
  }
  real_.solve(errors_.data());
  for (std::size_t i = 0; i < errors_.size(); ++i)
    errors_[i] = std::max(std::fabs(errors_[i]), std::fabs(real_side_[i]));
  return scales_.norm(errors_.data());
}

void Radau::extrapolate(double length) {
  for (int stage = 0; stage < 3; ++stage) {
    for (std::size_t i = 0; i < y_.size(); ++i) stages_[stage][i] = kRadauNodes[stage] * length * rates_[i];
  }
  length_ = length;
  has_step_ = true;
}

void Radau::reject(double error, bool first) {
  scales_.remember_trial(error);
  if (first) return;
  scales_.expect(errors_);
  expected_until_ = std::max(expected_until_, start_ + length_);
}

void Radau::accept() {
  combine(rate_weights(1, length_), stages_, rates_);
  for (std::size_t i = 0; i < y_.size(); ++i) y_[i] += stages_[2][i];
  start_ += length_;
  if (start_ >= expected_until_) scales_.forget_expected();
  scales_.accept(y_, errors_);
  has_step_ = jacobians_fresh_ = false;
}

void Radau::forget_pivots() {
  real_.forget_pivots();
  complex_.forget_pivots();
  factored_length_ = 0;
}

void Radau::interpolate(double share, std::vector<double>& y, std::vector<double>& rates) const {
  combine(radau_weights(share, 0), stages_, y);
  for (std::size_t i = 0; i < y.size(); ++i) y[i] += y_[i];
  combine(rate_weights(share, length_), stages_, rates);
}

double Radau::value(int column, int order, double time) const {
  int derivative = 0;
  ReducedSystem::Slot slot = system_->slot(column, order);
  for (; slot.index < 0; ++derivative) slot = system_->slot(column, --order);
  if (slot.is_rate) ++derivative;
  // At the start, what the restart or the last step solved for is better than the interpolant's slope.
  const bool solved = derivative == 0 || (derivative == 1 && order <= system_->structure().offsets.columns[column]);
  if (!has_step_ || (time == start_ && solved && slot.is_rate == (derivative == 1))) {
    return derivative > 1 ? 0 : (derivative == 0 ? y_ : rates_)[slot.index];
  }
  const auto [a, b, c] = radau_weights((time - start_) / length_, derivative);
  double change = a * stages_[0][slot.index] + b * stages_[1][slot.index] + c * stages_[2][slot.index];
  for (int i = 0; i < derivative; ++i) change /= length_;
  return derivative == 0 ? y_[slot.index] + change : change;
}

void Radau::point_at(double time, Workspace& work) const {
  if (!has_step_ || time == start_) {
    system_->to_point(y_.data(), rates_.data(), work.point);
    return;
  }
  std::vector<double> y(y_.size());
  std::vector<double> rates(y_.size());
  interpolate((time - start_) / length_, y, rates);
  system_->to_point(y.data(), rates.data(), work.point);
}

Fault Radau::fault() const {
  if (undefined_row_ >= 0 && undefined_row_ < system_->equations().first_extra()) {
    return {.kind = Fault::Kind::kUndefined, .rows = system_->equations().sources(undefined_row_)};
  }
  Fault fault{.kind = Fault::Kind::kCollapse};
  if (system_->size() == 0) return fault;
  const int column = system_->components()[scales_.worst(has_step_ ? errors_ : residuals_[2]) % system_->size()].column;
  fault.columns.push_back(column);
  for (const Equations::Entry& entry : system_->equations().entries()) {
    if (entry.column != column) continue;
    for (const int row : system_->equations().sources(entry.output)) fault.rows.push_back(row);
  }
  return fault;
}

}  // namespace isqs

#include "solver/radau.hpp"

#include <algorithm>
#include <cmath>

#include "solver/wide.hpp"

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

// The method's own matrix, which turns the stages' rates into their increments.
constexpr Matrix kButcher{{{0.19681547722366042587, -0.065535425850198388109, 0.023770974348220152420},
                           {0.39442431473908727700, 0.29207341166522846302, -0.041548752125997930198},
                           {0.37640306270046727505, 0.51248582618842161384, 0.11111111111111111111}}};

constexpr int kMostIterations = 10;
constexpr int kFailuresAtKink = 2;
// Newton stops at this share of the tolerance. A tenth fails at a high index.
constexpr double kNewtonAccuracy = 0.01;
constexpr double kSlowContraction = 0.01;
// The error is estimated from the last residuals, so a correction of more tolerances than this is never the last.
constexpr double kNearMiss = 10;
// A contraction that is not measured again is taken to double at each step, and to grow by this too.
constexpr double kContractionDrift = 1e-4;
// Turns the response to the defect at a step's start into the size of the interpolant's error.
constexpr double kStartDefectWeight = 0.25;

// On a smooth solution the estimate from the start is 1.18 times that from the probe.
constexpr double kAgreement = 1.5;
constexpr double kSlightShift = 0.3;

constexpr std::array<double, 4> kShares{kRadauNodes[0], kRadauNodes[1], kRadauNodes[2], kRadauProbe};

using Weights = std::array<double, 3>;

[[gnu::always_inline]] inline double combined(const Weights& weights, const Quad& stages) {
  return weights[0] * stages[0] + weights[1] * stages[1] + weights[2] * stages[2];
}

void slopes(const Weights& weights, const Quads& stages, std::vector<double>& out) {
  widely([&] {
    const Weights w = weights;
    const Quad* const in = stages.data();
    double* const result = out.data();
    const std::size_t size = out.size();
    each(size / 4, [&](std::size_t i) {
      const std::array<Quad, 3> lanes = first_lanes(in + 4 * i);
      put_quad(w[0] * lanes[0] + w[1] * lanes[1] + w[2] * lanes[2], result + 4 * i);
    });
    for (std::size_t i = size - size % 4; i < size; ++i) result[i] = combined(weights, in[i]);
  });
}

const Weights& probe_weights() {
  static const Weights weights = radau_weights(kRadauProbe, 0);
  return weights;
}

/// From the residuals to the lanes of a `StageLu`. The second is the defect at the probe, less the part of it that
/// the coming correction removes along with the stages' own.
const Mixer& from_stages() {
  static const Mixer mixer(
      [](int lane) {
        const auto [a, b, c] = probe_weights();
        return lane == 1 ? Weights{-a, -b, -c} : kFromStages[std::max(0, lane - 1)];
      },
      {0, 1, 0, 0});
  return mixer;
}

const Mixer& to_stages() {
  static const Mixer mixer([](int lane) {
    if (lane < 3) return kToStages[lane];
    Weights weights{};
    for (int i = 0; i < 3; ++i) {
      for (int stage = 0; stage < 3; ++stage) weights[i] += probe_weights()[stage] * kToStages[stage][i];
    }
    return weights;
  });
  return mixer;
}

std::array<double, 3> rate_weights(double share, double length) {
  const auto [a, b, c] = radau_weights(share, 1);
  return {a / length, b / length, c / length};
}

/// The interpolant's slope is a parabola through the stages' rates, and misses the rate at the start. A cubic through
/// all four foretells the next step's rates better: by this much in its increments, for each unit of the miss.
std::array<double, 4> bend_weights(double length, double last_length) {
  const auto cubic = [](double share) { return (share - kRadauNodes[0]) * (share - kRadauNodes[1]) * (share - 1); };
  std::array<double, 4> weights{};
  for (int stage = 0; stage < 3; ++stage) {
    for (int i = 0; i < 3; ++i) {
      weights[stage] -= length * kButcher[stage][i] * cubic(1 + kRadauNodes[i] * length / last_length) / cubic(0);
    }
    weights[3] += probe_weights()[stage] * weights[stage];
  }
  return weights;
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

Radau::Radau(std::shared_ptr<const ReducedSystem> system, const Instant& instant, const Radau* previous)
    : system_(std::move(system)), start_(instant.time) {
  system_->from_point(instant.point, y_, rates_);
  scales_ = Scales(*system_, instant.unknowns, y_, instant.tolerance);
  resize();
  if (previous != nullptr) factors_.take_pivots(previous->factors_);
  std::vector<double> response(y_.size());
  std::transform(instant.floors.begin(), instant.floors.begin() + instant.columns(), response.begin(),
                 [](double floor) { return floor / kRoundingMargin; });
  scales_.raise_floors(response);
}

void Radau::resize() {
  const std::size_t size = system_->pattern()->size();
  stages_.assign(size, Quad{});
  errors_.assign(size, 0);
  slope_misses_.assign(size, 0);
  steps_in_a_row_ = 0;
  y_.resize(size);
  rates_.resize(size);
  factors_ = StageLu(system_->pattern());
  factored_length_ = 0;
  jacobians_wanted_ = true;
  jacobians_fresh_ = false;
  contraction_ = 1;
  least_converged_ = 0;
}

void Radau::make_room() {
  const std::size_t size = y_.size();
  room_.trial.resize(size);
  room_.values.resize(2 * size);
  room_.defects.resize(size);
  room_.at_probe.resize(size);
  room_.shifts.resize(size);
}

void Radau::change_system(std::shared_ptr<const ReducedSystem> system) {
  std::vector<double> point;
  system_->to_point(y_.data(), rates_.data(), point);
  system_ = std::move(system);
  system_->from_point(point, y_, rates_);
  scales_ = scales_.carried_to(*system_, y_);
  resize();
  room_ = {};
}

Radau::Attempt Radau::attempt(double length, Counters& counters) {
  make_room();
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
    if (factored) least_converged_ = scales_.worst([&](int i) { return room_.corrections[i][2]; });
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
  std::swap(stages_, room_.trial);
  length_ = length;
  has_step_ = outcome.converged = true;
  outcome.error = estimate_error();
  outcome.undefined = !std::isfinite(outcome.error);
  return outcome;
}

// At a kink in an algebraic row no step is short enough for the slope of the near side to serve on the far side.
bool Radau::cross_kink(double length, Attempt& outcome, Counters& counters) {
  predict(length);
  evaluate_stages(length, counters);
  correct_stages();
  room_.y = y_;
  room_.rates.resize(y_.size());
  const Weights at_end = rate_weights(1, length);
  for (std::size_t i = 0; i < y_.size(); ++i) {
    room_.y[i] += room_.trial[i][2];
    room_.rates[i] = combined(at_end, room_.trial[i]);
  }
  ++counters.jacobians;
  system_->jacobians(start_ + length, room_.y.data(), room_.rates.data(), room_.system, by_value_, by_rate_);
  jacobians_fresh_ = false;
  outcome = {};
  const bool converged = factor(length, counters) && iterate(length, outcome, counters);
  jacobians_wanted_ = true;
  contraction_ = 1;
  return converged;
}

void Radau::follow_rates(double length, Quads& stages) const {
  const Quad times = Quad{kShares[0], kShares[1], kShares[2], kShares[3]} * length;
  for (std::size_t i = 0; i < y_.size(); ++i) stages[i] = times * rates_[i];
}

void Radau::predict(double length) {
  // No change at all suits a stiff start, but not a row that is nonlinear in a rate. So the two take turns.
  if (failures_ % 2 == 1) return follow_rates(length, room_.trial);
  const double origin = has_step_ ? 0 : 1;
  const Weights at_origin = radau_weights(origin, 0);
  const auto extended = [&](int lane) {
    Weights weights = radau_weights(origin + kShares[lane] * length / length_, 0);
    // Far beyond the step that it comes from, a cubic is a worse guess than no change at all.
    for (int i = 0; i < 3; ++i) weights[i] = length > 10 * length_ ? 0 : weights[i] - at_origin[i];
    return weights;
  };
  // A restart gives no rates for algebraic variables, so the first step's miss says nothing.
  const bool bends = !has_step_ && steps_in_a_row_ > 1 && length < 2 * length_;
  const Mixer ahead(extended, bends ? bend_weights(length, length_) : std::array<double, 4>{});
  widely([&] {
    const Mixer mix = ahead;
    const Quad* const stages = stages_.data();
    const double* const misses = slope_misses_.data();
    Quad* const trial = room_.trial.data();
    each(y_.size(), [&](std::size_t i) { trial[i] = mix(stages[i], misses[i]); });
  });
}

void Radau::update_jacobians(double length, Counters& counters) {
  ++counters.jacobians;
  jacobians_wanted_ = false;
  jacobians_fresh_ = system_->jacobians(start_, y_.data(), rates_.data(), room_.system, by_value_, by_rate_);
  if (jacobians_fresh_) return;
  // A square root that starts from 0 has a slope only further in, which depends on the step.
  const double lead = kRadauNodes[1] * length;
  room_.y = y_;
  for (std::size_t i = 0; i < y_.size(); ++i) room_.y[i] += lead * rates_[i];
  system_->jacobians(start_ + lead, room_.y.data(), rates_.data(), room_.system, by_value_, by_rate_);
}

bool Radau::factor(double length, Counters& counters) {
  ++counters.factorizations;
  const bool regular = factors_.factor(by_value_, by_rate_, kGamma / length, {kAlpha / length, kBeta / length});
  factored_length_ = regular ? length : 0;
  return regular;
}

void Radau::raise_floors() {
  const Pattern& pattern = *system_->pattern();
  std::vector<double>& noise = room_.y;
  noise.assign(y_.size(), 0);
  for (int column = 0; column < pattern.size(); ++column) {
    for (int i = pattern.column_starts()[column]; i < pattern.column_starts()[column + 1]; ++i) {
      noise[pattern.rows()[i]] += std::fabs(by_value_[i] * y_[column]) + std::fabs(by_rate_[i] * rates_[column]);
    }
  }
  for (std::size_t row = 0; row < noise.size(); ++row) room_.defects[row] = Duo{noise[row] *= kEpsilon * generic(row)};
  factors_.solve(room_.defects, room_.responses);
  std::vector<double>& response = room_.rates;
  response.resize(y_.size());
  double largest = 0;
  for (std::size_t i = 0; i < y_.size(); ++i) {
    response[i] = std::fabs(room_.responses[i][0]);
    largest = larger(largest, response[i]);
  }
  // A response that cancels exactly here need not in the next solve: its terms have rounding errors of their own.
  std::vector<double> traces = factors_.terms(noise);
  for (double& trace : traces) trace = kEpsilon * std::min(largest, trace);
  scales_.raise_floors(response);
  scales_.overlook(traces);
}

bool Radau::iterate(double length, Attempt& outcome, Counters& counters) {
  double previous = 0;
  double remaining = std::min(1.0, (2 * contraction_ + kContractionDrift) * std::max(1.0, length / length_));
  undefined_row_ = -1;
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    evaluate_stages(length, counters);
    correct_stages();
    // While something grows from nothing its allowance changes too, and corrections cannot be compared.
    const bool unsettled = outcome.grew;
    if (iteration == 0 || unsettled) outcome.grew = scales_.consider(y_, room_.trial);
    const double size = scales_.norm(room_.corrections);
    if (size > 1 / kEpsilon && std::isfinite(size) && !unsettled) {
      outcome.grew = scales_.consider(y_, room_.trial);
      previous = kInfinity;
      continue;
    }
    if (!std::isfinite(size)) {
      undefined_row_ = undefined_row();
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
    if (remaining * size <= kNewtonAccuracy && size <= (outcome.grew ? 1 : kNearMiss)) return true;
    previous = size;
  }
  return false;
}

void Radau::evaluate_stages(double length, Counters& counters) {
  counters.residuals += 4;
  const Mixer slopes([&](int lane) { return rate_weights(kShares[lane], length); });
  widely([&] {
    const Mixer mix = slopes;
    const double* const y = y_.data();
    const Quad* const trial = room_.trial.data();
    Quad* const values = room_.values.data();
    Quad* const rates = values + y_.size();
    each(y_.size(), [&](std::size_t i) {
      rates[i] = mix(trial[i]);
      values[i] = trial[i] + y[i];
    });
  });
  std::array<double, 4> times{};
  std::ranges::transform(kShares, times.begin(), [&](double share) { return start_ + share * length; });
  system_->residuals(times, room_.values, room_.system, room_.residuals);
}

void Radau::correct_stages() {
  factors_.solve(room_.residuals, from_stages(), room_.corrections);
  widely([this] {
    const Mixer to = to_stages();
    Quad* const corrections = room_.corrections.data();
    Quad* const trial = room_.trial.data();
    double* const at_probe = room_.at_probe.data();
    each(y_.size(), [&](std::size_t i) {
      const auto* solved = reinterpret_cast<const double*>(corrections + i);
      at_probe[i] = solved[1];
      const Quad correction = to(solved[0], solved[2], solved[3]);
      corrections[i] = correction;
      trial[i] -= correction;
    });
  });
}

int Radau::undefined_row() const {
  for (int row = 0; row < std::ssize(y_); ++row) {
    for (int lane = 0; lane < 4; ++lane) {
      if (!std::isfinite(room_.residuals[row][lane])) return row;
    }
  }
  return -1;
}

// The usual estimate, from the defect at the start, sees a kink before the first stage but no algebraic variable.
// The defect at the probe sees those, and Newton's last solve has all but given its response.
double Radau::estimate_error() {
  const Weights weights = rate_weights(0, length_);
  const Weights at_probe = probe_weights();
  // The last correction has shifted the defect at the probe by this share of its own defect at the start.
  const double shift_share = at_probe[0] + at_probe[1] + at_probe[2] - 1;
  slopes(weights, stages_, slope_misses_);
  slopes(weights, room_.corrections, room_.shifts);

  // Unless the step is stiff, a state's response to a defect in its rate is known without a solve.
  const double response = length_ / kGamma;
  widely([&] {
    const double* const is_state = system_->states().data();
    const double weight = kStartDefectWeight * response;
    double* __restrict misses = slope_misses_.data();
    double* __restrict errors = errors_.data();
    double* __restrict shifts = room_.shifts.data();
    const std::size_t size = y_.size();
    for (std::size_t i = 0; i < size; ++i) {
      misses[i] -= rates_[i];
      shifts[i] *= is_state[i];
      errors[i] = larger(std::fabs(room_.at_probe[i]), std::fabs(weight * misses[i]) * is_state[i]);
    }
  });
  const double rough = scales_.norm(errors_);
  if (rough <= kAgreement * scales_.norm(room_.at_probe) &&
      std::fabs(shift_share) * response * scales_.norm(room_.shifts) <= kSlightShift * rough) {
    return rough;
  }

  std::ranges::fill(room_.defects, Duo{});
  for (const auto [entry, row, column] : system_->masses()) {
    room_.defects[row] +=
        by_rate_[entry] * Duo{shift_share * room_.shifts[column], kStartDefectWeight * slope_misses_[column]};
  }
  factors_.solve(room_.defects, room_.responses);
  for (std::size_t i = 0; i < errors_.size(); ++i) {
    errors_[i] = larger(std::fabs(room_.at_probe[i] + room_.responses[i][0]), std::fabs(room_.responses[i][1]));
  }
  return scales_.norm(errors_);
}

void Radau::extrapolate(double length) {
  follow_rates(length, stages_);
  steps_in_a_row_ = 0;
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
  slopes(rate_weights(1, length_), stages_, rates_);
  each(y_.size(), [this](std::size_t i) { y_[i] += stages_[i][2]; });
  steps_in_a_row_ = std::min(steps_in_a_row_ + 1, 2);
  start_ += length_;
  if (start_ >= expected_until_) scales_.forget_expected();
  scales_.accept(y_, errors_);
  has_step_ = jacobians_fresh_ = false;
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
  // To the bit as in `accept`, so that a reading at the end of a step is the one at the start of the next.
  if (derivative == 1) return combined(rate_weights((time - start_) / length_, length_), stages_[slot.index]);
  double change = combined(radau_weights((time - start_) / length_, derivative), stages_[slot.index]);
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
  const Weights for_values = radau_weights((time - start_) / length_, 0);
  const Weights for_rates = rate_weights((time - start_) / length_, length_);
  for (std::size_t i = 0; i < y.size(); ++i) {
    y[i] = y_[i] + combined(for_values, stages_[i]);
    rates[i] = combined(for_rates, stages_[i]);
  }
  system_->to_point(y.data(), rates.data(), work.point);
}

Fault Radau::fault() const {
  if (undefined_row_ >= 0 && undefined_row_ < system_->equations().first_extra()) {
    return {.kind = Fault::Kind::kUndefined, .rows = system_->equations().sources(undefined_row_)};
  }
  Fault fault{.kind = Fault::Kind::kCollapse};
  if (system_->size() == 0) return fault;
  const int worst = has_step_ ? scales_.worst([&](int i) { return errors_[i]; }) : least_converged_;
  const int column = system_->components()[worst % system_->size()].column;
  fault.columns.push_back(column);
  for (const Equations::Entry& entry : system_->equations().entries()) {
    if (entry.column != column) continue;
    for (const int row : system_->equations().sources(entry.output)) fault.rows.push_back(row);
  }
  return fault;
}

}  // namespace isqs

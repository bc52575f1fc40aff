// Diagnosis by simulation: sets of faults are tried, the smallest first, in a session that never had the true ones.

#include "cognition/diagnose.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "actions/sight.hpp"
#include "cognition/fit.hpp"
#include "cognition/observation.hpp"
#include "cognition/reenactment.hpp"
#include "cognition/sample.hpp"
#include "cognition/state.hpp"

namespace isqs {
namespace {

constexpr Effort kBudget = 20'000'000;
constexpr Effort kSetAllowance = kBudget / 5;
// Once there is an explanation, sets of one fault more are tried only if that is quick.
constexpr Effort kAfterthought = 1'000'000;
constexpr int kMostFaults = 3;
// Work is handed out in batches of a fixed size, so that the answer does not depend on the number of threads.
constexpr std::size_t kBatch = 12;
constexpr std::size_t kMostTold = 10;
// In margins: predictions this close together do not depend on the onset.
constexpr double kSamePrediction = 0.05;
// A set that leaves less than this share of a sound plant's misfit is worth a closer look.
constexpr double kClose = 0.25;
// A measurement tells two explanations apart if they differ by this share.
constexpr double kTelling = 0.05;

/// Numbers of suspects.
using Set = std::vector<int>;

struct Hypothesis {
  Set set;
  std::vector<Supposition> faults;
  std::optional<double> onset;  ///< None if the plant had them from the first.
  Fit fit;
  Effort effort = 0;

  /// Fewer faults, a closer fit, fewer numbers that were free to make it fit, and milder faults.
  auto rank() const {
    int free = 0;
    double severity = 0;
    for (const auto& [suspect, value] : faults) {
      if (!suspect->marks.continuous) continue;
      ++free;
      severity += std::fabs(value - suspect->sound) / (suspect->marks.values.back() - suspect->marks.values.front());
    }
    return std::tuple(set.size(), std::floor(2 * fit.cost), free, std::round(20 * severity), set);
  }
};

/// To the next set of as many numbers below `count`, in lexicographic order. False if there is none.
bool advance(Set& set, int count) {
  for (auto place = set.end(); place-- != set.begin();) {
    if (*place + (set.end() - place) >= count) continue;
    std::iota(place, set.end(), *place + 1);
    return true;
  }
  return false;
}

double three_digits(double number) { return std::strtod(fmt::format("{:.3g}", number).c_str(), nullptr); }

bool are_alike(const std::vector<double>& a, const std::vector<double>& b) {
  return std::ranges::equal(a, b, [](double x, double y) { return std::fabs(x - y) <= kSamePrediction; });
}

bool tell_apart(const Reading& a, const Reading& b, const Unit& unit) {
  return !std::ranges::equal(a.numbers, b.numbers, [&](double x, double y) {
    const double size = std::max(std::fabs(x - unit.offset), std::fabs(y - unit.offset));
    return std::fabs(x - y) <= std::max(kTelling * size, 1e-6 * unit.factor);
  });
}

class Diagnosis {
 public:
  Diagnosis(const Reenactment& past, std::vector<Observation> observations, const Inquiry& inquiry, Effort spent)
      : past_(past),
        observations_(std::move(observations)),
        inquiry_(inquiry),
        suspects_(suspects_in(*past.sound().back())),
        spent_(spent) {
    for (Observation& observation : observations_) observation.settle_margin(usual_size(observation));
  }

  void run(DiagnoseAnswer& answer) {
    Hypothesis sound{.onset = answer.time};
    const Fit as_it_is = fit_at({}, [&](const auto&) { return misfits(sound); });
    sound_cost_ = as_it_is.cost;
    answer.healthy = as_it_is.is_good();
    if (answer.healthy) return;
    // The suspects that come closest by themselves are the first to be tried together.
    Set order(suspects_.size());
    std::iota(order.begin(), order.end(), 0);
    for (int size = 1; size <= std::min<int>(kMostFaults, std::ssize(order)) && answer.complete; ++size) {
      const Effort before = spent_;
      const bool had_some = !found_.empty();
      answer.complete = try_sets(order, size);
      if (answer.complete) answer.most_faults = size;
      if (size == 1) std::ranges::sort(order, {}, [&](int suspect) { return std::pair(alone_[suspect], suspect); });
      if (had_some || (!found_.empty() && (spent_ - before) * std::ssize(order) * 2 > kAfterthought)) break;
    }
    std::ranges::sort(found_, {}, &Hypothesis::rank);
    for (const Hypothesis& hypothesis : found_) answer.explanations.push_back(explanation_of(hypothesis));
    if (found_.size() > 1) answer.measurement = best_measurement();
    answer.complete = answer.complete && !inquiry_.should_stop();
  }

 private:
  double usual_size(const Observation& observation) const {
    double size = 0;
    for (const Simulation* sound : past_.sound()) {
      const Result<Reading> reading = sound->read(*observation.expression, sound->time());
      for (const double number : reading ? reading->numbers : std::vector<double>())
        size = std::max(size, std::fabs(number));
    }
    return size;
  }

  std::optional<Simulation> simulate(Hypothesis& hypothesis) const {
    return past_.with(hypothesis.faults, hypothesis.onset, kSetAllowance, hypothesis.effort);
  }

  std::vector<double> misfits(Hypothesis& hypothesis) const {
    std::vector<double> misfits;
    if (const std::optional<Simulation> plant = simulate(hypothesis)) {
      for (const Observation& observation : observations_) observation.add_misfits(*plant, misfits);
    }
    return misfits;
  }

  /// One place for each fault, and perhaps one more for the onset.
  void put(Hypothesis& hypothesis, const std::vector<double>& places) const {
    hypothesis.faults.clear();
    for (std::size_t i = 0; i < hypothesis.set.size(); ++i) {
      const Suspect& suspect = suspects_[hypothesis.set[i]];
      hypothesis.faults.push_back({&suspect, suspect.marks.at(places[i])});
    }
    hypothesis.onset.reset();
    if (places.size() > hypothesis.set.size()) hypothesis.onset = past_.onsets().at(places.back());
  }

  /// The values, and if need be the onset, with which a set comes closest.
  Hypothesis fitted(Set set) const {
    Hypothesis hypothesis{std::move(set)};
    const Misfits misfits_at = [&](const std::vector<double>& places) {
      put(hypothesis, places);
      return misfits(hypothesis);
    };
    std::vector<Axis> axes;
    const auto add_axis = [&](const Marks& marks) {
      axes.push_back({static_cast<int>(marks.values.size()), marks.continuous});
    };
    for (const int suspect : hypothesis.set) add_axis(suspects_[suspect].marks);
    Fit best = best_fit(axes, grid_of(axes), misfits_at);
    if (!best.is_good() && onset_matters(axes, best, misfits_at)) {
      add_axis(past_.onsets());
      // Sizes are often right before the onset is, so the best so far are tried at ever more onsets.
      Starts starts = grid_of(axes);
      for (const int between : {2, 7}) {
        std::vector<double> places = best.places;
        places.resize(axes.size());
        for (int i = 0; i <= between * (axes.back().marks - 1); ++i) {
          places.back() = static_cast<double>(i) / between;
          starts.insert(places);
        }
        if (Fit later = best_fit(axes, std::exchange(starts, {}), misfits_at); later.cost < best.cost)
          best = std::move(later);
        if (best.is_good() || best.cost > kClose * sound_cost_) break;
      }
    }
    put(hypothesis, best.places);
    hypothesis.fit = std::move(best);
    return hypothesis;
  }

  /// Judged from the best values so far, and from the worst that the faults can have.
  bool onset_matters(const std::vector<Axis>& axes, const Fit& best, const Misfits& misfits_at) const {
    std::vector<double> worst;
    worst.reserve(axes.size());
    for (const Axis& axis : axes) worst.push_back(axis.marks - 1);
    const double now = static_cast<double>(past_.onsets().values.size() - 1);
    for (std::vector<double> places : {best.places, worst}) {
      const std::vector<double> always = misfits_at(places);
      places.push_back(0);
      for (const double onset : {now, now / 2, now / 5}) {
        places.back() = onset;
        if (!are_alike(always, misfits_at(places))) return true;
      }
    }
    return false;
  }

  bool is_minimal(const Set& set) const {
    return std::ranges::none_of(found_, [&](const Hypothesis& known) { return std::ranges::includes(set, known.set); });
  }

  /// Leaves out the faults that it fits without: a smaller set may have missed a narrow fit.
  void trim(Hypothesis& hypothesis) const {
    for (std::size_t i = hypothesis.set.size(); i-- > 0 && hypothesis.set.size() > 1;) {
      Hypothesis smaller = hypothesis;
      smaller.set.erase(smaller.set.begin() + static_cast<std::ptrdiff_t>(i));
      smaller.faults.erase(smaller.faults.begin() + static_cast<std::ptrdiff_t>(i));
      smaller.fit = fit_at({}, [&](const auto&) { return misfits(smaller); });
      if (smaller.fit.is_good()) hypothesis = std::move(smaller);
    }
  }

  /// False if some were not tried in full.
  bool try_sets(const Set& order, int size) {
    Set places(size);
    std::iota(places.begin(), places.end(), 0);
    bool complete = true;
    for (bool more = true; more;) {
      if (spent_ > (size > 1 && !found_.empty() ? kBudget / 4 : kBudget) || inquiry_.should_stop()) return false;
      std::vector<Hypothesis> batch;
      for (; more && batch.size() < kBatch; more = advance(places, static_cast<int>(order.size()))) {
        Set set;
        for (const int place : places) set.push_back(order[place]);
        std::ranges::sort(set);
        if (is_minimal(set)) batch.push_back({std::move(set)});
      }
      inquiry_.for_each(static_cast<int>(batch.size()), [&](int i) {
        batch[i] = fitted(batch[i].set);
        if (batch[i].fit.is_good()) trim(batch[i]);
      });
      for (Hypothesis& hypothesis : batch) {
        spent_ += hypothesis.effort;
        complete = complete && (hypothesis.effort <= kSetAllowance || hypothesis.fit.is_good());
        if (size == 1) alone_[hypothesis.set.front()] = hypothesis.fit.cost;
        if (!hypothesis.fit.is_good() || !is_minimal(hypothesis.set)) continue;
        std::erase_if(found_,
                      [&](const Hypothesis& known) { return std::ranges::includes(known.set, hypothesis.set); });
        found_.push_back(std::move(hypothesis));
      }
    }
    return complete && !inquiry_.should_stop();
  }

  static Explanation explanation_of(const Hypothesis& hypothesis) {
    Explanation explanation{.since = hypothesis.onset.value_or(0)};
    for (const auto& [suspect, value] : hypothesis.faults) {
      const Unit& unit = suspect->type.unit;
      const double digits = three_digits((value - unit.offset) / unit.factor);
      const Reading shown = suspect->reading(suspect->marks.continuous ? digits * unit.factor + unit.offset : value);
      explanation.faults.push_back({suspect->path, suspect->reading(value), format_reading(shown, suspect->type)});
    }
    return explanation;
  }

  /// The one that tells most pairs of explanations apart; a sensor, if any tells one.
  std::optional<Measurement> best_measurement() {
    std::vector<VariableInfo> candidates = variables_seen_by(inquiry_.role, *past_.sound().back());
    std::erase_if(candidates, [&](const VariableInfo& variable) {
      return variable.declaration->kind == Member::Kind::kFault ||
             std::ranges::count(observations_, variable.path, &Observation::subject) > 0;
    });
    std::vector<std::vector<Reading>> expected(candidates.size(), std::vector<Reading>(found_.size()));
    inquiry_.for_each(static_cast<int>(found_.size()), [&](int i) {
      found_[i].effort = 0;
      const std::optional<Simulation> plant = simulate(found_[i]);
      for (std::size_t j = 0; plant && j < candidates.size(); ++j)
        expected[j][i] = plant->read(candidates[j].id, plant->time());
    });
    if (inquiry_.should_stop()) return std::nullopt;

    std::size_t best = 0;
    int most_pairs = 0;
    const auto is_sensor = [&](std::size_t j) { return candidates[j].declaration->kind == Member::Kind::kSensor; };
    for (std::size_t j = 0; j < candidates.size() && (most_pairs == 0 || is_sensor(j) == is_sensor(best)); ++j) {
      int pairs = 0;
      for (std::size_t a = 0; a < found_.size(); ++a) {
        for (std::size_t b = 0; b < a; ++b)
          pairs += tell_apart(expected[j][a], expected[j][b], candidates[j].declaration->type.unit) ? 1 : 0;
      }
      if (pairs > most_pairs) std::tie(best, most_pairs) = std::pair(j, pairs);
    }
    if (most_pairs == 0) return std::nullopt;
    Measurement measurement{candidates[best].path, std::move(expected[best])};
    for (const Reading& reading : measurement.expected)
      measurement.shown.push_back(format_reading(reading, candidates[best].declaration->type));
    return measurement;
  }

  const Reenactment& past_;
  std::vector<Observation> observations_;
  const Inquiry& inquiry_;
  std::vector<Suspect> suspects_;
  std::vector<double> alone_ = std::vector<double>(suspects_.size(), Fit{}.cost);  ///< The cost of each by itself.
  std::vector<Hypothesis> found_;
  double sound_cost_ = 0;
  Effort spent_;
};

std::string faults_counted(int count) { return count == 1 ? "one fault" : fmt::format("{} faults", count); }

std::string without_explanation(const DiagnoseAnswer& answer) {
  if (answer.healthy) return "These are the readings of a plant with no fault.\n";
  const std::string ruled_out =
      answer.most_faults == 1 ? "No single fault explains these readings."
                              : fmt::format("No set of up to {} faults explains these readings.", answer.most_faults);
  if (answer.complete) {
    return answer.most_faults > 0 ? ruled_out + "\n" : "Nothing explains these readings: the model has no faults.\n";
  }
  return fmt::format("{}The search was cut short, so there may be an explanation that it did not reach.\n",
                     answer.most_faults > 0 ? ruled_out + " " : "");
}

}  // namespace

Result<DiagnoseAnswer> diagnose(const Simulation& simulation, std::string_view readings, const Inquiry& inquiry) {
  Result<std::vector<Observation>> observations = observations_of(simulation, readings, inquiry.role);
  if (!observations) return observations.error();
  DiagnoseAnswer answer{.time = simulation.time()};
  Effort spent = 0;
  const Result<Reenactment> past = Reenactment::of(simulation, inquiry, kSetAllowance, spent);
  if (!past && past.error().reason != Reason::kCancelled) return as_seen_by(inquiry.role, past.error());
  answer.complete = static_cast<bool>(past);
  if (past) Diagnosis(*past, std::move(*observations), inquiry, spent).run(answer);
  return answer;
}

std::string in_english(const DiagnoseAnswer& answer) {
  if (answer.explanations.empty()) return without_explanation(answer);
  const std::size_t told = std::min(kMostTold, answer.explanations.size());
  std::string text = told == 1 ? "This explains the readings:\n" : "Each of these explains the readings:\n";
  for (std::size_t i = 0; i < told; ++i) {
    const Explanation& explanation = answer.explanations[i];
    std::vector<std::string> faults;
    faults.reserve(explanation.faults.size());
    for (const SuspectedFault& fault : explanation.faults)
      faults.push_back(fmt::format("{} = {}", fault.path, fault.shown));
    text += fmt::format("  {}. {}", i + 1, fmt::join(faults, " and "));
    text +=
        explanation.since > 0 ? fmt::format(", if it began at about {:g} s\n", three_digits(explanation.since)) : "\n";
  }
  if (told < answer.explanations.size()) text += fmt::format("  and {} more\n", answer.explanations.size() - told);
  if (answer.measurement) {
    text += fmt::format("To tell them apart, read {}:\n", answer.measurement->path);
    for (std::size_t i = 0; i < told; ++i) text += fmt::format("  {} for {}\n", answer.measurement->shown[i], i + 1);
  } else if (told > 1 && answer.complete) {
    text += "Nothing that you can read now tells them apart.\n";
  }
  if (!answer.complete) return text + "The search was cut short, so there may be others.\n";
  return text + fmt::format("No more than {} at a time {} tried.\n", faults_counted(answer.most_faults),
                            answer.most_faults == 1 ? "was" : "were");
}

}  // namespace isqs

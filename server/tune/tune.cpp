#include "tune/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "language/role.hpp"
#include "tune/assessor.hpp"
#include "tune/knobs.hpp"
#include "tune/strategy.hpp"
#include "verify/statements.hpp"

namespace isqs {

using namespace tuning;

namespace {

constexpr int kMostRuns = 10'000'000;
constexpr int kLeastPopulation = 4;
constexpr int kMostPopulation = 4096;
// As shares of each range.
constexpr double kWideSpread = 0.3;
constexpr double kNarrowSpread = 0.05;
// A run is given up once it has cost this many times as much as any good one, and at least this much.
constexpr Effort kPatience = 100;
constexpr Effort kLeastAllowance = 10'000'000;

Result<void> check_numbers(const Tuning& task) {
  if (task.runs < 1 || task.runs > kMostRuns)
    return Error{.message = fmt::format("a search makes 1 to {} runs, not {}", kMostRuns, task.runs)};
  if (task.population != 0 && (task.population < kLeastPopulation || task.population > kMostPopulation)) {
    return Error{.message = fmt::format("a population has {} to {} runs, not {}", kLeastPopulation, kMostPopulation,
                                        task.population)};
  }
  return {};
}

class Tuner {
 public:
  Tuner(const Tuning& task, const Inquiry& inquiry)
      : task_(task),
        inquiry_(inquiry),
        assessor_{{&inquiry, task.program, task.options, task.script, {}, task.until}, task.aim},
        random_(task.options.seed) {}

  Result<TuneAnswer> run() {
    if (Result<void> sound = prepare(); !sound) return sound.error();
    if (const auto usual = assessor_.assess({})) answer_.usual = usual->attempt;
    assessor_.runner.options.settings = fixed_settings();

    // Each new start has twice the population, which sees past more local optima (Auger and Hansen).
    int population = task_.population != 0 ? task_.population : Strategy::usual_population(std::ssize(knobs_));
    for (bool first = true; has_runs_left(); first = false) {
      search(first, population);
      population = std::min(2 * population, kMostPopulation);
    }
    answer_.complete = answer_.runs == task_.runs;
    for (const auto& [name, text] : answer_.best ? answer_.best->settings : Settings())
      answer_.values.push_back(verifying::value_of_setting(task_.program, name, text).value_or(NAN));
    return std::move(answer_);
  }

 private:
  Result<void> prepare() {
    if (!sees_everything(inquiry_.role)) return not_allowed(inquiry_.role, "tune");
    if (Result<void> sound = check_numbers(task_); !sound) return sound;
    const Result<Simulation> start = Simulation::create(task_.program, task_.options);
    if (!start) return start.error();
    auto objective = read_objective(*start, task_);
    if (!objective) return objective.error();
    assessor_.objective = *objective;
    answer_.type = (*objective)->expression->type;
    auto properties = find_properties(*start, task_.properties, nullptr);
    if (!properties) return properties.error();
    assessor_.runner.properties = std::move(*properties);
    auto knobs = read_knobs(*start, task_.varied);
    if (!knobs) return knobs.error();
    knobs_ = std::move(*knobs);
    if (!task_.until && verifying::statements_of(*task_.program, task_.script.get()).empty())
      return Error{.message = "there is no script, so give the runs an end, such as --until 60"};
    return check_ends();
  }

  /// A range that goes beyond what is declared is a mistake, and not a region of bad runs.
  Result<void> check_ends() const {
    for (const double end : {0, 1}) {
      SimulationOptions options = task_.options;
      options.settings = fixed_settings();
      for (const Knob& knob : knobs_) options.settings.emplace_back(knob.range.name, knob.text_at(end));
      if (const Result<Simulation> made = Simulation::create(task_.program, options); !made) return made.error();
    }
    return {};
  }

  Settings fixed_settings() const {
    Settings fixed = task_.options.settings;
    for (const Knob& knob : knobs_) std::erase_if(fixed, [&](const auto& one) { return one.first == knob.range.name; });
    return fixed;
  }

  bool has_runs_left() const { return answer_.runs < task_.runs && !inquiry_.should_stop(); }

  /// From one start, until it gets no further.
  void search(bool first, int population) {
    const auto size = static_cast<int>(knobs_.size());
    Eigen::VectorXd start(size);
    Eigen::VectorXd least_spread(size);
    for (int i = 0; i < size; ++i) {
      start[i] = task_.refine ? knobs_[i].usual_coordinate() : first ? 0.5 : uniform(random_);
      least_spread[i] = knobs_[i].least_spread();
    }
    // So that refining does not end worse than it began.
    if (task_.refine && first) assess(start);
    Strategy strategy(start, task_.refine ? kNarrowSpread : kWideSpread, least_spread, population);
    std::optional<Attempt> standard;
    for (int idle = 0; idle < 10 + 30 * size / population && !strategy.is_spent() && has_runs_left(); ++idle) {
      const std::vector<Attempt> attempts = assess(strategy.draw(random_));
      if (std::ssize(attempts) < population) return;
      const std::vector<int> ranking = ranked(attempts);
      strategy.learn(ranking);
      // The best of a generation may be luck, which the next ones do not match for a long time.
      const Attempt& typical = attempts[ranking[population / 4]];
      if (standard && !assessor_.is_better(typical, *standard)) continue;
      standard = typical;
      idle = 0;
    }
  }

  /// Runs the columns, or as many as are left to run.
  std::vector<Attempt> assess(const Eigen::MatrixXd& points) {
    const int count = std::min(static_cast<int>(points.cols()), task_.runs - answer_.runs);
    std::vector<std::optional<Assessor::Assessment>> results(count);
    inquiry_.for_each(count, [&](int column) {
      if (inquiry_.should_stop()) return;
      Settings settings;
      for (int i = 0; i < points.rows(); ++i)
        settings.emplace_back(knobs_[i].range.name, knobs_[i].text_at(points(i, column)));
      results[column] = assessor_.assess(std::move(settings));
    });
    std::vector<Attempt> attempts;
    for (std::optional<Assessor::Assessment>& result : results) {
      if (!result) continue;
      record(*result);
      attempts.push_back(std::move(result->attempt));
    }
    if (task_.on_progress) task_.on_progress(answer_);
    return attempts;
  }

  void record(const Assessor::Assessment& result) {
    const Attempt& attempt = result.attempt;
    ++answer_.runs;
    if (attempt.flaw) {
      auto like = std::ranges::find(answer_.bad, attempt.flaw, [](const BadRuns& runs) { return runs.first.flaw; });
      if (like == answer_.bad.end()) like = answer_.bad.insert(like, {.first = attempt});
      ++like->count;
      return;
    }
    std::optional<Effort>& allowance = assessor_.runner.allowance;
    allowance = std::max(allowance.value_or(kLeastAllowance), kPatience * result.effort);
    if (answer_.best && !assessor_.is_better(attempt, *answer_.best)) return;
    answer_.best = attempt;
    answer_.history.push_back({answer_.runs, attempt.value});
  }

  std::vector<int> ranked(const std::vector<Attempt>& attempts) const {
    std::vector<int> ranking(attempts.size());
    std::iota(ranking.begin(), ranking.end(), 0);
    std::ranges::stable_sort(ranking, [&](int a, int b) { return assessor_.is_better(attempts[a], attempts[b]); });
    return ranking;
  }

  const Tuning& task_;
  const Inquiry& inquiry_;
  Assessor assessor_;
  std::mt19937_64 random_;
  std::vector<Knob> knobs_;
  TuneAnswer answer_;
};

}  // namespace

Result<TuneAnswer> tune(const Tuning& tuning, const Inquiry& inquiry) { return Tuner(tuning, inquiry).run(); }

}  // namespace isqs

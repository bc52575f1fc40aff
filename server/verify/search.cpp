#include "verify/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "actions/sight.hpp"

namespace isqs::verifying {
namespace {

constexpr int kUsualRuns = 1000;
constexpr Effort kUsualEffort = 15'000'000;
constexpr std::size_t kBatch = 32;
constexpr std::size_t kClimbers = 4;
constexpr std::size_t kMovesOfClimber = 4;
constexpr std::size_t kMostStarts = 16;
// More draws than this are left to the seed, since a list of them all would cost more than the run.
constexpr std::size_t kMostDraws = 2000;
constexpr double kFirstStep = 0.15;
constexpr double kLastStep = 1e-9;
constexpr int kMostIdleTurns = 6;
// So many candidates in a row that have all been run before mean that there are no others.
constexpr int kMostRepeats = 4000;

struct Scored {
  Candidate candidate;
  double margin = 0;
};

/// Goes downhill from one start, with a step that grows as it succeeds and shrinks as it fails.
struct Climber {
  std::size_t quarry = 0;
  std::optional<Scored> at;
  std::optional<Scored> before;  ///< Where its last move came from.
  double step = kFirstStep;
  int idle_turns = 0;
};

struct Attempt {
  Candidate candidate;
  Variant variant;
  Climber* climber = nullptr;
  Run run;
};

class Search {
 public:
  Search(const Runner& runner, Candidates candidates, const SearchPlan& plan)
      : runner_(runner), candidates_(std::move(candidates)), plan_(plan), starts_(plan.properties.size()) {
    for (const std::size_t property : plan.properties) result_.quarries.push_back({property});
    climbers_.resize(std::max(kClimbers, plan.properties.size()));
    for (std::size_t i = 0; i < climbers_.size(); ++i) climbers_[i].quarry = i % plan.properties.size();
  }

  SearchResult run() {
    add(candidates_.first());
    for (const Variant& lead : plan_.leads) batch_.push_back({candidates_.first(), lead});
    run_batch();
    candidates_.learn(batch_.front().candidate, runner_.until.value_or(batch_.front().run.end));
    while (result_.complete && !candidates_.is_single() && !std::ranges::all_of(result_.quarries, &Quarry::is_caught)) {
      batch_.clear();
      fill_batch();
      if (batch_.empty()) break;
      run_batch();
    }
    return std::move(result_);
  }

 private:
  /// How many runs the next batch may have. Long ones are fewer, but the ends of the ranges are always tried.
  std::size_t room() const {
    const Effort affordable = (kUsualEffort - effort_) / (effort_ / tried_ + 1);
    const Effort needed = std::min<Effort>(static_cast<Effort>(candidates_.corners_left()), kUsualRuns - tried_);
    const Effort left =
        plan_.runs > 0 ? plan_.runs - tried_ : std::max(needed, std::min<Effort>(kUsualRuns - tried_, affordable));
    return static_cast<std::size_t>(std::clamp<Effort>(left, 0, kBatch));
  }

  bool add(Candidate candidate, Climber* climber = nullptr) {
    Variant variant = candidates_.variant_of(candidate);
    std::string key = fmt::format("{} {}", variant.seed, script_of(variant, {}));
    for (const auto& [name, value] : settings_of(variant)) key += fmt::format("{}={};", name, value);
    if (!seen_.insert(std::hash<std::string>()(key)).second) return false;
    batch_.push_back({std::move(candidate), std::move(variant), climber});
    return true;
  }

  void fill_batch() {
    const std::size_t size = room();
    for (std::size_t turn = 0; turn < kClimbers && candidates_.corners_left() == 0; ++turn) {
      if (batch_.size() + kMovesOfClimber <= size / 2) add_moves(climbers_[next_climber_++ % climbers_.size()]);
    }
    for (int repeats = 0; batch_.size() < size && repeats < kMostRepeats;)
      repeats = add(candidates_.explore()) ? 0 : repeats + 1;
  }

  void add_moves(Climber& climber) {
    for (std::size_t i = 0; i < result_.quarries.size() && result_.quarries[climber.quarry].is_caught(); ++i)
      climber = {(climber.quarry + 1) % result_.quarries.size()};
    std::vector<Scored>& starts = starts_[climber.quarry];
    if (!climber.at || climber.step < kLastStep || climber.idle_turns > kMostIdleTurns) {
      if (starts.empty()) return;
      climber = {climber.quarry, std::move(starts.front())};
      starts.erase(starts.begin());
    }
    const Scored& at = *climber.at;
    std::size_t moves = kMovesOfClimber;
    if (const std::optional<Scored> before = std::exchange(climber.before, std::nullopt); before && at.margin > 0) {
      // Where the margin would run out if it went on falling as it just has, and a hair further.
      const double factor = 1.001 * at.margin / (before->margin - at.margin);
      moves -= add(Candidates::beyond(before->candidate, at.candidate, factor), &climber) ? 1 : 0;
    }
    for (std::size_t i = 0; i < moves; ++i) add(candidates_.near(at.candidate, climber.step), &climber);
    ++climber.idle_turns;
    climber.step /= 3;
  }

  void run_batch() {
    const Inquiry& inquiry = *runner_.inquiry;
    inquiry.for_each(static_cast<int>(batch_.size()), [&](int index) {
      if (!inquiry.should_stop()) batch_[index].run = runner_.run(batch_[index].variant);
    });
    result_.complete = !inquiry.should_stop();
    for (Attempt& attempt : batch_) {
      const bool was_stopped =
          attempt.run.effort == 0 || (!result_.complete && attempt.run.mishap == Mishap::Kind::kTooLong);
      note(attempt, was_stopped);
    }
    for (const std::size_t quarry : std::exchange(caught_, {})) plan_.on_caught(result_.quarries[quarry]);
    if (plan_.on_progress) plan_.on_progress(progress());
  }

  void note(Attempt& attempt, bool was_stopped) {
    Run& run = attempt.run;
    ++tried_;
    effort_ += run.effort;
    if (run.mishap && !was_stopped) note_mishap(attempt, *run.mishap);
    if (run.statuses.empty()) return;
    result_.runs += was_stopped ? 0 : 1;
    if (run.draws.size() > kMostDraws) run.draws.resize(kMostDraws);
    attempt.candidate.draws = std::move(run.draws);
    // What the user has fixed stays so.
    std::erase_if(attempt.candidate.draws, [&](const Draw& draw) {
      return std::ranges::count(runner_.options.settings, draw.name, &Settings::value_type::first) > 0;
    });
    for (std::size_t i = 0; i < result_.quarries.size(); ++i) {
      Quarry& quarry = result_.quarries[i];
      if (quarry.is_caught() || (was_stopped && !run.violates(quarry.property))) continue;
      const PropertyStatus& status = run.statuses[quarry.property];
      quarry.open_runs += status.state == PropertyStatus::State::kOpen ? 1 : 0;
      if (!quarry.worst || run.violates(quarry.property) ||
          status.margin.value_or(HUGE_VAL) < quarry.worst->margin.value_or(HUGE_VAL)) {
        quarry = {quarry.property, status, attempt.variant, run.end, quarry.open_runs};
      }
      if (quarry.is_caught()) caught_.push_back(i);
      if (status.margin) note_margin(attempt, i, *status.margin);
    }
  }

  void note_margin(const Attempt& attempt, std::size_t quarry, double margin) {
    if (Climber* climber = attempt.climber; climber != nullptr) {
      if (climber->quarry != quarry || !climber->at || margin >= climber->at->margin) return;
      // A step that paid is made longer than it was, if it paid well.
      if (!climber->before) climber->step = std::min(3 * climber->step * 1.2, 0.5);
      if (climber->at->margin - margin > 0.01 * std::fabs(margin)) climber->idle_turns = 0;
      climber->before = std::exchange(climber->at, Scored{attempt.candidate, margin});
      return;
    }
    std::vector<Scored>& starts = starts_[quarry];
    const auto place = std::ranges::upper_bound(starts, margin, {}, &Scored::margin);
    if (place - starts.begin() >= static_cast<std::ptrdiff_t>(kMostStarts)) return;
    starts.insert(place, {attempt.candidate, margin});
    if (starts.size() > kMostStarts) starts.pop_back();
  }

  void note_mishap(const Attempt& attempt, Mishap::Kind kind) {
    auto mishap = std::ranges::find(result_.mishaps, kind, &Mishap::kind);
    if (mishap == result_.mishaps.end()) {
      const Role* role = runner_.inquiry->role;
      mishap = result_.mishaps.insert(
          mishap, {.kind = kind,
                   .example = variant_phrase(attempt.variant),
                   .time = attempt.run.end,
                   .message = kind == Mishap::Kind::kTooLong ? "" : as_seen_by(role, attempt.run.error).message});
    }
    ++mishap->runs;
    mishap->sound_runs += attempt.variant.faults.empty() ? 1 : 0;
  }

  std::string progress() const {
    std::string text = fmt::format("searching: {} runs", result_.runs);
    for (const Quarry& quarry : result_.quarries) {
      if (quarry.worst && (quarry.worst->margin || quarry.is_caught())) {
        text += fmt::format("; {} {}", quarry.worst->property->name,
                            quarry.is_caught() ? "violated" : "margin " + margin_text(*quarry.worst));
      }
    }
    return text;
  }

  const Runner& runner_;
  Candidates candidates_;
  const SearchPlan& plan_;
  SearchResult result_;
  std::vector<std::vector<Scored>> starts_;  ///< For each quarry, the best that no climber has taken.
  std::vector<Climber> climbers_;
  std::size_t next_climber_ = 0;
  std::vector<Attempt> batch_;
  std::vector<std::size_t> caught_;  ///< In that batch.
  std::unordered_set<std::size_t> seen_;
  int tried_ = 0;
  Effort effort_ = 0;
};

}  // namespace

SearchResult search(const Runner& runner, Candidates candidates, const SearchPlan& plan) {
  return Search(runner, std::move(candidates), plan).run();
}

}  // namespace isqs::verifying

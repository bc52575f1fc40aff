#include "cognition/next.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "actions/sight.hpp"
#include "cognition/sample.hpp"
#include "cognition/state.hpp"
#include "cognition/trial_run.hpp"
#include "solver/root.hpp"
#include "world/world.hpp"

namespace isqs {
namespace {

constexpr Effort kBudget = 5'000'000;
constexpr Effort kSampleCost = 5;
constexpr double kFurthest = 1e9;
// What depends on time alone limits no solver step, so looks are no further apart than this share of the time ahead.
constexpr double kStride = 0.2;
constexpr double kFirstStride = 1e-3;
// Changes this close together, as a share of the time ahead, are one.
constexpr double kTogether = 1e-5;
// A rate that changes by this factor within an instant has started or stopped, and not just crossed the tolerance.
constexpr double kAbrupt = 100;
constexpr double kDust = 1e-12;
constexpr std::size_t kMostTold = 12;

/// A variable, with what it was last seen to do.
struct Followed {
  VariableInfo info;
  QualitativeValue at_first;
  std::optional<Sample> last;
  int sign = 0;  ///< The last that the tolerance could tell, as is `trend`.
  int trend = 0;
  bool flat = false;  ///< It has kept its very value over a stretch of time.
  double moved = -1;  ///< When it was last seen to move.

  bool is_number() const { return info.declaration->type.kind == Type::Kind::kNumber; }
  bool has_named_zero() const { return std::ranges::count(info.landmarks, 0.0, &LandmarkValue::value) > 0; }
};

struct Turn {
  const Followed* variable = nullptr;
  double time = 0;
  std::string what;
};

std::string_view motion(int trend) { return trend_name(static_cast<Trend>(trend)); }

/// Whether it changes the qualitative state, as the course of an action or a message does not.
bool is_qualitative(const Event& event) {
  return event.kind != EventKind::kAction && event.kind != EventKind::kDone && event.kind != EventKind::kCancelled &&
         event.kind != EventKind::kFailed && event.kind != EventKind::kEmit && event.kind != EventKind::kScore;
}

class Lookahead {
 public:
  Lookahead(const Simulation& simulation, const Inquiry& inquiry)
      : inquiry_(inquiry), trial_(simulation, inquiry, kBudget), answer_{.time = simulation.time()} {
    for (VariableInfo& info : variables_seen_by(inquiry.role, simulation)) {
      if (info.declaration->kind == Member::Kind::kParameter || info.declaration->type.size != 0) continue;
      const QualitativeValue now = simulation.qualitative(info.id);
      note(followed_.emplace_back(Followed{std::move(info), now}), answer_.time);
    }
  }

  NextAnswer answer() && {
    while (!has_found() && trial_.time() < answer_.time + kFurthest && look_further()) {
    }
    answer_.reached = trial_.time();
    answer_.complete = has_found() || !trial_.is_cut_short();
    if (copy().stopped()) answer_.stopped = as_seen_by(inquiry_.role, *copy().stopped());
    if (!has_found() && !answer_.stopped && answer_.complete) add_settling();
    if (has_found()) answer_.events = happenings_of(std::move(events_), copy());
    for (const Turn& turn : turns_) {
      const VariableInfo& info = turn.variable->info;
      answer_.changes.push_back({info.path, turn.variable->at_first, copy().qualitative(info.id),
                                 fmt::format("{} {}", info.path, turn.what)});
    }
    return std::move(answer_);
  }

 private:
  Simulation& copy() { return trial_.simulation(); }
  bool has_found() const { return !turns_.empty() || std::ranges::any_of(events_, is_qualitative); }

  std::optional<Sample> sample(const Followed& variable, double time) {
    trial_.charge(kSampleCost);
    std::optional<Sample> sample = sample_of(copy(), variable.info.id, time);
    // A variable that has been zero all along has no size by which to tell rounding from movement.
    const double dust = kDust * variable.info.declaration->type.unit.factor;
    if (sample && variable.sign == 0 && variable.trend == 0 && std::fabs(sample->value) < dust &&
        (variable.flat || std::fabs(sample->rate) < dust))
      sample = Sample{};
    return sample;
  }

  void note(Followed& variable, double time) { note(variable, sample(variable, time), time); }
  static void note(Followed& variable, const std::optional<Sample>& now, double time) {
    variable.last = now;
    if (!now) return;
    if (now->sign() != 0) variable.sign = now->sign();
    if (now->trend == 0) return;
    variable.trend = now->trend;
    variable.moved = time;
  }

  /// Moves on by one slice, or to the first change within it. False if time cannot pass.
  bool look_further() {
    if (copy().stopped()) return false;
    const double from = trial_.time();
    const double stride = std::max(kFirstStride, kStride * (from - answer_.time));
    const double horizon = copy().horizon();
    double to = std::min({horizon, from + stride, answer_.time + kFurthest});
    if (to > from) {
      for (Followed& variable : followed_) look_within(variable, from, to);
    }
    if (!turns_.empty()) {
      const double first = std::ranges::min(turns_, {}, &Turn::time).time;
      const double last = first + kTogether * (first - answer_.time);
      std::erase_if(turns_, [&](const Turn& turn) { return turn.time > last; });
      to = horizon <= last ? horizon : first;
    }
    const bool has_turned = !turns_.empty();
    const std::int64_t work = copy().world().work;
    events_.clear();
    bool moved = true;
    do {
      moved = trial_.step(to);
      std::ranges::move(as_seen_by(inquiry_.role, copy(), copy().take_events()), std::back_inserter(events_));
    } while (moved && !trial_.has_reached(to));
    if (!moved) turns_.clear();
    if (!moved || has_turned || work == copy().world().work) return moved;
    for (Followed& variable : followed_) look_across_instant(variable);
    return true;
  }

  /// Between instants, a value can pass zero, turn, or meet or leave the limit of a `min`, `max` or `clamp`.
  void look_within(Followed& variable, double from, double to) {
    const std::optional<Sample> now = sample(variable, to);
    const auto when = [&](double Sample::* quantity, int side) {
      const auto margin = [&](double time) { return sample(variable, time).value_or(*now).*quantity * side; };
      return margin(from) > 0 ? find_root(from, to, margin) : from;
    };
    if (now && variable.last && variable.is_number()) {
      if (now->sign() * variable.sign < 0 && !variable.has_named_zero()) {
        turns_.push_back(
            {&variable, when(&Sample::value, variable.sign), fmt::format("passes zero, {}", motion(-variable.sign))});
      }
      const auto is_flat = [&](double time) { return sample(variable, time).value_or(*now).rate == 0; };
      const auto kink = [&] {
        return find_root(from, to, [&](double time) { return is_flat(time) == variable.flat ? 1.0 : -1.0; });
      };
      if (variable.flat && now->trend != 0) {
        turns_.push_back({&variable, kink(), fmt::format("starts {}", motion(now->trend))});
      } else if (variable.last->trend != 0 && now->rate == 0) {
        const double time = kink();
        if (sample(variable, std::nextafter(time, from)).value_or(*now).trend != 0)
          turns_.push_back({&variable, time, fmt::format("stops {}", motion(variable.trend))});
      } else if (now->trend * variable.trend < 0) {
        turns_.push_back({&variable, when(&Sample::rate, variable.trend),
                          fmt::format("stops {} and starts {}", motion(variable.trend), motion(now->trend))});
      }
    } else if (now && variable.last && now->value != variable.last->value) {
      const double old = variable.last->value;
      const auto margin = [&](double time) { return sample(variable, time).value_or(*now).value == old ? 1.0 : -1.0; };
      turns_.push_back({&variable, find_root(from, to, margin), "becomes " + shown(variable, to)});
    }
    variable.flat =
        now && variable.last && now->rate == 0 && variable.last->rate == 0 && now->value == variable.last->value;
    note(variable, now, to);
  }

  void look_across_instant(Followed& variable) {
    const std::optional<Sample> now = sample(variable, trial_.time());
    if (now && variable.last) {
      if (std::string what = abrupt_change(variable, *variable.last, *now); !what.empty())
        turns_.push_back({&variable, trial_.time(), std::move(what)});
    }
    variable.flat = variable.flat && now && now->rate == 0 && now->value == variable.last->value;
    note(variable, now, trial_.time());
  }

  std::string abrupt_change(const Followed& variable, const Sample& before, const Sample& after) {
    const bool jumped = std::fabs(after.value - before.value) > kAbrupt * std::max(before.band, after.band);
    const bool is_count = variable.is_number() || variable.info.declaration->type.kind == Type::Kind::kInt;
    const bool is_control = variable.info.declaration->kind == Member::Kind::kInput && !variable.info.following;
    if (jumped && (!is_count || is_control || after.sign() != before.sign()))
      return "becomes " + shown(variable, trial_.time());
    if (after.trend == before.trend) return {};
    if (after.trend == 0) {
      return std::fabs(before.rate) > kAbrupt * std::fabs(after.rate) ? fmt::format("stops {}", motion(before.trend))
                                                                      : "";
    }
    const bool starts = before.trend != 0 || std::fabs(after.rate) > kAbrupt * std::fabs(before.rate);
    return starts ? fmt::format("starts {}", motion(after.trend)) : "";
  }

  std::string shown(const Followed& variable, double time) {
    return format_reading(copy().read(variable.info.id, time), variable.info.declaration->type);
  }

  /// An approach to rest has no sharp end, so it is the answer only when nothing else comes.
  void add_settling() {
    double latest = answer_.time;
    for (const Followed& variable : followed_) {
      if (variable.at_first.trend == Trend::kSteady || !variable.last || variable.last->trend != 0) continue;
      latest = std::max(latest, variable.moved);
      turns_.push_back({&variable, variable.moved, "has become steady at " + shown(variable, trial_.time())});
    }
    events_.clear();
    if (!turns_.empty()) answer_.reached = latest + std::max(kFirstStride, kStride * (latest - answer_.time));
  }

  const Inquiry& inquiry_;
  TrialRun trial_;
  NextAnswer answer_;
  std::vector<Followed> followed_;
  std::vector<Turn> turns_;
  std::vector<Event> events_;  ///< Of the last slice.
};

}  // namespace

Result<NextAnswer> next_change(const Simulation& simulation, const Inquiry& inquiry) {
  return Lookahead(simulation, inquiry).answer();
}

std::string in_english(const NextAnswer& answer) {
  if (answer.events.empty() && answer.changes.empty() && !answer.stopped) {
    if (answer.complete) return "Nothing that you can see changes qualitatively if nobody acts.\n";
    return fmt::format("Nothing changes up to {:.6g} s. The search was cut short there.\n", answer.reached);
  }
  std::string text = fmt::format("At {:.6g} s, in {:.6g} s:\n", answer.reached, answer.reached - answer.time);
  const auto tell = [&](const auto& items) {
    for (std::size_t i = 0; i < std::min(kMostTold, items.size()); ++i) text += fmt::format("  {}\n", items[i].text);
    if (items.size() > kMostTold) text += fmt::format("  and {} more\n", items.size() - kMostTold);
  };
  tell(answer.events);
  tell(answer.changes);
  if (answer.stopped) text += fmt::format("  the world stops: {}\n", answer.stopped->message);
  return text;
}

}  // namespace isqs

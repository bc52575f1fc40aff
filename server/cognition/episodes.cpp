#include "cognition/episodes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "actions/sight.hpp"
#include "cognition/state.hpp"
#include "world/observe.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostEpisodes = 20'000;
constexpr int kBisections = 32;
/// In half a step, in which a value is a cubic.
constexpr int kMostChanges = 32;
/// A smooth pause that is this much shorter than the movement beside it is only a turning point.
constexpr double kPause = 0.01;

struct Entry : Episode {
  double value = 0;     ///< At its start.
  bool sudden = false;  ///< It began with something discrete.
};

bool is_moving(const Episode& episode) { return episode.qualitative && episode.qualitative->trend != Trend::kSteady; }

/// Leaves out the moments in which a value passes a landmark or turns, which last only as long as the tolerance is
/// wide, and movements that come to less than it.
void add_lasting(const std::vector<Entry>& entries, double end, double tolerance, std::vector<Episode>& episodes) {
  const auto length = [&](std::size_t i) { return entries[i].until.value_or(end) - entries[i].from; };
  const std::size_t first = episodes.size();
  std::optional<double> from;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const Entry& entry = entries[i];
    from = from.value_or(entry.from);
    if (entry.qualitative && i + 1 < entries.size() && entry.until == entries[i + 1].from) {
      const bool passes = is_moving(entry) && entry.qualitative->at;
      const bool turns = !is_moving(entry) && !entry.sudden && i > 0 && is_moving(entries[i - 1]) &&
                         is_moving(entries[i + 1]) && length(i) < kPause * std::max(length(i - 1), length(i + 1));
      const bool stirs =
          is_moving(entry) && std::fabs(entries[i + 1].value - entry.value) < tolerance * std::fabs(entry.value);
      if (passes || turns || stirs || length(i) == 0) continue;
    }
    if (episodes.size() == first || episodes.back().description != entry.description || episodes.back().until != from) {
      episodes.emplace_back(entry).from = *from;
    }
    episodes.back().until = entry.until;
    from.reset();
  }
}

class Chronicle {
 public:
  Chronicle(std::string_view subject, const Role* role) : subject_(subject), role_(role) {}

  /// Nothing discrete happens from `from` until `to`, both of which can be read.
  void follow(const Simulation& past, double from, double to) {
    const World& world = past.world();
    const std::int64_t happened = world.agenda.changes + world.counters.restarts;
    sudden_at_ = std::exchange(happened_, happened) != happened ? from : -1;
    if (sudden_at_ == from || version_ != past.structure_version()) survey(past, from);
    version_ = past.structure_version();
    for (const VariableInfo& variable : variables_) {
      const std::size_t track = track_of(variable.path);
      note(track, look(past, variable, from), from);
      if (to == from) continue;
      follow(past, variable, track, from, (from + to) / 2);
      follow(past, variable, track, (from + to) / 2, to);
    }
  }

  bool is_full() const { return count_ >= kMostEpisodes; }
  bool found_subject() const { return found_; }

  std::vector<Episode> episodes(double end, double tolerance) const {
    std::vector<Episode> episodes;
    for (const std::vector<Entry>& track : tracks_) add_lasting(track, end, tolerance, episodes);
    return episodes;
  }

 private:
  std::size_t track_of(const std::string& subject) {
    const auto [found, is_new] = numbers_.try_emplace(subject, tracks_.size());
    if (is_new) tracks_.emplace_back();
    return found->second;
  }

  /// Brings the modes, processes and facts up to date, and the list of variables.
  void survey(const Simulation& past, double time) {
    std::set<std::pair<std::size_t, std::string>> in_force;
    const auto holds = [&](Episode::Kind kind, const std::string& subject, const std::string& description) {
      const std::size_t track = track_of(subject);
      const auto key = in_force.emplace(track, description).first;
      if (!lasting_.try_emplace(*key, tracks_[track].size()).second) return;
      tracks_[track].push_back({{.kind = kind, .subject = subject, .description = description, .from = time}});
      ++count_;
    };
    std::set<std::string> gone;
    for (const VariableInfo& variable : std::exchange(variables_, {})) gone.insert(variable.path);
    for (PartInfo& part : parts_in_question(past, subject_, role_)) {
      found_ = true;
      if (!part.present) holds(Episode::Kind::kRemoved, part.path, "removed");
      for (const std::string& mode : part.modes) holds(Episode::Kind::kMode, part.path, mode);
      for (VariableInfo& variable : part.variables) {
        track_of(variable.path);
        gone.erase(variable.path);
        variables_.push_back(std::move(variable));
      }
    }
    for (const ProcessState& process : processes_in_question(past, subject_, role_)) {
      holds(Episode::Kind::kProcess, fmt::format("{}({})", process.name, fmt::join(process.participants, ", ")),
            "active");
    }
    for (const std::string& fact : facts_in_question(past, subject_, role_)) holds(Episode::Kind::kFact, fact, "holds");

    for (const std::string& path : gone) note(track_of(path), {}, time);
    std::erase_if(lasting_, [&](const auto& entry) {
      if (in_force.contains(entry.first)) return false;
      tracks_[entry.first.first][entry.second].until = time;
      return true;
    });
  }

  /// It has no description if the variable does not exist, or is a vector, which has no qualitative value.
  static Entry look(const Simulation& past, const VariableInfo& variable, double time) {
    const Type& type = variable.declaration->type;
    const Reading reading = past.read(variable.id, time);
    if (reading == Reading{} || type.size != 0) return {};
    if (!has_quality(*variable.declaration))
      return {{.subject = variable.path, .description = format_reading(reading, type)}};
    const QualitativeValue value = qualitative(past.world(), variable.id, time);
    return {{.subject = variable.path, .description = format_quality(value, type.unit), .qualitative = value},
            reading.numbers.front()};
  }

  std::string_view present(std::size_t track) const {
    const std::vector<Entry>& entries = tracks_[track];
    return entries.empty() || entries.back().until ? std::string_view() : entries.back().description;
  }

  void note(std::size_t track, Entry episode, double time) {
    if (episode.description == present(track)) return;
    if (!present(track).empty()) tracks_[track].back().until = time;
    if (episode.description.empty()) return;
    episode.from = time;
    episode.sudden = time == sudden_at_;
    tracks_[track].push_back(std::move(episode));
    ++count_;
  }

  void follow(const Simulation& past, const VariableInfo& variable, std::size_t track, double from, double to) {
    const Entry last = look(past, variable, to);
    for (int change = 0; change < kMostChanges && last.description != present(track); ++change) {
      double changed = to;
      for (int i = 0; i < kBisections; ++i) {
        const double middle = (from + changed) / 2;
        (look(past, variable, middle).description == present(track) ? from : changed) = middle;
      }
      note(track, look(past, variable, changed), changed);
      from = changed;
    }
  }

  std::string_view subject_;
  const Role* role_;
  bool found_ = false;
  std::optional<std::uint64_t> version_;
  std::int64_t happened_ = -1;
  double sudden_at_ = -1;
  std::vector<VariableInfo> variables_;
  std::map<std::string, std::size_t> numbers_;
  std::vector<std::vector<Entry>> tracks_;
  /// The modes, processes and facts in force, by track and description, with their places in the track.
  std::map<std::pair<std::size_t, std::string>, std::size_t> lasting_;
  std::size_t count_ = 0;
};

}  // namespace

Result<EpisodesAnswer> episodes_of(const Simulation& simulation, std::string_view subject, double since,
                                   const Inquiry& inquiry) {
  if (!(since >= 0 && since <= simulation.time())) {
    return Error{Reason::kOutOfRange,
                 fmt::format("the past is from 0 to {:.9g} s, not {:.9g} s", simulation.time(), since)};
  }
  EpisodesAnswer answer{.since = since, .reached = since};
  Chronicle chronicle(subject, inquiry.role);
  const Result<void> retraced = simulation.retrace([&](const Simulation& past, double until) {
    answer.complete = !chronicle.is_full() && !inquiry.should_stop();
    if (answer.complete && until > std::max(since, past.time())) {
      chronicle.follow(past, std::max(since, past.time()), until);
      answer.reached = until;
    }
    return answer.complete;
  });
  if (answer.complete) {
    if (!retraced) return retraced.error();
    Simulation now = simulation;
    now.horizon();
    chronicle.follow(now, now.time(), now.time());
    if (!chronicle.found_subject()) return unknown_subject(subject);
  }
  answer.episodes = chronicle.episodes(answer.reached, simulation.world().tolerance);
  return answer;
}

std::string in_english(const EpisodesAnswer& answer) {
  std::string text = fmt::format("From {:.6g} s to {:.6g} s:\n", answer.since, answer.reached);
  for (const Episode* last = nullptr; const Episode& episode : answer.episodes) {
    if (last == nullptr || last->subject != episode.subject) {
      text += (episode.subject.empty() ? "The scenario" : episode.subject) + '\n';
    }
    text += episode.until ? fmt::format("  {:.6g} s to {:.6g} s: ", episode.from, *episode.until)
                          : fmt::format("  since {:.6g} s: ", episode.from);
    text += episode.description + '\n';
    last = &episode;
  }
  if (!answer.complete) text += "That is as far as there was time or room for. Ask about less, or since later.\n";
  return text;
}

}  // namespace isqs

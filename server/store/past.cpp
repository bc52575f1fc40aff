#include "store/past.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <tuple>

namespace isqs {
namespace {

/// So many copies are spread over a session.
constexpr int kCopies = 16;

Result<void> move_to(const Player& player, double time) {
  const Simulation& simulation = player.simulation;
  while (simulation.time() < time) {
    if (const auto& stopped = simulation.stopped()) {
      const std::string problem = fmt::format(
          "run again, the world stops at {} s, though it went on to {} s the first time", simulation.time(), time);
      return Error{Reason::kWorldStopped, problem + ":\n" + stopped->message, problem};
    }
    if (auto moved = player.advance(time); !moved) return moved;
  }
  return {};
}

}  // namespace

Result<void> play(const Player& player, std::span<const JournalEntry> entries, double end) {
  for (const JournalEntry& entry : entries) {
    if (auto moved = move_to(player, entry.time); !moved) return moved;
    // A world may stop only when asked to leave the time that it has reached.
    if (entry.stopped && !player.simulation.stopped()) {
      if (auto moved = player.advance(std::nextafter(entry.time, std::numeric_limits<double>::infinity())); !moved) {
        return moved;
      }
    }
    if (auto obeyed = player.obey(entry); !obeyed) return obeyed;
  }
  return move_to(player, end);
}

Result<void> obey(Simulation& simulation, const JournalEntry& entry) {
  if (entry.kind == JournalEntry::Kind::kCancel) {
    // One that is refused was refused the first time too.
    std::ignore = simulation.cancel(entry.action);
  } else if (entry.kind == JournalEntry::Kind::kDemonstration) {
    simulation.start_demonstration(entry.runner);
  } else {
    const auto script = simulation.check({entry.source, entry.text});
    if (!script) return script.error();
    simulation.start(*script, entry.runner);
  }
  return {};
}

Result<Past> Past::open(const Store& store, const std::string& id) {
  auto session = store.session(id);
  if (!session) return session.error();
  const auto sources = store.sources(id);
  if (!sources) return sources.error();
  auto model = reload_model(*sources);
  if (!model) return model.error();
  if (auto runnable = require_scenario(*model); !runnable) return runnable.error();
  const SessionSetup& setup = session->setup;
  auto simulation = Simulation::create(model->program, {setup.tolerance, setup.seed, setup.settings});
  if (!simulation) return simulation.error();

  Past past(store, std::move(*session), std::move(*model));
  past.copies_.emplace(-1, Copy{std::move(*simulation)});
  if (auto read = past.catch_up(); !read) return read.error();
  return past;
}

Result<void> Past::catch_up() {
  const std::shared_ptr<void> one_state = store_.snapshot();
  auto session = store_.session(session_.id);
  if (!session) return session.error();
  auto journal = store_.journal(session_.id);
  if (!journal) return journal.error();
  if (session->record != session_.record) {
    copies_.erase(std::next(copies_.begin()), copies_.end());
    latest_.reset();
  }
  session_ = std::move(*session);
  journal_ = std::move(*journal);
  return {};
}

Result<Simulation> Past::at(double time, const std::function<bool()>& should_stop) {
  time = std::clamp(time, 0.0, session_.time);
  const Copy& kept = std::prev(copies_.upper_bound(time))->second;
  const bool latest_is_nearer =
      latest_ && latest_->simulation.time() <= time && latest_->simulation.time() >= kept.simulation.time();
  Copy copy = latest_is_nearer ? *latest_ : kept;

  const auto advance = [&](double until) -> Result<void> {
    if (should_stop && should_stop()) return Error{Reason::kCancelled, "the review was cancelled"};
    keep(copy);
    // `play` tells a stop that belongs to the session from one that does not.
    std::ignore = copy.simulation.advance(until);
    copy.simulation.take_events();
    return {};
  };
  const auto obey_next = [&](const JournalEntry& entry) {
    ++copy.entries;
    return obey(copy.simulation, entry);
  };
  const auto end = std::ranges::upper_bound(journal_, time, {}, &JournalEntry::time);
  const std::span entries(journal_.begin() + static_cast<std::ptrdiff_t>(copy.entries), end);
  if (auto played = play({copy.simulation, advance, obey_next}, entries, time); !played) return played.error();
  copy.simulation.take_events();
  latest_ = copy;
  return std::move(copy.simulation);
}

void Past::keep(const Copy& copy) {
  const double time = copy.simulation.time();
  const double spacing = session_.time / kCopies;
  if (time - std::max(0.0, std::prev(copies_.upper_bound(time))->first) < spacing) return;
  copies_.emplace(time, copy);
  // A session that grows leaves its early copies ever closer together.
  for (auto before = copies_.begin(), next = std::next(before); next != copies_.end();) {
    next = next->first - std::max(0.0, before->first) < spacing / 2 ? copies_.erase(next) : std::next(before = next);
  }
}

}  // namespace isqs

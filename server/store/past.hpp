#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "store/store.hpp"

namespace isqs {

/// What a journal can be played on.
struct Player {
  const Simulation& simulation;
  /// One slice of time towards `until`.
  std::function<Result<void>(double until)> advance;
  std::function<Result<void>(const JournalEntry& entry)> obey;
};

/// Gives each entry at its time, and then goes on to `end`.
Result<void> play(const Player& player, std::span<const JournalEntry> entries, double end);
/// Fails only if the statements no longer pass the check.
Result<void> obey(Simulation& simulation, const JournalEntry& entry);

/// The world of a stored session at any time. It keeps copies on the way, so that scrubbing to and fro is quick.
///
/// It is for one thread at a time.
class Past {
 public:
  static Result<Past> open(const Store& store, const std::string& id);

  const Model& model() const { return model_; }
  const StoredSession& session() const { return session_; }
  const std::vector<JournalEntry>& journal() const { return journal_; }
  /// At time 0, before anything that it was told.
  const Simulation& start() const { return copies_.begin()->second.simulation; }

  /// Reads what has been stored since. It starts afresh if the session has been rewound.
  Result<void> catch_up();
  /// After all that happened at that time, or at the last that is stored. It fails with `kCancelled` if `should_stop`.
  Result<Simulation> at(double time, const std::function<bool()>& should_stop = nullptr);

 private:
  struct Copy {
    Simulation simulation;
    std::size_t entries = 0;
  };

  Past(Store store, StoredSession session, Model model)
      : store_(std::move(store)), session_(std::move(session)), model_(std::move(model)) {}

  void keep(const Copy& copy);

  Store store_;
  StoredSession session_;
  Model model_;
  std::vector<JournalEntry> journal_;
  std::map<double, Copy> copies_;  ///< By time. The first is `start`.
  std::optional<Copy> latest_;
};

}  // namespace isqs

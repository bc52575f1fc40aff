#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "actions/sight.hpp"
#include "environment/dials.hpp"
#include "store/recorder.hpp"

namespace isqs {

/// One world of an environment, from a reset to its end. The exercise must outlive it.
class Rollout {
 public:
  using Status = v1::Transition::Status;

  Rollout(const Exercise& exercise, Simulation simulation);

  /// Call it first, if at all. `id` is an unused one for a session.
  Result<void> store_in(const Store& store, const std::string& id, std::uint64_t seed);
  /// Call it once, before the first step.
  Result<void> begin();
  /// `move` may be null. It fails only if the episode cannot be stored, or `should_stop`.
  Result<void> step(const Offer* move, std::span<const double> controls, const std::function<bool()>& should_stop);
  /// Ends what is stored of it, if it has not ended by itself.
  Result<void> close();

  Status status() const { return status_; }
  double time() const { return simulation_.time(); }
  /// How much the score has grown since the last call.
  double take_reward();
  void look() { dials_.update(simulation_, goals_); }
  const Dials& dials() const { return dials_; }
  /// What there has been to say since the last call.
  std::optional<v1::Transition::Note> take_note() { return std::exchange(note_, std::nullopt); }

 private:
  Result<void> set_controls(std::span<const double> values);
  Result<ActionId> start(const std::shared_ptr<const Script>& script);
  Result<void> pass_time(ActionId move, const std::function<bool()>& should_stop);
  void pass_on_events();
  void note_failure(ActionId action);
  Result<void> judge();
  bool is_met(std::size_t goal) const { return goal < goals_.size() && goals_[goal].met; }
  v1::Transition::Note& note() { return note_ ? *note_ : note_.emplace(); }

  const Exercise* exercise_;
  Simulation simulation_;
  Sight sight_;
  std::optional<Recorder> recorder_;
  Status status_ = v1::Transition::RUNNING;
  double rewarded_ = 0;
  std::int64_t events_told_ = 0;
  std::vector<GoalInfo> goals_;
  Dials dials_;
  std::optional<v1::Transition::Note> note_;
};

}  // namespace isqs

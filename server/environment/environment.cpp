#include "environment/environment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <thread>

namespace isqs {
namespace {

static_assert(std::endian::native == std::endian::little, "arrays are sent as they lie in memory");

constexpr int kMostWorlds = 4096;
constexpr std::size_t kMostReplyBytes = std::size_t{1} << 30;

Error senseless(std::string message) { return {Reason::kInvalidArgument, std::move(message)}; }

void append(std::string* bytes, std::span<const double> numbers) {
  bytes->append(reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes());
}

std::vector<double> row_of(const std::string& bytes, std::size_t row, std::size_t width) {
  if (bytes.empty()) return {};
  std::vector<double> numbers(width);
  std::memcpy(numbers.data(), bytes.data() + row * width * sizeof(double), width * sizeof(double));
  return numbers;
}

}  // namespace

Result<std::unique_ptr<Environment>> Environment::open(const v1::OpenEnvironment& request, Host host) {
  if (request.worlds() < 0 || request.worlds() > kMostWorlds) {
    return senseless(fmt::format("an environment has from 1 to {} worlds, not {}", kMostWorlds, request.worlds()));
  }
  if (request.store() && request.session().recording().disabled()) {
    return senseless("episodes cannot be stored with the recording disabled");
  }
  Result<Exercise> exercise = Exercise::check(request);
  if (!exercise) return exercise.error();
  const std::size_t row = exercise->spaces.observations_size() * sizeof(double) + exercise->moves.size();
  if (row * request.worlds() > kMostReplyBytes) {
    return senseless("each step would send more than 1 GiB; ask for fewer worlds or observations");
  }
  return std::unique_ptr<Environment>(new Environment(std::move(*exercise), std::move(host), request));
}

Environment::Environment(Exercise exercise, Host host, const v1::OpenEnvironment& request)
    : exercise_(std::move(exercise)),
      host_(std::move(host)),
      autoreset_(request.autoreset()),
      stored_(request.store()),
      slots_(std::max(1, request.worlds())),
      crew_(std::min(request.worlds(), static_cast<int>(std::thread::hardware_concurrency()))) {}

Environment::~Environment() {
  for (Slot& slot : slots_) {
    // Nobody is left to tell, and the journal is on disk already.
    if (slot.rollout) static_cast<void>(slot.rollout->close());
  }
}

Result<void> Environment::check(const v1::EnvironmentRequest& request) const {
  if (request.has_reset()) return check(request.reset());
  if (request.has_step()) return check(request.step());
  return senseless("an open environment takes only `reset` and `step`");
}

Result<void> Environment::check(const v1::ResetWorlds& reset) const {
  for (const auto& entry : reset.seeds()) {
    if (entry.first < 0 || entry.first >= std::ssize(slots_)) {
      return senseless(fmt::format("there is no world {}; they count from 0 to {}", entry.first, slots_.size() - 1));
    }
  }
  if (!slots_.front().rollout && reset.seeds().size() != slots_.size()) {
    return senseless("the first reset must be of every world");
  }
  return {};
}

Result<void> Environment::check(const v1::StepWorlds& step) const {
  if (!slots_.front().rollout) return senseless("the worlds must be reset before the first step");
  if (!step.moves().empty() && step.moves_size() != std::ssize(slots_)) {
    return senseless(fmt::format("there are {} moves for {} worlds", step.moves_size(), slots_.size()));
  }
  for (const int move : step.moves()) {
    if (move < 0 || move >= std::ssize(exercise_.moves)) {
      return senseless(
          fmt::format("there is no move {}; there are {}, which count from 0", move, exercise_.moves.size()));
    }
  }
  const std::size_t count = slots_.size() * exercise_.controls.size();
  if (!step.controls().empty() && step.controls().size() != count * sizeof(double)) {
    return senseless(fmt::format("the controls must be {} numbers of 8 bytes", count));
  }
  if (std::ranges::any_of(row_of(step.controls(), 0, count), [](double value) { return std::isinf(value); })) {
    return Error{Reason::kOutOfRange, "a control cannot be set to infinity"};
  }
  return {};
}

Result<void> Environment::obey(const v1::EnvironmentRequest& request, v1::Transition& transition) {
  crew_.for_each(static_cast<int>(slots_.size()), [&](int world) {
    Slot& slot = slots_[world];
    slot.reward = 0;
    slot.outcome = request.has_reset() ? reset(world, request.reset()) : step(world, request.step());
    if (slot.outcome) slot.rollout->look();
  });
  for (const Slot& slot : slots_) {
    if (!slot.outcome) return slot.outcome;
  }
  pack(transition);
  return {};
}

Result<void> Environment::reset(int world, const v1::ResetWorlds& request) {
  const auto seed = request.seeds().find(world);
  if (seed == request.seeds().end()) return {};
  if (autoreset_) slots_[world].seeds.seed(seed->second);
  return begin_episode(slots_[world], seed->second);
}

Result<void> Environment::step(int world, const v1::StepWorlds& request) {
  Slot& slot = slots_[world];
  if (autoreset_ && slot.rollout->status() != v1::Transition::RUNNING) return begin_episode(slot, slot.seeds());
  const Offer* move = request.moves().empty() ? nullptr : &exercise_.moves[request.moves(world)];
  const std::vector<double> controls = row_of(request.controls(), world, exercise_.controls.size());
  Result<void> stepped = slot.rollout->step(move, controls, host_.should_stop);
  slot.reward = slot.rollout->take_reward();
  return stepped;
}

Result<void> Environment::begin_episode(Slot& slot, std::uint64_t seed) {
  if (auto closed = slot.rollout ? slot.rollout->close() : Result<void>{}; !closed) return closed;
  Result<Simulation> simulation = exercise_.start.reseeded(seed);
  if (!simulation) return as_seen_by(exercise_.role, simulation.error());
  Rollout& rollout = slot.rollout.emplace(exercise_, std::move(*simulation));
  if (auto kept = stored_ ? rollout.store_in(host_.store, host_.new_session_id(), seed) : Result<void>{}; !kept) {
    return kept;
  }
  return rollout.begin();
}

void Environment::pack(v1::Transition& transition) {
  transition.Clear();
  for (int world = 0; world < std::ssize(slots_); ++world) {
    Slot& slot = slots_[world];
    const double time = slot.rollout->time();
    append(transition.mutable_observations(), slot.rollout->dials().observations());
    append(transition.mutable_rewards(), {&slot.reward, 1});
    append(transition.mutable_times(), {&time, 1});
    transition.mutable_statuses()->push_back(static_cast<char>(slot.rollout->status()));
    transition.mutable_masks()->append(slot.rollout->dials().mask());
    if (std::optional<v1::Transition::Note> note = slot.rollout->take_note()) {
      note->set_world(world);
      *transition.add_notes() = std::move(*note);
    }
  }
}

}  // namespace isqs

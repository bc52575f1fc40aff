#include "world/surges.hpp"

#include <algorithm>

#include "world/conditions.hpp"
#include "world/grips.hpp"
#include "world/options.hpp"
#include "world/readers.hpp"

namespace isqs {
namespace {

using Kind = Reader::Kind;

// A guard that keeps coming undone as soon as it is taken does not spare the states their jump.
constexpr int kMostRepeats = 4;
// Each costs a restart, so in a large bank of diodes the rest go together.
constexpr int kMostInTurn = 32;
constexpr double kTogether = 1e-6;

}  // namespace

// True if that changes any equation's own comparison, or makes any guard due.
bool Surges::drive(const std::vector<Driven>& driven, std::vector<int>& guards) {
  bool changes_equations = false;
  for (const auto& [drive, must] : driven) {
    if (const int grip = world_.readers[drive.watch].item; grip != kNone) {
      open_grip(world_, grip);
      mark_stale(world_, grip);
    }
    if (world_.cells[world_.readers[drive.watch].cells.front()].value() != drive.side) {
      changes_equations = changes_equations ||
                          std::ranges::any_of(readers_of_side(world_, drive.watch),
                                              [&](int reader) { return world_.readers[reader].kind == Kind::kBody; });
    }
    set_side(world_, drive.watch, drive.side);
  }
  refresh_();
  for (const auto& [drive, must] : driven) {
    for (const int reader : readers_of_side(world_, drive.watch)) {
      const Kind kind = world_.readers[reader].kind;
      const bool counts = kind == Kind::kTransition || kind == Kind::kBranch ||
                          (must && (kind == Kind::kWhen || kind == Kind::kCandidate));
      if (counts && !is_optional(world_, reader) && is_due(world_, reader)) guards.push_back(reader);
    }
  }
  return changes_equations || !guards.empty();
}

bool Surges::yields(const std::vector<Drive>& drives, bool must) {
  const auto key = [this](const Drive& drive) {
    return key_of(*world_.readers[drive.watch].lowered, WatchKind::kSign);
  };
  std::vector<Driven> driven;
  std::size_t tried = 0;
  for (std::size_t i = 0; i < drives.size(); ++i) {
    const Reader& watch = world_.readers[drives[i].watch];
    const bool is_free = watch.item == kNone || (must && watch.watch.grip == Grip::kSliding);
    if (watch.watch.kind == WatchKind::kSign && is_free && counts_[key(drives[i])] < kMostRepeats) {
      driven.push_back({drives[i], must});
    }
    const bool goes_with_next =
        i + 1 < drives.size() &&
        (surges_ >= kMostInTurn ||
         (drives[i + 1].level == drives[i].level && drives[i + 1].distance <= (1 + kTogether) * drives[i].distance));
    if (goes_with_next || tried == driven.size()) continue;

    std::vector<int> guards;
    if (const Transaction trial(world_); !drive(driven, guards)) {
      tried = driven.size();
      continue;
    }
    ++surges_;
    for (; tried < driven.size(); ++tried) ++counts_[key(driven[tried].drive)];
    driven_.insert(driven_.end(), driven.begin(), driven.end());
    return true;
  }
  return false;
}

std::optional<std::vector<int>> Surges::take() {
  if (driven_.empty()) return std::nullopt;
  std::vector<int> guards;
  drive(std::exchange(driven_, {}), guards);
  std::ranges::sort(guards);
  return guards;
}

}  // namespace isqs

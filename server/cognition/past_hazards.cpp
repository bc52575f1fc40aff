#include "cognition/past_hazards.hpp"

#include <algorithm>

#include "language/role.hpp"
#include "world/history.hpp"

namespace isqs {
namespace {

constexpr std::ptrdiff_t kMostExplained = 3;

/// A hazard's last start.
struct Start {
  std::int64_t serial = 0;
  std::string subject;  ///< `Leak(pipe.a)`
  ProcessInfo process;
};

std::vector<std::string> split(std::string_view participants) {
  std::vector<std::string> names;
  while (!participants.empty()) {
    const std::size_t comma = std::min(participants.find(", "), participants.size());
    names.emplace_back(participants.substr(0, comma));
    participants.remove_prefix(std::min(comma + 2, participants.size()));
  }
  return names;
}

std::vector<Start> starts_of_hazards(const World& world, const Role* role) {
  std::vector<Start> starts;
  for (const Definition* type : *world.processes) {
    if (!type->hazard || !sees_process(role, *type)) continue;
    std::string prefix = key_of(EventKind::kStart, type->name, "");
    prefix.pop_back();
    const auto& all = world.happenings.all();
    for (auto one = all.lower_bound(prefix); one != all.end() && one->first.starts_with(prefix); ++one) {
      const std::string_view key = one->first;
      const std::string_view participants = key.substr(prefix.size(), key.size() - prefix.size() - 1);
      starts.push_back({one->second->serial, std::string(key.substr(key.find(' ') + 1)),
                        ProcessInfo{type, split(participants), one->second->time}});
    }
  }
  std::ranges::sort(starts, {}, &Start::serial);
  return starts;
}

}  // namespace

std::vector<ExplainedHazard> past_hazards(const Simulation& simulation, const Inquiry& inquiry) {
  std::vector<Start> starts = starts_of_hazards(simulation.world(), inquiry.role);
  starts.erase(starts.begin(), starts.end() - std::min(kMostExplained, std::ssize(starts)));
  const std::vector<ProcessInfo> in_force = simulation.processes();
  std::vector<ExplainedHazard> hazards;
  for (const Start& start : starts) {
    Result<WhyAnswer> explained = why(simulation, start.subject, {}, inquiry);
    if (!explained) continue;
    const bool active = std::ranges::any_of(in_force, [&](const ProcessInfo& process) {
      return process.definition == start.process.definition && process.participants == start.process.participants;
    });
    hazards.push_back({start.process, active, std::move(explained->effect)});
  }
  return hazards;
}

}  // namespace isqs

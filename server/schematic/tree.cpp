#include "schematic/tree.hpp"

#include <algorithm>
#include <set>
#include <utility>

namespace isqs::schematic {
namespace {

std::set<Point> points_of(const std::vector<Pin>& pins) {
  std::set<Point> points;
  for (const Pin& pin : pins) points.insert(pin.at);
  return points;
}

void extend(std::vector<Point>& line, Point next) {
  if (line.size() >= 2) {
    const Point before = line[line.size() - 2];
    if ((before.x == next.x && line.back().x == next.x) || (before.y == next.y && line.back().y == next.y))
      line.pop_back();
  }
  line.push_back(next);
}

}  // namespace

void Tree::graft(const std::vector<Point>& line) {
  if (!neighbours.emplace(line.front(), std::vector<Point>()).second) return;
  std::set<Point> own{line.front()};
  for (std::size_t i = 1; i < line.size(); ++i) {
    if (line[i] == line[i - 1]) continue;
    const bool meets = neighbours.contains(line[i]);
    if (!own.contains(line[i])) {
      neighbours[line[i]].push_back(line[i - 1]);
      neighbours[line[i - 1]].push_back(line[i]);
    }
    if (own.insert(line[i]).second && meets) return;
  }
}

Tree Tree::pruned(const std::vector<Pin>& pins) const {
  const std::set<Point> kept = points_of(pins);
  Tree rest = *this;
  for (const auto& [start, unused] : neighbours) {
    for (auto leaf = rest.neighbours.find(start); leaf != rest.neighbours.end();) {
      if (leaf->second.size() > 1 || kept.contains(leaf->first)) break;
      const auto next = leaf->second.empty() ? rest.neighbours.end() : rest.neighbours.find(leaf->second.front());
      if (next != rest.neighbours.end()) std::erase(next->second, leaf->first);
      rest.neighbours.erase(std::exchange(leaf, next));
    }
  }
  return rest;
}

bool Tree::touches(const Tree& other) const {
  return std::ranges::any_of(neighbours, [&](const auto& point) { return other.neighbours.contains(point.first); });
}

std::vector<Run> Tree::runs(const std::vector<Pin>& pins) const {
  const std::set<Point> stops = points_of(pins);
  std::set<std::pair<Point, Point>> walked;
  std::vector<Run> runs;
  const auto walk_from = [&](Point start, const std::string& port) {
    const auto found = neighbours.find(start);
    if (found == neighbours.end()) return;
    for (Point at : found->second) {
      if (!walked.emplace(start, at).second) continue;
      Run run{.points = {start, at}, .port = found->second.size() == 1 ? port : ""};
      Point before = start;
      while (neighbours.at(at).size() == 2 && !stops.contains(at)) {
        const std::vector<Point>& two = neighbours.at(at);
        before = std::exchange(at, two[two[0] == before ? 1 : 0]);
        extend(run.points, at);
      }
      walked.emplace(at, before);
      runs.push_back(std::move(run));
    }
  };
  for (const Pin& pin : pins) walk_from(pin.at, pin.port);
  for (const Point fork : forks(pins)) walk_from(fork, "");
  return runs;
}

std::vector<Point> Tree::forks(const std::vector<Pin>& pins) const {
  const std::set<Point> stops = points_of(pins);
  std::vector<Point> forks;
  for (const auto& [point, others] : neighbours) {
    if (others.size() + stops.count(point) >= 3) forks.push_back(point);
  }
  return forks;
}

}  // namespace isqs::schematic

#include "solver/surge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

#include "solver/null_space.hpp"
#include "solver/regularity.hpp"

namespace isqs {
namespace {

// A watch's gradient is taken this many times its unknowns' sizes along the surge, past any kink such as `abs`.
constexpr double kFar = 1e6;
constexpr double kCancelled = 1e-9;

/// The part of a surge that is `level` times more singular than a step, at the orders that watches read.
Surge slice(const Surge& surge, int level, int columns, std::size_t size) {
  Surge part{.strengths = std::vector<double>(size), .noise = std::vector<double>(size)};
  for (int place = 0; place < static_cast<int>(size); ++place) {
    const int source = place - (level + surge.lowest_order) * columns;
    if (source < 0 || source >= std::ssize(surge.strengths)) continue;
    part.noise[place] = surge.noise[source];
    if (std::fabs(surge.strengths[source]) > surge.noise[source]) part.strengths[place] = surge.strengths[source];
  }
  return part;
}

std::vector<double> far_along(std::vector<double> point, const std::vector<double>& direction) {
  double length = 0;
  for (std::size_t i = 0; i < point.size(); ++i) {
    if (direction[i] != 0) length = std::max(length, kFar * (1 + std::fabs(point[i])) / std::fabs(direction[i]));
  }
  for (std::size_t i = 0; i < point.size(); ++i) point[i] += length * direction[i];
  return point;
}

/// For each lane of a batch, the rate at which its watched value moves along the surge, or 0 for noise.
std::vector<double> rates_along(const Instant& instant, const Batch& batch, const std::vector<double>& far,
                                const Surge& part) {
  const Kernel::Layer& layer = batch.kernel->layer(0);
  std::vector<double> slopes(layer.entries.size() * batch.count);
  layer.jacobian.store(batch.lanes(*instant.knowns), {instant.time, far.data(), instant.columns()}, slopes.data());
  std::vector<double> rates(batch.count);
  for (int lane = 0; lane < batch.count; ++lane) {
    double noise = 0;
    for (std::size_t e = 0; e < layer.entries.size(); ++e) {
      const Kernel::Entry& entry = layer.entries[e];
      if (entry.row != 0) continue;
      const int place = entry.order * instant.columns() + batch.columns[entry.column * batch.count + lane];
      const double slope = std::clamp(slopes[e * batch.count + lane], -1e100, 1e100);
      rates[lane] += slope * part.strengths[place];
      noise += std::fabs(slope) * (part.noise[place] + kCancelled * std::fabs(part.strengths[place]));
    }
    if (!(std::fabs(rates[lane]) > noise)) rates[lane] = 0;
  }
  return rates;
}

/// The effect on the rows of a unit loss in series with each port and a unit leak beside it, by column.
std::map<int, SparseVector> find_losses(const Instant& instant, double s) {
  std::map<int, SparseVector> losses;
  std::vector<double> values;
  int evaluated = -1;
  for (const Port& port : instant.ports()) {
    const Batch& batch = instant.system->equations[port.batch];
    const Kernel::Layer& layer = batch.kernel->layer(0);
    if (std::exchange(evaluated, port.batch) != port.batch) {
      values.resize(layer.entries.size() * batch.count);
      layer.jacobian.store(batch.lanes(*instant.knowns), {instant.time, instant.point.data(), instant.columns()},
                           values.data());
    }
    const auto of_lane = [&](const auto& array, auto item) { return array[item * batch.count + port.lane]; };
    const auto value = [&](std::size_t e) { return of_lane(values, e) * std::pow(s, layer.entries[e].order); };
    losses[port.junction][of_lane(batch.rows, port.flow)] += 1;
    for (std::size_t flow = 0; flow < layer.entries.size(); ++flow) {
      for (std::size_t e = 0; layer.entries[flow].row == port.flow && e < layer.entries.size(); ++e) {
        const double effect = -value(e) * value(flow);
        if (std::ranges::count(port.potentials, layer.entries[e].column) == 0 || !std::isfinite(effect)) continue;
        losses[of_lane(batch.columns, layer.entries[flow].column)][of_lane(batch.rows, layer.entries[e].row)] += effect;
      }
    }
  }
  return losses;
}

}  // namespace

std::vector<Drive> find_drives(const Instant& instant, const std::vector<double>& point, const Surge& surge) {
  const std::vector<Batch>& batches = instant.system->watches;
  if (surge.strengths.empty() || batches.empty()) return {};
  int highest = 0;
  for (const Batch& batch : batches) highest = std::max(highest, batch.kernel->highest_order());
  std::vector<double> near = point;
  near.resize(static_cast<std::size_t>(highest + 1) * instant.columns());

  std::map<int, Drive> drives;
  for (int level = highest - surge.lowest_order; level > 0; --level) {
    const Surge part = slice(surge, level, instant.columns(), near.size());
    const std::vector<double> far = far_along(near, part.strengths);
    int first = 0;
    for (const Batch& batch : batches) {
      std::vector<double> values(2 * static_cast<std::size_t>(batch.count));
      batch.kernel->layer(0).residuals.store(batch.lanes(*instant.knowns),
                                             {instant.time, near.data(), instant.columns()}, values.data());
      const std::vector<double> rates = rates_along(instant, batch, far, part);
      for (int lane = 0; lane < batch.count; ++lane) {
        if (rates[lane] == 0) continue;
        const double distance = -values[lane] / rates[lane];
        drives.try_emplace(first + lane,
                           Drive{first + lane, std::copysign(1.0, rates[lane]), level, distance > 0 ? distance : 0});
      }
      first += batch.count;
    }
  }
  std::vector<Drive> sorted;
  sorted.reserve(drives.size());
  for (const auto& [watch, drive] : drives) sorted.push_back(drive);
  std::ranges::sort(sorted, {},
                    [](const Drive& drive) { return std::tuple(-drive.level, drive.distance, drive.watch); });
  return sorted;
}

// With left and right null vectors Y and N and the losses P, the direction is -N (Y' P N)^-1 Y' F.
Surge find_runaway(const Instant& instant, const std::vector<double>& jacobian, const SparseVector& misses) {
  const NullVectors null = find_null_vectors(instant, jacobian);
  const std::map<int, SparseVector> losses = find_losses(instant, null.s);
  std::map<int, SparseVector> weights_of_row;
  for (int vector = 0; vector < std::ssize(null.left); ++vector) {
    for (const auto& [row, weight] : null.left[vector]) weights_of_row[instant.rows[row]][vector] = weight;
  }

  // The misses are the last column, so that the null vector which ends there is the solution.
  const int last = static_cast<int>(null.right.size());
  std::vector<Position> positions;
  std::vector<double> values;
  for (int vector = 0; vector <= last; ++vector) {
    SparseVector effect = vector == last ? misses : SparseVector();
    for (const auto& [column, component] : vector == last ? SparseVector() : null.right[vector]) {
      if (const auto loss = losses.find(column); loss != losses.end()) add_multiple(effect, component, loss->second);
    }
    SparseVector weighted;
    for (const auto& [row, amount] : effect) add_multiple(weighted, amount, weights_of_row[row]);
    for (const auto& [row, value] : weighted) {
      positions.push_back({row, vector});
      values.push_back(value);
    }
  }
  if (positions.empty()) return {};
  const int rows = static_cast<int>(null.left.size());
  std::vector<int> ranks(last + 1);
  ranks.back() = 1;
  const Pattern pattern(std::max(rows, last + 1), std::move(positions));
  const Elimination elimination(pattern, values, rows, last + 1, {.ranks = std::move(ranks)});
  for (const SparseVector& solution : elimination.right_null_vectors()) {
    if (!solution.contains(last)) continue;
    SparseVector direction;
    for (const auto& [vector, amount] : solution) {
      if (vector != last) add_multiple(direction, amount / solution.at(last), null.right[vector]);
    }
    Surge surge{-1, std::vector<double>(instant.columns()), std::vector<double>(instant.columns())};
    for (const auto& [column, component] : direction) surge.strengths[column] = component;
    return surge;
  }
  return {};
}

}  // namespace isqs

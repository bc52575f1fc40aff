#include "solver/instant.hpp"

#include <algorithm>
#include <cmath>

namespace isqs {
namespace {

constexpr double kFaint = 1e-8;
constexpr double kNudge = 1e-3;
constexpr double kNudgeFromNothing = 1e-6;

}  // namespace

Instant::Instant(std::shared_ptr<const System> wiring, std::vector<double> known_values, std::vector<Unknown> start,
                 double now, double relative_tolerance, Counters& work)
    : system(std::move(wiring)),
      knowns(std::make_shared<const std::vector<double>>(std::move(known_values))),
      unknowns(std::move(start)),
      time(now),
      tolerance(relative_tolerance),
      counters(work),
      orders(columns()) {
  std::vector<Row> as_written;
  as_written.reserve(system->rows);
  for (int row = 0; row < system->rows; ++row) {
    if (std::ranges::binary_search(system->initial_rows, row)) continue;
    rows.push_back(row);
    as_written.push_back({.plain = row});
  }
  plain = std::make_shared<const Equations>(system, knowns, std::vector<Pin>{}, as_written, std::vector<int>{},
                                            std::vector<int>{});
  for (const Equations::Entry& entry : plain->entries()) {
    orders[entry.column] = std::max(orders[entry.column], entry.order);
  }
  fit(*plain);

  std::vector<double> peers;
  for (int column = 0; column < columns(); ++column) {
    Unknown& unknown = unknowns[column];
    if (orders[column] > 0) unknown.scale = std::max(unknown.scale, std::fabs(unknown.values[0]));
    if (unknown.peers >= std::ssize(peers)) peers.resize(unknown.peers + 1);
    peers[unknown.peers] = std::max(peers[unknown.peers], unknown.scale);
  }
  for (int column = 0; column < columns(); ++column) {
    const Unknown& unknown = unknowns[column];
    sizes[column] = unknown.nominal > 0 ? unknown.nominal : std::max(unknown.scale, kPeerShare * peers[unknown.peers]);
  }
}

void Instant::fit(const Equations& equations) {
  for (std::size_t place = point.size(); place < equations.point_size(); ++place) {
    const std::size_t order = place / columns();
    point.push_back(order < kHighestOrder ? unknowns[place % columns()].values[order] : 0);
  }
  sizes.resize(point.size());
  floors.resize(point.size());
}

double Instant::allowance(int place) const {
  return tolerance * std::max(sizes[place], std::fabs(point[place])) + floors[place];
}

std::vector<double> Instant::allowances() const {
  std::vector<double> all(point.size());
  for (int place = 0; place < std::ssize(all); ++place) all[place] = allowance(place);
  return all;
}

std::vector<double> Instant::residuals(const Equations& equations) {
  ++counters.residuals;
  fit(equations);
  std::vector<double> values(equations.outputs());
  equations.residuals(time, point, scratch, values.data());
  return values;
}

std::vector<double> Instant::jacobian(const Equations& equations) {
  ++counters.jacobians;
  fit(equations);
  std::vector<double> values;
  equations.jacobian(time, point, scratch, values);
  return values;
}

void Instant::nudge(int place, int key) {
  const double size = std::max(sizes[place], std::fabs(point[place]));
  const double amount = (size > 0 ? kNudge * size : kNudgeFromNothing) * std::fabs(generic(place + 7919ULL * key));
  point[place] += key % 2 == 0 ? amount : -amount;
}

// A slope that has faded, as a blocking diode's does, still gives the matrix full rank, but decides nothing.
void Instant::drop_faint_entries(const Equations& equations, std::vector<double>& values) const {
  std::vector<double> amounts(point.size());
  for (std::size_t place = 0; place < point.size(); ++place)
    amounts[place] = std::max(sizes[place], std::fabs(point[place]));
  const std::vector<double> terms = equations.sensitivity(values, amounts);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Equations::Entry& entry = equations.entries()[i];
    if (!entry.nonlinear || entry.order > 0 || amounts[entry.column] == 0) continue;
    if (std::fabs(values[i]) * amounts[entry.column] < kFaint * terms[entry.output]) values[i] = 0;
  }
}

std::vector<double> Instant::nearby_jacobian(const Equations& equations, bool move_states) {
  fit(equations);
  const std::vector<double> here = point;
  const auto moved = [&](int key) {
    for (const Equations::Entry& entry : equations.entries()) {
      const int place = equations.place(entry);
      if (point[place] == here[place] && (move_states || entry.order >= orders[entry.column])) nudge(place, key);
    }
    std::vector<double> values = jacobian(equations);
    point = here;
    if (coarse) drop_faint_entries(equations, values);
    return values;
  };
  std::vector<double> values = moved(0);
  if (std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return values;

  // At the edge of a function's domain the other side may serve, and failing that any number that is not zero.
  const std::vector<double> other = moved(1);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i])) values[i] = std::isfinite(other[i]) ? other[i] : generic(i);
  }
  return values;
}

}  // namespace isqs

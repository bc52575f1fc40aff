#include "world/unison/columns.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <memory>

#include "kernels/interpret.hpp"

namespace isqs::unison {
namespace {

constexpr std::size_t kKeptBytes = 2U << 20U;

void* kept_memory() {
  thread_local const auto memory = std::make_unique_for_overwrite<std::array<std::byte, kKeptBytes>>();
  return memory.get();
}

}  // namespace

Workspace::Workspace() : memory_(kept_memory(), kKeptBytes) {}

Column Workspace::apply(Op op, const Column& a, const Column& b, const Column& c) {
  const Motion motion = std::max({a.motion, b.motion, c.motion});
  const Level* level = nullptr;
  for (const Column* operand : {&a, &b, &c}) {
    if (!operand->is_uniform() && (level == nullptr || operand->level->depth > level->depth)) level = operand->level;
  }
  if (level == nullptr) return {.number = compute(op, a.number, b.number, c.number), .motion = motion};

  // A uniform operand is spread over a stretch of lanes, which serves for each stretch in turn.
  constexpr int kStretch = 128;
  alignas(kAlignment) std::array<std::array<double, kStretch>, 3> spread;
  std::array<const double*, 3> operands{};
  std::array<std::ptrdiff_t, 3> moves{};
  const std::array given{&a, &b, &c};
  bool any_spread = false;
  for (int i = 0; i < 3; ++i) {
    moves[i] = given[i]->is_uniform() ? 0 : 1;
    operands[i] = moves[i] == 0 ? spread[i].data() : lift(*given[i], *level).numbers;
    if (moves[i] != 0 || i >= arity(op)) continue;
    spread[i].fill(given[i]->number);
    any_spread = true;
  }
  for (int i = arity(op); i < 3; ++i) {
    operands[i] = operands[0];
    moves[i] = moves[0];
  }
  auto* out = take<double>(level->count);
  const OperationLoop loop = loop_for(op);
  const int stretch = any_spread ? kStretch : level->count;
  for (int at = 0; at < level->count; at += stretch) {
    loop(std::min(stretch, level->count - at), operands[0] + at * moves[0], operands[1] + at * moves[1],
         operands[2] + at * moves[2], out + at);
  }
  effort_ += level->count;
  return {.level = level, .numbers = out, .motion = motion};
}

Column Workspace::lift(Column column, const Level& level) {
  if (column.is_uniform() || column.level == &level) return column;
  column = lift(column, *level.outer);
  auto known = std::ranges::find(level.lifted, column.numbers, &std::pair<const double*, const double*>::first);
  if (known == level.lifted.end())
    known = level.lifted.emplace(known, column.numbers, gather(column.numbers, level.parents, level).numbers);
  return {.level = &level, .numbers = known->second, .motion = column.motion};
}

Column Workspace::gather(const double* numbers, const int* places, const Level& level) {
  auto* out = take<double>(level.count);
  const int count = level.count;
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) out[i] = numbers[places[i]];
  effort_ += count;
  return {.level = &level, .numbers = out};
}

bool Workspace::any(const Column& column) {
  if (column.is_uniform()) return column.number != 0;
  return std::any_of(column.numbers, column.numbers + column.level->count, [](double number) { return number != 0; });
}

bool Workspace::is_finite(const Column& column) {
  if (column.is_uniform()) return std::isfinite(column.number);
  // Only the highest exponent carries into the sign.
  constexpr std::uint64_t kExponent = 0x7ffULL << 52U;
  std::uint64_t carries = 0;
#pragma GCC unroll 4
  for (int i = 0; i < column.level->count; ++i)
    carries |= (std::bit_cast<std::uint64_t>(column.numbers[i]) & kExponent) + (1ULL << 52U);
  return carries >> 63U == 0;
}

}  // namespace isqs::unison

#pragma once

#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "kernels/operation.hpp"

// A block is run for many parts at once by working each operation out for all of them before the next.
namespace isqs::unison {

/// The block needs something that only the interpreter does, such as to fail. Nothing has been changed.
struct Unfit {};
/// It needs too much memory for so many parts at once.
struct TooWide {};

/// Some lanes: the parts that run the block, or the turns of an aggregate in each lane of the level outside.
struct Level {
  int count = 0;
  const Level* outer = nullptr;
  int depth = 0;
  const int* starts = nullptr;   ///< For each outer lane its first here, and then the count.
  const int* parents = nullptr;  ///< For each lane, the outer one.
  mutable std::vector<std::pair<const double*, const double*>> lifted;
};

enum class Motion : std::uint8_t { kStill, kWithTime, kSolved };

/// A number for each lane of a level, or one number for all.
struct Column {
  double number = 0;
  const Level* level = nullptr;
  const double* numbers = nullptr;
  Motion motion = Motion::kStill;

  bool is_uniform() const { return numbers == nullptr; }
  bool is(double value) const { return is_uniform() && number == value; }
  double operator[](int lane) const { return is_uniform() ? number : numbers[lane]; }
};

/// Makes columns, which last as long as it does. A thread has one at a time.
class Workspace {
 public:
  Workspace();

  /// The items are not initialised.
  template <class T>
  T* take(std::size_t count) {
    taken_ += count * sizeof(T);
    if (taken_ > kMostBytes) throw TooWide{};
    return static_cast<T*>(memory_.allocate(count * sizeof(T), kAlignment));
  }

  /// On the innermost of the operands' levels.
  Column apply(Op op, const Column& a, const Column& b = {}, const Column& c = {});
  /// The same values on a level within its own.
  Column lift(Column column, const Level& level);
  Column gather(const double* numbers, const int* places, const Level& level);
  /// Whether it is not 0 in some lane.
  static bool any(const Column& column);
  static bool is_finite(const Column& column);

  /// How many numbers it has worked out.
  std::int64_t effort() const { return effort_; }

 private:
  static constexpr std::size_t kMostBytes = 64U << 20U;
  static constexpr std::size_t kAlignment = 32;

  std::pmr::monotonic_buffer_resource memory_;
  std::size_t taken_ = 0;
  std::int64_t effort_ = 0;
};

}  // namespace isqs::unison

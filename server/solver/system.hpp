#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "kernels/kernel.hpp"

namespace isqs {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The highest derivative that an equation may hold, and so the number of states that a variable can have.
constexpr int kHighestOrder = 4;

/// All instances of one kernel in an island. Each array holds one item for all instances, then the next.
struct Batch {
  std::shared_ptr<const Kernel> kernel;
  int count = 0;
  std::vector<int> columns;
  std::vector<int> rows;  ///< `System::rows` stands for no row. Watches have none.
  int first_known = 0;    ///< Where its knowns start among the island's.

  Lanes lanes(const std::vector<double>& knowns) const { return {count, columns.data(), knowns.data() + first_known}; }
};

/// How an island is wired: nothing but index arrays, which is all that an edit changes.
struct System {
  int columns = 0;
  int rows = 0;
  std::vector<int> initial_rows;  ///< Those that hold at the start only.
  std::vector<Batch> equations;
  std::vector<Batch> watches;  ///< Each kernel gives the watched value, then the size of its terms.
};

/// A flow of a part's port, with the potential that goes with it.
struct Port {
  int batch = 0;
  int lane = 0;
  int flow = 0;                 ///< The kernel's row.
  int junction = 0;             ///< The island's column of the potential.
  std::vector<int> potentials;  ///< The kernel's columns that stand for it.
};

struct Unknown {
  std::array<double, kHighestOrder> values{};  ///< It and its derivatives: states, or else guesses.
  double scale = 0;                            ///< The largest size that it has had.
  double nominal = 0;                          ///< Its usual size, if the author gave one.
  int peers = 0;                               ///< Numbers the group of like unknowns that it belongs to.
  bool gives_way = false;                      ///< A new state that was given no start value.
  bool rests = false;                          ///< Left undetermined, it goes to `rest`.
  double rest = 0;
};

/// Why an island cannot be solved or integrated, in rows and columns for the caller to name.
struct Fault {
  enum class Kind : std::uint8_t {
    kContradiction,  ///< The rows conflict.
    kUndefined,      ///< The rows have no finite value.
    kNoSolution,     ///< Newton's method found none; the rows are furthest from holding.
    kIrreducible,    ///< The rows hide a constraint whose weights vary.
    kCollapse,       ///< No step is short enough for the columns.
  };

  Kind kind = Kind::kNoSolution;
  std::vector<int> rows;
  std::vector<int> columns;
};

struct Counters {
  std::int64_t steps = 0;
  std::int64_t rejected_steps = 0;
  std::int64_t residuals = 0;
  std::int64_t jacobians = 0;
  std::int64_t factorizations = 0;
  std::int64_t restarts = 0;
};

/// A number of size 0.5 to 1.5 and either sign that depends only on the key. It stands in for chance wherever the
/// solver needs a generic direction, so that every run takes the same ones.
inline double generic(std::uint64_t key) {
  key = (key + 0x632be59bd9b4e019) * 0x9e3779b97f4a7c15;
  key = (key ^ (key >> 29)) * 0xbf58476d1ce4e5b9;
  const double size = 0.5 + static_cast<double>(static_cast<std::int64_t>(key >> 40)) * 0x1p-24;
  return (key & (1ULL << 39)) != 0 ? size : -size;
}

}  // namespace isqs

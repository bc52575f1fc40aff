#include "solver/ordering.hpp"

#include <amd.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <span>
#include <vector>

namespace isqs {
namespace {

constexpr int kShortestChain = 32;
// Finding a link among the neighbours of a hub would take too long.
constexpr int kWidestNeighbour = 16;

/// The pattern of A + A', from which nodes with two neighbours can be eliminated in place.
class Links {
 public:
  Links(int size, const int* column_starts, const int* rows) : starts_(size + 1), degrees_(size) {
    const auto for_each_link = [&](auto visit) {
      for (int column = 0; column < size; ++column) {
        for (int i = column_starts[column]; i < column_starts[column + 1]; ++i) {
          if (rows[i] == column) continue;
          visit(column, rows[i]);
          visit(rows[i], column);
        }
      }
    };
    for_each_link([&](int node, int /*other*/) { ++starts_[node + 1]; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    neighbours_.resize(starts_.back());
    for_each_link([&](int node, int other) { neighbours_[starts_[node] + degrees_[node]++] = other; });
    for (int node = 0; node < size; ++node) {
      const std::span<int> all = of(node);
      std::ranges::sort(all);
      degrees_[node] = static_cast<int>(std::unique(all.begin(), all.end()) - all.begin());
    }
  }

  std::span<int> of(int node) { return std::span(neighbours_).subspan(starts_[node], degrees_[node]); }

  bool is_link(int node) {
    return degrees_[node] == 2 && degrees_[of(node)[0]] <= kWidestNeighbour &&
           degrees_[of(node)[1]] <= kWidestNeighbour;
  }

  void eliminate(int node) {
    for (int end = 0; end < 2; ++end) {
      const int neighbour = of(node)[end];
      const int across = of(node)[1 - end];
      const std::span<int> others = of(neighbour);
      const bool joined = std::ranges::count(others, across) > 0;
      *std::ranges::find(others, node) = joined ? others[--degrees_[neighbour]] : across;
    }
  }

 private:
  std::vector<int> starts_;
  std::vector<int> degrees_;
  std::vector<int> neighbours_;
};

/// Moves each of the first `links` nodes up to the neighbour that waits for it. The factors stay the same, but a solve
/// then finishes one stretch of a chain, while that is in the cache, before it goes on to the next.
void gather_subtrees(Links& graph, int links, std::span<int> order) {
  std::vector<int> turn(order.size());
  for (int i = 0; i < std::ssize(order); ++i) turn[order[i]] = i;
  const auto parent = [&](int node) { return std::ranges::min(graph.of(node), {}, [&](int i) { return turn[i]; }); };
  std::vector<int> sizes(order.size(), 1);
  for (const int node : order.first(links)) sizes[parent(node)] += sizes[node];

  std::vector<int> gathered(order.size());
  std::vector<int> first_taken(order.size());
  int end = 0;
  for (const int node : order.subspan(links)) {
    end += sizes[node];
    gathered[first_taken[node] = end - 1] = node;
  }
  for (int i = links - 1; i >= 0; --i) {
    const int node = order[i];
    int& taken = first_taken[parent(node)];
    gathered[first_taken[node] = taken - 1] = node;
    taken -= sizes[node];
  }
  std::ranges::copy(gathered, order.begin());
}

}  // namespace

int order_block(int size, const int* column_starts, const int* rows, int* order) {
  Links links(size, column_starts, rows);
  std::vector<int> left(size);
  std::iota(left.begin(), left.end(), 0);
  std::vector<int> busy_in_round(size);
  int placed = 0;
  for (int round = 1; std::ssize(left) > kShortestChain; ++round) {
    const std::size_t before = left.size();
    std::erase_if(left, [&](int node) {
      if (busy_in_round[node] == round || !links.is_link(node)) return false;
      for (const int neighbour : links.of(node)) busy_in_round[neighbour] = round;
      links.eliminate(node);
      order[placed++] = node;
      return true;
    });
    if (left.size() > before - before / 8) break;
  }

  std::vector<int> number(size);
  for (int i = 0; i < std::ssize(left); ++i) number[left[i]] = i;
  std::vector<int> starts{0};
  std::vector<int> neighbours;
  neighbours.reserve(column_starts[size] + 1);
  for (const int node : left) {
    for (const int neighbour : links.of(node)) neighbours.push_back(number[neighbour]);
    std::sort(neighbours.begin() + starts.back(), neighbours.end());
    starts.push_back(static_cast<int>(neighbours.size()));
  }
  std::array<double, AMD_INFO> info{};
  if (amd_order(static_cast<int>(left.size()), starts.data(), neighbours.data(), order + placed, nullptr, info.data()) <
      AMD_OK)
    return 0;
  for (int i = placed; i < size; ++i) order[i] = left[order[i]];
  if (placed > 0) gather_subtrees(links, placed, std::span(order, size));
  return size + 2 * placed + static_cast<int>(info[AMD_LNZ]);
}

}  // namespace isqs

#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

namespace isqs {

/// Maps the names of a few of a pool's records to numbers. Its cost follows how many it holds and not the pool's
/// size, which keeps an edit in a small island as quick beside a large one.
class IdMap {
 public:
  /// The number that the id has, which is `number` if it had none, and whether it had none.
  std::pair<int, bool> insert(int id, int number) {
    if (2 * ++size_ > slots_.size()) grow();
    std::pair<int, int>& slot = slots_[find(id)];
    if (slot.first != id) {
      slot = {id, number};
      return {number, true};
    }
    --size_;
    return {slot.second, false};
  }

  int at(int id) const { return slots_[find(id)].second; }

 private:
  std::size_t find(int id) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = (static_cast<std::uint64_t>(id) * 0x9e3779b97f4a7c15 >> 32U) & mask;
    while (slots_[slot].first != id && slots_[slot].first >= 0) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    std::vector<std::pair<int, int>> old(std::max<std::size_t>(16, 4 * slots_.size()), {-1, -1});
    std::swap(old, slots_);
    for (const auto& slot : old) {
      if (slot.first >= 0) slots_[find(slot.first)] = slot;
    }
  }

  std::vector<std::pair<int, int>> slots_;
  std::size_t size_ = 0;
};

}  // namespace isqs

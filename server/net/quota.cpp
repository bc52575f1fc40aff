#include "net/quota.hpp"

#include <algorithm>

namespace isqs {

using namespace std::chrono_literals;

Lease Quota::take(const std::string& holder, int amount, int most) {
  const std::scoped_lock lock(counts_->mutex);
  const auto known = counts_->in_use.find(holder);
  if (amount > most - (known != counts_->in_use.end() ? known->second : 0)) return nullptr;
  counts_->in_use[holder] += amount;
  return {counts_.get(), [counts = counts_, holder, amount](void*) {
            const std::scoped_lock giving_back(counts->mutex);
            counts->in_use[holder] -= amount;
            if (counts->in_use[holder] == 0) counts->in_use.erase(holder);
          }};
}

bool RateLimit::admits(const std::string& client, int per_second, WallTime now) {
  const std::scoped_lock lock(mutex_);
  if (now - swept_ > 1min) {
    std::erase_if(paid_up_, [&](const auto& entry) { return entry.second < now; });
    swept_ = now;
  }
  WallTime& paid_up = paid_up_[client];
  const WallTime then = std::max(paid_up, now) + WallSpan(1s) / per_second;
  if (then > now + 1s) return false;
  paid_up = then;
  return true;
}

}  // namespace isqs

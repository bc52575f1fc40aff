#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "store/token_table.hpp"

namespace isqs {

/// Whether it has the form of one, which begins with its session's id so that a proxy can route by it.
bool is_join_token(std::string_view text);

/// A join token in force.
struct Pass {
  JoinToken token;
  std::stop_source withdrawal;  ///< Is set off when it expires or is revoked.
};

/// A server's join tokens. They are all in memory, so that a stranger's call never reaches the disk. Any thread may
/// call it.
class JoinTokens {
 public:
  /// `on_withdrawal` hears of each token that expires or is revoked.
  JoinTokens(Store store, std::function<void(const JoinToken&)> on_withdrawal)
      : table_(std::move(store)), on_withdrawal_(std::move(on_withdrawal)) {}

  /// Reads the stored ones, and sees to their expiry from then on.
  Result<void> start();
  void stop() { expirer_ = {}; }

  /// Fills in the id and the hash, and gives the token itself.
  Result<std::string> issue(JoinToken& terms);
  /// Null unless it is in force.
  std::shared_ptr<const Pass> find(std::string_view token) const;
  /// Oldest first.
  std::vector<JoinToken> of_session(std::string_view session) const;
  /// If this fails with `kStorage`, the token is out of force until the server restarts.
  Result<void> revoke(std::string_view session, std::string_view id);
  /// For a session that has been deleted.
  void forget(std::string_view session);

 private:
  std::vector<std::shared_ptr<Pass>> those(const std::function<bool(const JoinToken&)>& wanted) const;
  Result<void> withdraw(Pass& pass);
  Result<void> erase(const JoinToken& token);
  void expire(const std::stop_token& stop);

  const TokenTable table_;
  const std::function<void(const JoinToken&)> on_withdrawal_;
  mutable std::mutex mutex_;
  std::condition_variable_any issued_;
  std::map<std::string, std::shared_ptr<Pass>> by_hash_;
  std::multimap<JoinToken::Time, std::weak_ptr<Pass>> expiries_;
  std::jthread expirer_;
};

}  // namespace isqs

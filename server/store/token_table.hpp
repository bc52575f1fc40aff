#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/store.hpp"

namespace isqs {

/// All that is kept of a join token, which is not enough to use it.
struct JoinToken {
  using Time = std::chrono::sys_time<std::chrono::milliseconds>;

  std::string id;
  std::string hash;
  std::string session;
  std::string role;
  std::string body;
  std::string label;
  bool keeps_time = false;
  bool instructs = false;  ///< Its role does everything.
  Time created;
  std::optional<Time> expires;
};

/// The join tokens in a store. A call fails with `kStorage`.
class TokenTable {
 public:
  explicit TokenTable(Store store) : store_(std::move(store)) {}

  /// Those whose sessions are stored.
  Result<std::vector<JoinToken>> all() const;
  Result<void> add(const JoinToken& token) const;
  Result<void> remove(std::string_view id) const;
  /// Removes those whose sessions are not stored. Call it while no session runs that stores nothing.
  Result<void> remove_orphans() const;

 private:
  Store store_;
};

}  // namespace isqs

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "actions/sight.hpp"
#include "store/store.hpp"

namespace isqs {

/// A stored session as one role sees it. Nothing shows where something was left out.
class StoredView {
 public:
  /// With no `role`, it is the session's own.
  static Result<StoredView> open(const Store& store, const std::string& id, const std::string& role);

  /// Gives each event after the first `skip` to `visit`, until that returns false.
  Result<void> events(std::int64_t skip, const std::function<bool(const Event&)>& visit);
  const std::vector<std::string>& variables() const { return variables_; }
  /// As `Store::values`, with the columns of `variables`.
  Result<void> values(double from, double to, const std::function<bool(const ValueRow&)>& visit) const;
  /// It holds what everybody typed, and so is refused to a role that does not see everything.
  Result<std::vector<JournalEntry>> journal() const;

 private:
  StoredView(Store store, StoredSession session) : store_(std::move(store)), session_(std::move(session)) {}

  Result<void> take_role(const std::string& name);
  Result<void> choose_variables();
  bool is_scheduled(double time) const;
  bool give_instant(std::vector<ValueRow>& rows, const std::function<bool(const ValueRow&)>& visit) const;

  Store store_;
  StoredSession session_;
  Sight sight_{nullptr, nullptr};
  AddedParts added_;
  std::vector<std::string> variables_;
  std::vector<std::size_t> columns_;  ///< Of those among all that are stored.
};

}  // namespace isqs

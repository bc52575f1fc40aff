#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "isqs/v1/station.pb.h"
#include "store/store.hpp"

namespace isqs {

/// Looks back into stored sessions. It keeps the pasts of the few that were last asked for.
///
/// Any thread may call it, and a call may take as long as running the session again.
class Reviews {
 public:
  explicit Reviews(Store store) : store_(std::move(store)) {}

  Result<v1::ReviewResponse> review(const v1::ReviewRequest& request);
  /// The schematic at the last time that is stored, as SVG.
  Result<std::string> picture(const std::string& id, const std::string& role);
  Result<v1::Debrief> debrief(const v1::GetDebriefRequest& request);

  /// Calls that are under way fail soon, and so do later ones.
  void stop() { stopped_ = true; }

 private:
  struct Kept;

  std::shared_ptr<Kept> kept_for(const std::string& id);
  template <class T, class Look>
  Result<T> look_into(const std::string& id, const std::string& role, const Look& look);

  Store store_;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::deque<std::shared_ptr<Kept>> recent_;  ///< The latest first.
};

}  // namespace isqs

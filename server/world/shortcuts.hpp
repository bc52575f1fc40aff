#pragma once

#include <atomic>
#include <memory>

#include "world/records.hpp"

namespace isqs {

class Locators;
namespace unison {
class Rosters;
}

/// What has been worked out from a world's cells in order to save time. Nothing in it can change a result, and a copy
/// starts with nothing.
class Shortcuts {
 public:
  Shortcuts() = default;
  Shortcuts(const Shortcuts& /*other*/) noexcept {}
  Shortcuts& operator=(const Shortcuts& other) noexcept {
    if (this != &other) forget();
    return *this;
  }
  ~Shortcuts() = default;

  void forget() {
    locators = nullptr;
    rosters = nullptr;
  }
  /// A cell's value changes, or the way in which it is read.
  void note_edit(int id, const Cell& cell) const {
    if (locators || rosters) pass_on(id, cell);
  }
  void note_restart() const;

  std::shared_ptr<Locators> locators;
  /// Observers on several threads may share a world, and only the one that has set this uses the locators.
  std::atomic_flag locating;
  std::shared_ptr<unison::Rosters> rosters;

 private:
  void pass_on(int id, const Cell& cell) const;
};

}  // namespace isqs

#pragma once

#include <memory>
#include <vector>

namespace isqs {

struct Property;
struct PropertyStatus;
struct World;

/// Follows properties on a world's continuous solution, and logs a `violation` event for each that is broken.
///
/// It only reads. Like an island it runs ahead of the clock in steps of its own, so what it finds does not depend on
/// how time is cut up. It is plain data, and forks with the world.
class Monitor {
 public:
  Monitor();
  /// They count from the present time, once the world is observed. Throws a `Failure` for a window that makes no sense.
  Monitor(const World& world, const std::vector<std::shared_ptr<const Property>>& properties);
  Monitor(const Monitor& other);
  Monitor(Monitor&& other) noexcept;
  Monitor& operator=(const Monitor& other);
  Monitor& operator=(Monitor&& other) noexcept;
  ~Monitor();

  /// Reads on towards the world's horizon if it has to, and gives the time up to which the world may then move.
  double look_ahead(const World& world, double horizon);
  /// The world is about to act on what has come due. How it stands until then is no state of the run.
  void expect_change() { arriving_ = true; }
  /// The world has settled after a change.
  void observe(const World& world);
  /// Logs the violations that are certain by now.
  void report(World& world);

  std::vector<PropertyStatus> statuses(double now) const;

 private:
  class Follower;

  std::vector<Follower> followers_;
  bool arriving_ = false;
};

}  // namespace isqs

#pragma once

#include <array>
#include <span>
#include <vector>

namespace isqs {

using Point3 = std::array<double, 3>;

/// Points sorted into cubes, to find those near a place. Space wraps round, so a few far points cost nothing.
class Grid {
 public:
  /// Points that are not finite are left out. It is quickest for distances near `spacing`.
  Grid(std::span<const Point3> points, double spacing);

  /// Lists the numbers of the points at a distance of at most `radius`, in rising order, and gives how many they
  /// are. `found` needs room for one more than all the points.
  int find(const Point3& centre, double radius, int* found) const;

 private:
  struct Entry {
    Point3 at;
    int number = 0;
  };
  struct Axis {
    double origin = 0;
    int last = 0;   ///< The furthest cube that has a point.
    int cubes = 1;  ///< Before it wraps.
  };

  int cube(int axis, double coordinate) const;

  double per_length_;
  std::array<Axis, 3> axes_;
  std::vector<int> starts_;  ///< Of each cube's entries, and then their end.
  std::vector<Entry> entries_;
};

/// A spacing that suits a radius, and is the same for those near it.
double spacing_for(double radius);

}  // namespace isqs

#pragma once

#include <array>
#include <span>
#include <vector>

namespace isqs {

using Point3 = std::array<double, 3>;

/// Points sorted into cubes, to find those near a place. Space wraps round, so a few far points cost nothing.
class Grid {
 public:
  static constexpr int kSpare = 8;

  /// Points that are not finite are left out. It is quickest for distances near `spacing`.
  Grid(std::span<const Point3> points, double spacing);

  /// Lists the numbers of the points at a distance of at most `radius`, in rising order, and gives how many they
  /// are. `found` needs room for `kSpare` more than all the points.
  int find(const Point3& centre, double radius, int* found) const;

 private:
  struct Axis {
    double origin = 0;
    int last = 0;   ///< The furthest cube that has a point.
    int cubes = 1;  ///< Before it wraps.
  };

  /// The squared distances between which only the root can tell whether a point is in the ball.
  struct Search {
    Point3 centre;
    double radius = 0;
    double sure = 0;
    double limit = 0;
  };

  int cube(int axis, double coordinate) const;
  int scan(const Search& search, int from, int to, int* found) const;
  int scan_wide(const Search& search, int from, int to, int* found) const;

  double per_length_;
  std::array<Axis, 3> axes_;
  std::vector<int> starts_;  ///< Of each cube's entries, and then their end.
  std::array<std::vector<double>, 3> coordinates_;
  std::vector<int> numbers_;
  bool wide_;
};

/// A spacing that suits a radius, and is the same for those near it.
double spacing_for(double radius);

}  // namespace isqs

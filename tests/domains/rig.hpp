#pragma once

#include <doctest/doctest.h>

#include <memory>
#include <numbers>
#include <source_location>
#include <string>
#include <string_view>

namespace isqs {

class Bench;

constexpr double kPi = std::numbers::pi;
constexpr double kRpm = kPi / 30;
constexpr double kGravity = 9.80665;
constexpr double kRoom = 293.15;

/// Parts of one domain on a `Bench`, behind a header that is quick to compile. Failures name the caller's line.
class Rig {
 public:
  using Here = std::source_location;

  Rig(std::string_view domain, std::string_view body);
  ~Rig();

  /// Runs statements, which must succeed.
  void run(std::string_view statements, Here here = Here::current());
  /// Runs statements, which must fail with a message that holds `why`.
  void refuses(std::string_view statements, std::string_view why, Here here = Here::current());
  /// Checks a value in SI, to within a share of it. A value of 0 is checked to within that much.
  void expect(std::string_view expression, double value, double margin = 1e-4, Here here = Here::current()) const;
  void holds(std::string_view condition, Here here = Here::current()) const;
  /// Checks how often a hazard has started so far.
  void raised(std::string_view hazard, int times, Here here = Here::current()) const;
  double operator[](std::string_view expression) const;

 private:
  std::unique_ptr<Bench> bench_;
};

}  // namespace isqs

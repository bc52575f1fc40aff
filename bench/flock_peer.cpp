// The `flock` scenario as plain C++ with a grid: flock_peer COUNT SECONDS. It prints its CPU seconds, and then the
// flock's polarisation and the mean number of birds that one sees.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <random>
#include <vector>

namespace {

struct Vec {
  double x = 0;
  double y = 0;
  double z = 0;
};

Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
Vec operator*(double k, Vec v) { return {k * v.x, k * v.y, k * v.z}; }
double dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
double norm(Vec v) { return std::sqrt(dot(v, v)); }
Vec unit(Vec v) { return 1 / std::max(norm(v), 1e-12) * v; }
Vec level(Vec v) { return {v.x, v.y, 0}; }
Vec limited(Vec v, double most) { return std::clamp(most / std::max(norm(v), 1e-12), 0.0, 1.0) * v; }

constexpr double kTick = 0.1;
constexpr double kRadius = 0.25;
constexpr double kMaxSpeed = 6;
constexpr double kMaxAcceleration = 12;
constexpr double kResponse = 0.5;
constexpr double kForesight = 1.5;
constexpr double kSight = 4;
constexpr double kCruisingSpeed = 4;
constexpr double kSpace = 2;
constexpr double kAlignment = 3;
constexpr double kCohesion = 1;
constexpr double kTower = 1.5 + 3 * kRadius;

struct Boid {
  Vec position;
  Vec velocity;
  Vec steering;
};

class Flock {
 public:
  explicit Flock(int count)
      : side_(std::sqrt(1.2 * count)),
        extent_(side_ + 45),
        width_(static_cast<int>(2 * extent_ / kSight) + 1),
        boids_(count),
        order_(count),
        starts_(width_ * width_ * kLayers + 2) {
    std::mt19937_64 random(1);
    const auto draw = [&] { return std::generate_canonical<double, 53>(random); };
    for (Boid& boid : boids_) {
      boid.position = {-30 - side_ * draw(), side_ * (draw() - 0.5), 3.5 + 4 * draw()};
      boid.velocity = 4 * unit({draw() - 0.5, draw() - 0.5, 0.2 * (draw() - 0.5)});
    }
  }

  void step() {
    sort_into_cells();
    seen_ = 0;
    for (Boid& boid : boids_) steer(boid);
    for (Boid& boid : boids_) {
      boid.velocity = limited(boid.velocity + kTick * limited(boid.steering, kMaxAcceleration), kMaxSpeed);
      boid.position = boid.position + kTick * boid.velocity;
    }
  }

  double polarisation() const {
    Vec heading;
    for (const Boid& boid : boids_) heading = heading + unit(boid.velocity);
    return norm(heading) / static_cast<double>(boids_.size());
  }
  double seen() const { return seen_ / static_cast<double>(boids_.size()); }

 private:
  static constexpr int kLayers = 2;

  int column(double along) const { return std::clamp(static_cast<int>((along + extent_) / kSight), 0, width_ - 1); }
  static int layer(double z) { return std::clamp(static_cast<int>((z - 2) / kSight), 0, kLayers - 1); }
  int cell(Vec at) const { return (layer(at.z) * width_ + column(at.y)) * width_ + column(at.x); }

  void sort_into_cells() {
    std::ranges::fill(starts_, 0);
    for (const Boid& boid : boids_) ++starts_[cell(boid.position) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (int i = 0; i < std::ssize(boids_); ++i) order_[starts_[cell(boids_[i].position) + 1]++] = i;
  }

  template <class Visit>
  void for_each_near(Vec at, Visit visit) const {
    for (int z = layer(at.z - kSight); z <= layer(at.z + kSight); ++z) {
      for (int y = column(at.y - kSight); y <= column(at.y + kSight); ++y) {
        const int row = (z * width_ + y) * width_;
        for (int i = starts_[row + column(at.x - kSight)]; i < starts_[row + column(at.x + kSight) + 1]; ++i)
          visit(boids_[order_[i]]);
      }
    }
  }

  static Vec attain(const Boid& boid, Vec velocity) { return 1 / kResponse * (velocity - boid.velocity); }

  static Vec avoid_tower(const Boid& boid) {
    const Vec velocity = level(boid.velocity);
    const Vec travel = kForesight * velocity;
    const Vec centre = -1 * level(boid.position);
    const double share = std::clamp(dot(travel, centre) / (dot(travel, travel) + 1e-12), 0.0, 1.0);
    if (norm(centre - share * travel) >= kTower) return {};
    const Vec axis = unit(centre);
    const Vec aside = unit(velocity) - dot(unit(velocity), axis) * axis + 1e-6 * Vec{-axis.y, axis.x, 0};
    const double clear = dot(centre, centre) - kTower * kTower;
    const Vec edge = unit(std::copysign(std::sqrt(std::fabs(clear)), clear) * axis + kTower * unit(aside));
    return 1 / kTick * (norm(velocity) * edge - velocity);
  }

  Vec way_in(Vec point) const {
    const double most = extent_ - 2 * kRadius;
    return Vec{std::clamp(point.x, -most, most), std::clamp(point.y, -most, most),
               std::clamp(point.z, 2 + 2 * kRadius, 9 - 2 * kRadius)} -
           point;
  }

  Vec contain(const Boid& boid) const {
    return 1 / kTick *
           (1 / kForesight * way_in(boid.position + kForesight * boid.velocity) + 1 / kTick * way_in(boid.position));
  }

  void steer(Boid& boid) {
    Vec apart;
    Vec positions;
    Vec velocities;
    double mates = 0;
    for_each_near(boid.position, [&](const Boid& other) {
      const Vec offset = boid.position - other.position;
      const double square = dot(offset, offset);
      if (square > kSight * kSight) return;
      apart = apart + std::max(kSpace * kSpace / (square + 1e-6) - 1, 0.0) * offset;
      positions = positions + other.position;
      velocities = velocities + other.velocity;
      ++mates;
    });
    seen_ += mates;
    constexpr double kGain = 1 / (kResponse * kResponse);
    Vec flocking = kAlignment * attain(boid, 1 / mates * velocities) +
                   kCohesion * kGain * (1 / mates * positions - boid.position) +
                   attain(boid, kCruisingSpeed * unit(boid.velocity));
    const Vec home = Vec{-side_ / 2 - 30, 0, 5.5} - boid.position;
    if (norm(home) > side_ / 2) flocking = flocking + 0.15 * attain(boid, kMaxSpeed * unit(home));
    boid.steering = {};
    double left = kMaxAcceleration;
    for (const Vec request : {contain(boid), avoid_tower(boid), kGain * apart, flocking}) {
      boid.steering = boid.steering + limited(request, left);
      left -= norm(request);
    }
  }

  double side_;
  double extent_;
  int width_;
  std::vector<Boid> boids_;
  std::vector<int> order_;
  std::vector<int> starts_;
  double seen_ = 0;
};

}  // namespace

int main(int count, char** arguments) {
  if (count != 3) return 2;
  const std::clock_t began = std::clock();
  Flock flock(static_cast<int>(std::strtol(arguments[1], nullptr, 10)));
  for (long ticks = std::lround(std::strtod(arguments[2], nullptr) / kTick); ticks > 0; --ticks) flock.step();
  std::printf("%g\n%g %g\n", static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC, flock.polarisation(),
              flock.seen());
}

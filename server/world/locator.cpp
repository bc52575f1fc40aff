#include "world/locator.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>

#include "world/evaluator.hpp"

namespace isqs {
namespace {

// A continuous comparison goes by heading within its tolerance, so the index looks this many tolerances further.
constexpr double kSlack = 64;
constexpr std::size_t kMostGrids = 8;

/// Where the instances of one type are.
class Locator {
 public:
  Locator(const World& world, const Iteration& iteration, double time)
      : time_(time), population_(world.globals.first_population + iteration.instances_of->index) {
    for (const int instance : instances_of(world, *iteration.instances_of)) {
      stale_.push_back(static_cast<int>(instances_.size()));
      instances_.push_back(world.entities[instance].reference);
    }
    points_.resize(instances_.size());
    reads_.resize(instances_.size());
    moving_.resize(instances_.size());
    is_stale_.assign(instances_.size(), true);
    is_astray_.resize(instances_.size());
    found_.resize(instances_.size() + Grid::kSpare);
  }

  bool serves(double time) const { return !ruined_ && (time == time_ || !moves()); }
  bool moves() const { return movers_ > 0; }

  void note_moved(int cell) {
    ruined_ = ruined_ || cell == population_;
    const auto [first, last] = readers_.equal_range(cell);
    for (auto reader = first; reader != last; ++reader) {
      if (!is_stale_[reader->second]) stale_.push_back(reader->second);
      is_stale_[reader->second] = true;
    }
  }

  Nearby find(const World& world, const Iteration& iteration, const Ball& ball, double time) {
    time_ = time;
    for (const int place : std::exchange(stale_, {})) locate(world, iteration, place);
    if (astray_.size() * astray_.size() > 4 * points_.size() || grids_.size() > kMostGrids) start_anew();
    Nearby nearby{.changes = ball.moves || moves()};
    const double size = ball.radius + std::hypot(ball.centre[0], ball.centre[1], ball.centre[2]);
    const double radius = ball.radius + size * (nearby.changes ? kSlack * world.tolerance : 1e-12);
    const double spacing = spacing_for(ball.radius);
    const Grid& grid = grids_.try_emplace(spacing, points_, spacing).first->second;

    std::vector<int> places(found_.begin(), found_.begin() + grid.find(ball.centre, radius, found_.data()));
    std::erase_if(places, [this](int place) { return is_astray_[place]; });
    for (const int place : astray_) {
      double square = 0;
      for (int i = 0; i < 3; ++i) square += (points_[place][i] - ball.centre[i]) * (points_[place][i] - ball.centre[i]);
      if (!std::isfinite(square) || std::sqrt(square) <= radius) places.push_back(place);
    }
    std::ranges::sort(places);
    nearby.instances.reserve(places.size());
    for (const int place : places) nearby.instances.push_back(instances_[place]);
    return nearby;
  }

 private:
  void locate(const World& world, const Iteration& iteration, int place) {
    std::vector<int> reads;
    Evaluator evaluator(world, time_);
    evaluator.list_reads_in(reads);
    Frame frame;
    frame.bind(iteration.local, Value(instances_[place]));
    Point3& at = points_[place] = {};
    try {
      const Value position = evaluator.evaluate(*iteration.vicinity->position, frame);
      for (int i = 0; i < std::min<int>(position.size(), at.size()); ++i) at[i] = evaluator.freeze(position[i]);
    } catch (const Failure&) {
      at.fill(NAN);
    }
    const bool moving = !evaluator.end_reading() || !evaluator.comparisons().empty();
    movers_ += static_cast<int>(moving) - static_cast<int>(moving_[place]);
    moving_[place] = moving;
    for (const int cell : reads) {
      if (std::ranges::count(reads_[place], cell) > 0) continue;
      reads_[place].push_back(cell);
      readers_.emplace(cell, place);
    }
    is_stale_[place] = false;
    if (!is_astray_[place]) astray_.push_back(place);
    is_astray_[place] = true;
  }

  void start_anew() {
    grids_.clear();
    std::erase_if(astray_, [this](int place) {
      is_astray_[place] = !std::isfinite(points_[place][0] + points_[place][1] + points_[place][2]);
      return !is_astray_[place];
    });
  }

  double time_;
  int population_;
  bool ruined_ = false;
  int movers_ = 0;
  std::vector<double> instances_;
  std::vector<Point3> points_;
  std::vector<bool> moving_;
  std::vector<std::vector<int>> reads_;
  std::unordered_multimap<int, int> readers_;  ///< For a cell, the places whose positions have read it.
  std::vector<int> stale_;                     ///< To be located again.
  std::vector<bool> is_stale_;
  std::vector<int> astray_;  ///< Those that the grids have in the wrong cube, or not at all.
  std::vector<bool> is_astray_;
  std::map<double, Grid> grids_;  ///< By spacing.
  std::vector<int> found_;
};

}  // namespace

class Locators {
 public:
  std::map<const Definition*, Locator> by_type;
};

std::optional<Nearby> find_nearby(const World& world, const Iteration& iteration, const Ball& ball, double time) {
  Shortcuts& shortcuts = world.shortcuts;
  if (!std::isfinite(ball.radius + ball.centre[0] + ball.centre[1] + ball.centre[2]) ||
      shortcuts.locating.test_and_set(std::memory_order_acquire)) {
    return std::nullopt;
  }
  struct Release {
    Shortcuts& shortcuts;
    int exceptions = std::uncaught_exceptions();
    ~Release() {
      if (std::uncaught_exceptions() > exceptions) shortcuts.locators = nullptr;
      shortcuts.locating.clear(std::memory_order_release);
    }
  };
  const Release release{shortcuts};
  if (!shortcuts.locators) shortcuts.locators = std::make_shared<Locators>();
  auto& all = shortcuts.locators->by_type;
  if (const auto old = all.find(iteration.instances_of); old != all.end() && !old->second.serves(time)) all.erase(old);
  return all.try_emplace(iteration.instances_of, world, iteration, time)
      .first->second.find(world, iteration, ball, time);
}

void note_moved(Locators& locators, int cell) {
  for (auto& [type, locator] : locators.by_type) locator.note_moved(cell);
}

void forget_what_moves(Locators& locators) {
  std::erase_if(locators.by_type, [](const auto& entry) { return entry.second.moves(); });
}

}  // namespace isqs

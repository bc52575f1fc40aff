#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "language/source.hpp"
#include "world/event.hpp"

namespace isqs {

struct SimulationOptions;

/// Something that a simulation was told from outside. With its options, these decide all that it does.
struct Command {
  double time = 0;
  std::optional<SourceFile> statements;  ///< None for the demonstration.
  std::string runner;
  ActionId cancelled = 0;  ///< If it is no start after all.
};

/// A list that forks share, but for its end. One that has grown too long to replay forgets what follows.
class Commands {
 public:
  std::shared_ptr<const SimulationOptions> options;  ///< Those of the simulation that they were given to.

  void add(Command command) {
    if (size() >= kMost) {
      if (!known_until_) known_until_ = command.time;
      return;
    }
    open_.push_back(std::move(command));
    if (open_.size() < kPage) return;
    pages_.push_back(std::make_shared<const std::vector<Command>>(std::move(open_)));
    open_.clear();
  }

  std::size_t size() const { return pages_.size() * kPage + open_.size(); }
  const Command& operator[](std::size_t i) const {
    return i / kPage < pages_.size() ? (*pages_[i / kPage])[i % kPage] : open_[i % kPage];
  }
  bool reach(double time) const { return !known_until_ || time < *known_until_; }

 private:
  static constexpr std::size_t kPage = 64;
  static constexpr std::size_t kMost = 50'000;

  std::vector<std::shared_ptr<const std::vector<Command>>> pages_;
  std::vector<Command> open_;
  std::optional<double> known_until_;
};

}  // namespace isqs

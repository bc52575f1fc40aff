#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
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
  /// Gives the first so many commands, or fewer if it cannot. Any thread may call it.
  using Archive = std::function<std::vector<Command>(std::size_t count)>;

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

  std::size_t size() const { return archived() + pages_.size() * kPage + open_.size(); }
  /// Ask `reach` first.
  const Command& operator[](std::size_t i) const {
    if (i < archived()) return fetched().at(i);
    i -= archived();
    return i / kPage < pages_.size() ? (*pages_[i / kPage])[i % kPage] : open_[i % kPage];
  }
  bool reach(double time) const {
    return (!known_until_ || time < *known_until_) && (!shelf_ || fetched().size() == archived());
  }

  /// Whether `leave_to` would free a fair amount of memory.
  bool heavy() const { return !pages_.empty(); }
  /// Lets go of all but the latest, here and not in any copy. They are fetched when next needed, by this or by copies
  /// made from now on. The list stays the same, but no other thread may be using it.
  void leave_to(Archive archive) const {
    const std::size_t count = archived() + pages_.size() * kPage;
    if (count == 0) return;
    shelf_ = std::make_shared<Shelf>(count, std::move(archive));
    pages_.clear();
  }

 private:
  static constexpr std::size_t kPage = 64;
  static constexpr std::size_t kMost = 50'000;

  struct Shelf {
    Shelf(std::size_t size, Archive source) : count(size), archive(std::move(source)) {}

    std::size_t count;
    Archive archive;
    std::once_flag fetch;
    std::vector<Command> commands;
  };

  std::size_t archived() const { return shelf_ ? shelf_->count : 0; }
  const std::vector<Command>& fetched() const {
    std::call_once(shelf_->fetch, [this] { shelf_->commands = shelf_->archive(shelf_->count); });
    return shelf_->commands;
  }

  mutable std::shared_ptr<Shelf> shelf_;
  mutable std::vector<std::shared_ptr<const std::vector<Command>>> pages_;
  std::vector<Command> open_;
  std::optional<double> known_until_;
};

}  // namespace isqs

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "actions/sight.hpp"
#include "isqs/v1/world.pb.h"
#include "session/makeup.hpp"
#include "session/packed_array.hpp"
#include "session/readout.hpp"

namespace isqs {

/// Remembers in which revision of a session each thing that one role sees last changed.
///
/// So all that a watcher needs is the number of its last frame: a slow one gets merged frames, and one that comes back
/// resumes, with no queue for either. Values are read only when a frame asks for them.
class FrameLog {
 public:
  FrameLog(const Role* role, std::shared_ptr<const Program> program) : sight_(role, std::move(program)) {}
  FrameLog(FrameLog&&) = default;
  FrameLog& operator=(FrameLog&&) = default;

  const Role* role() const { return sight_.role(); }
  /// Grows with every change.
  std::uint64_t revision() const { return revision_; }
  /// The last revision in which more happened than time passing.
  std::uint64_t last_news() const { return last_news_; }

  // One of these must follow every change to the simulation.
  /// `actions` are scripts that began or ended, and that the role may know of. `urgent` makes it news in any case.
  void observe(const Simulation& simulation, std::span<const Event> events, std::span<const ActionId> actions,
               bool urgent);
  void add_news();
  /// Goes on above the numbers of a world that this one replaces. Its watchers then get a full frame.
  void succeed(std::uint64_t revision);

  /// Fails if a path or an array names nothing.
  Result<void> check(const Simulation& simulation, const v1::Selection& selection);
  /// What has changed since the frame `after`, or a full frame if that is 0 or too long ago. Of actions it gives
  /// only the ids.
  v1::Frame frame(const Simulation& simulation, const v1::Selection& selection, std::uint64_t after);

 private:
  struct Slot {
    VariableId id;
    const Member* declaration = nullptr;  ///< Null once the variable has ceased to exist.
    Reading value;
    std::uint64_t read = 0;
    std::uint64_t changed = 0;
  };

  using NamedSlot = std::pair<const std::string, Slot>;

  /// The values of one selection, for as long as only time passes.
  struct View {
    std::vector<std::string> paths;
    std::vector<NamedSlot*> slots;  ///< First those that exist, in the order of the readout.
    std::optional<Readout> readout;
    std::uint64_t made = 0;  ///< Since this revision, only its movers have changed.
    std::uint64_t read = 0;
  };

  template <class Message>
  struct Tracked {
    Message message;
    std::uint64_t changed = 0;

    void update(Message fresh, std::uint64_t revision);
  };

  struct Listing {
    const Definition* type = nullptr;
    const v1::PartState* state = nullptr;
  };

  struct News {
    std::uint64_t revision = 0;
    ActionId action = 0;                       ///< One that began or ended, if any.
    std::unique_ptr<const std::string> event;  ///< Serialised, if there is one.
  };

  void revise();
  void remember(ActionId action, const Event* event);
  void refresh_structure(const Simulation& simulation);
  bool refresh_standings(const Simulation& simulation);
  void list_parts(const Simulation& simulation);
  void notice_events(const Simulation& simulation);
  View& view_of(const Simulation& simulation, const v1::Selection& selection);
  void read_all(const Simulation& simulation, View& view);
  void read_movers(const Simulation& simulation, View& view);
  void put(Slot& slot, Reading value) const;
  void add_values(const Simulation& simulation, const v1::Selection& selection, std::uint64_t after, v1::Frame& frame);
  void add_quality(const Simulation& simulation, const std::string& path, const Slot& slot, std::uint64_t after,
                   v1::Frame& frame);
  /// Calls `visit` with the state and the slot of each part that can have a row, present or not.
  template <class Visit>
  void for_each_row(std::string_view array, Visit visit) const;
  Result<void> check_array(const Simulation& simulation, const std::string& array) const;
  void add_arrays(const Simulation& simulation, const v1::Selection& selection, std::uint64_t after, v1::Frame& frame);
  void add_parts(const v1::Selection& selection, std::uint64_t after, v1::Frame& frame) const;
  void add_news_since(std::uint64_t after, v1::Frame& frame) const;

  Sight sight_;
  bool stopped_ = false;
  bool revision_shown_ = false;
  bool framed_ = false;  ///< Until it has given a frame nobody can resume, and so it keeps no news.
  std::uint64_t revision_ = 1;
  std::uint64_t last_news_ = 1;
  std::uint64_t oldest_resumable_ = 1;
  std::int64_t last_sequence_ = 0;
  std::deque<News> news_;

  std::optional<std::uint64_t> structure_version_;
  std::optional<std::uint64_t> simulation_revision_;
  std::map<std::string, Slot> slots_;
  std::vector<View> views_;
  /// Only of the variables for which they have been asked, each with the revision in which it was read.
  std::map<std::string, std::pair<Tracked<v1::QualitativeValue>, std::uint64_t>> qualities_;
  std::map<std::string, Tracked<v1::PartState>> parts_;
  Makeup makeup_;
  std::vector<Listing> listed_;  ///< In the order of the description.
  std::uint64_t listings_ = 0;   ///< How often the parts that are present may have changed.
  /// Those that have been asked for, each with the listing that its rows are from.
  std::map<std::string, std::pair<PackedArray, std::uint64_t>> arrays_;
  Tracked<v1::Situation> situation_;
  std::uint64_t parts_read_ = 0;
};

}  // namespace isqs

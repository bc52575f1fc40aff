#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "language/check.hpp"
#include "proof/prover.hpp"
#include "proof/rational.hpp"
#include "world/builder.hpp"

namespace isqs::proof {

/// A member of a part or process.
struct Site {
  int entity = 0;
  const Layout::Item* item = nullptr;

  const Member& member() const { return *item->member; }
};

/// All that is the same in every execution of a conjecture: the parts and their cells as the simulator lays them out,
/// with an entity for each instance that a process could have. None of the world's values counts.
class Automaton {
 public:
  /// Where a start value comes from.
  struct Source {
    const Expression* value = nullptr;
    Frame frame;
    bool follows = false;  ///< It is an input that goes on following this.
    bool derived = false;  ///< It is a parameter that follows others.
  };

  /// A range of the conjecture, or a parameter that is left open between two numbers.
  struct Range {
    std::string name;
    int slot = 0;
    Rational low;
    Rational high;
    bool whole = false;
  };

  /// Throws a `Trouble` for a model that has no such form.
  explicit Automaton(const Conjecture& conjecture);

  const World& world() const { return world_; }
  const Entity& entity(int id) const { return world_.entities[id]; }
  const Layout& layout(int id) const { return *entity(id).layout; }
  int slot(Place place, int element = 0) const { return entity(place.entity).cells[place.entry->offset + element]; }
  /// Where a trigger keeps its timer, or what its condition last came to.
  int slot(Site trigger) const { return entity(trigger.entity).cells[trigger.item->offset]; }
  /// Where a region or an `if` keeps the scope in force.
  int choice_slot(int id, int choice) const { return entity(id).cells[layout(id).choices[choice].offset]; }
  /// Null unless the slot is a declared value's.
  const Member* declaration(int slot) const;

  /// Every part, parents first.
  const std::vector<int>& parts() const { return parts_; }
  /// Those in the plant, in the order in which they begin.
  const std::vector<int>& present_parts() const { return present_parts_; }
  /// The ports of those. No junction ever changes.
  const std::vector<int>& ports() const { return ports_; }
  /// In the order in which they start and end within a round.
  const std::vector<int>& candidates() const { return candidates_; }
  /// The processes that have no body and that no block waits for, each with a slot that stands for its instances. While
  /// that slot is ignored, they are not followed.
  const std::map<const Definition*, int>& bystanders() const { return bystanders_; }
  const Expression& formula() const { return *formula_; }
  /// Whether a window of the formula depends on parameters, and so on what they were at the start.
  bool freezes_parameters() const { return freezes_parameters_; }
  /// Null if it has no start value of its own.
  const Source* source(Place place) const;
  /// Null unless a setting gives the slot its start value.
  const Rational* setting(int slot) const;
  const std::vector<Range>& ranges() const { return ranges_; }
  const Block& script() const { return script_ ? script_->statements : world_.program->scenario->script; }

 private:
  void find_sources(int id, const std::vector<Override>& given);
  void add_candidates(const Definition& process, std::vector<double> participants);
  void find_bystanders();
  void apply_settings(const Conjecture& conjecture);
  void find_open_parameters();

  World world_;
  std::shared_ptr<const Script> script_;
  const Expression* formula_;
  bool freezes_parameters_;
  std::vector<int> parts_;
  std::vector<int> present_parts_;
  std::vector<int> ports_;
  std::vector<int> candidates_;
  std::map<const Definition*, int> bystanders_;
  std::map<int, Source> sources_;
  std::map<int, Rational> settings_;
  std::vector<Range> ranges_;
};

}  // namespace isqs::proof

#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "world/unison/columns.hpp"
#include "world/world.hpp"

namespace isqs::unison {

class Rosters;

/// One member of all the parts of a roster.
struct Field {
  const Member* declaration = nullptr;
  bool is_defined = false;  ///< A `let` or sensor, and so it has no cells.
  bool is_vector = false;
  Motion motion = Motion::kStill;
  std::vector<std::vector<int>> cells;       ///< For each element and part.
  std::vector<std::vector<double>> numbers;  ///< Likewise.
  std::vector<bool> uniform;                 ///< For each element.
  std::uint64_t stamp = 0;                   ///< Of the numbers: see `Rosters`.
};

/// Some parts, with the values of their members side by side. What not all of them have alike is `Unfit`.
class Roster {
 public:
  Roster(const World& world, std::vector<double> references);

  int size() const { return static_cast<int>(entities_.size()); }
  const std::vector<double>& references() const { return references_; }
  const std::vector<int>& entities() const { return entities_; }
  bool are_present(const World& world);

  /// With its numbers up to date: the present ones, or those from `before` this instant.
  Field& field(const World& world, const Rosters& rosters, const std::string& name, bool before = false);
  /// 1 for each part that is in the mode.
  const std::vector<double>& in_mode(const World& world, const Rosters& rosters, const std::string& mode);
  /// For each part, the item of its layout that a member is.
  const std::vector<int>& items(const Member& member);

 private:
  Field survey(const World& world, const std::string& name) const;

  std::vector<double> references_;
  std::vector<int> entities_;
  std::vector<std::shared_ptr<const Layout>> layouts_;
  std::vector<int> layout_of_part_;
  std::optional<std::uint64_t> present_at_;  ///< A version of the structure.
  std::map<std::string, Field> fields_;
  std::map<std::string, Field> earlier_fields_;
  std::map<std::string, std::pair<std::uint64_t, std::vector<double>>> modes_;
  std::map<const Member*, std::vector<int>> items_;
};

/// The rosters that a world keeps from turn to turn. A field's numbers hold while their stamp is that of the last edit
/// to its declaration; or, for those that change without an edit, that of the pass.
class Rosters {
 public:
  std::shared_ptr<Roster> of(const World& world, std::span<const double> references);
  std::shared_ptr<Roster> of(const World& world, const Definition& type);

  void note_edit(const Member& declaration) { edits_[&declaration] = ++clock_; }
  std::uint64_t last_edit(const Member& declaration) const {
    const auto found = edits_.find(&declaration);
    return found == edits_.end() ? 1 : found->second;
  }
  void begin_pass() { pass_ = ++clock_; }
  std::uint64_t pass() const { return pass_; }

 private:
  std::vector<std::shared_ptr<Roster>> rosters_;
  /// With the count of changes to the type's population that each is for.
  std::map<const Definition*, std::pair<double, std::shared_ptr<Roster>>> populations_;
  std::unordered_map<const Member*, std::uint64_t> edits_;
  std::uint64_t clock_ = 1;
  std::uint64_t pass_ = 0;
};

}  // namespace isqs::unison

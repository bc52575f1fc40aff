#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "world/evaluator.hpp"

namespace isqs {

constexpr int kMostCells = 10'000'000;

/// A value from outside for a name within a part: an argument, or `--set`.
struct Override {
  std::vector<std::string> path;
  int element = kNone;  ///< Of a vector, if only that is set.
  const Expression* value = nullptr;
  std::shared_ptr<const Frame> frame;
  Location location;
};

/// Makes parts and processes, with their cells, sub-parts, start values and inner connections.
///
/// The order of declarations does not matter, so the evaluator calls back for whatever an expression needs before
/// its turn. The new entities are not yet in the plant: see `bring_in`.
class Builder {
 public:
  explicit Builder(World& world);
  Builder(const Builder&) = delete;
  Builder& operator=(const Builder&) = delete;
  ~Builder();

  /// `blank` has the kind, name and parent. Of two overrides for one name, the later wins.
  int build(Entity blank, const Definition& definition, std::vector<Override> overrides);
  /// Turns arguments, written in `frame`, into overrides.
  std::vector<Override> overrides(const std::vector<Argument>& arguments, Frame frame);

  /// Makes the sub-part or port, or works out the value, if that has not been done yet.
  void complete(Place place);
  /// Declares a name that was put off because it needs values. Null if there is none.
  const Layout::Entry* declare_now(int entity, const std::string& key);

 private:
  struct Draft {
    std::shared_ptr<Layout> layout;  ///< While it is being laid out.
    std::vector<Override> overrides;
    std::vector<Layout::Item> put_off;
    int depth = 0;
  };

  int start(Entity blank, const Definition& definition, std::vector<Override> given, int depth);
  void finish(int entity);

  // In layout.cpp.
  void lay_out(int entity, const Members& members, const Layout::Item& around);
  void lay_out_whole(int entity, const Members& members, const Layout::Item& around);
  void resolve_once(int entity, std::size_t index);
  void place_member(int entity, const Layout::Item& item);
  void resolve(int entity, const Layout::Item& item);
  void declare(int entity, Layout::Item item, std::string key, int size);
  void add_choice(int entity, Layout::Item item);
  void add_connection(int entity, const Layout::Item& item);
  int take_cells(int entity, int count);
  Layout& layout_of(int entity) { return *drafts_.at(entity).layout; }
  void fix_structure(Evaluator& evaluator);
  std::shared_ptr<const Layout> connector_layout(const Definition& connector);

  void make_cells(int entity);
  void make_port(Place place);
  void make_part(Place place);
  void set_start_value(Place place);
  const Override* override_for(int entity, const std::string& key) const;
  void check_overrides(int entity) const;
  void assemble(int entity);

  World& world_;
  Builder* outer_;
  std::unordered_map<int, Draft> drafts_;
  std::vector<int> made_;
  std::vector<int> setting_;  ///< Cells whose start values are being worked out.
};

/// Refuses a value that a declaration's type or range does not allow.
void check_value(World& world, Place place, const Value& value, Location location);

/// Gives the cells of a variable or discrete its start value, or 0 if `value` is null.
void start_afresh(World& world, Place place, const Value* value);

}  // namespace isqs

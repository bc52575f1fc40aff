#pragma once

#include <vector>

#include "world/world.hpp"

namespace isqs {

/// What an evaluation found itself to depend on.
struct Dependencies {
  std::vector<int> structural;  ///< Cells whose values it has built in.
  std::vector<int> passed;      ///< Cells whose values its kernel takes as knowns or unknowns.
  std::vector<int> watches;     ///< Each held once more, until `depend` hands it to a reader.
  bool tainted = false;         ///< It read facts that continuous values support.
  bool unwatched = false;       ///< It read continuous values that no watch follows.
  bool used_pre = false;
};

/// Adds a reader, to be evaluated in the next round.
int add_reader(World& world, Reader reader);
void remove_reader(World& world, int reader);
void mark_stale(World& world, int reader);
/// Replaces all that a reader depends on.
void depend(World& world, int reader, Dependencies dependencies);
/// Appends the cells that a reader depends on.
void list_reads(const World& world, int reader, std::vector<int>& cells);
/// Sets or, with infinity, clears the time at which a reader is due.
void set_due(World& world, int reader, double due);

/// Sets a cell that is not solved for, and tells those that depend on it.
void write(World& world, int cell, double value);
/// The second half of that.
void tell_readers(World& world, int cell);
void bump(World& world, int cell);
/// Has all that read a cell evaluated again.
void notify(World& world, int cell);
/// Changes how a cell is read, and tells all that read it.
void set_flag(World& world, int cell, Cell::Flag flag, bool on);
/// Keeps a cell's value for `pre`, and gives the cell for changing.
Cell& edit_value(World& world, int cell);
/// Keeps a variable from being eliminated, because something outside its part's equations reads it.
void pin(World& world, int cell);

World::WatchKey key_of(const Lowered& comparison, WatchKind kind);
/// Puts a watch on a side, until its island, which this halts, decides otherwise.
void set_side(World& world, int watch, double side);
std::vector<int> readers_of_side(const World& world, int watch);
/// The watch on a compiled comparison, which all that make the same one share. `value` is the comparison's now.
int hold_watch(World& world, Lowered comparison, WatchKind kind, double value);

}  // namespace isqs

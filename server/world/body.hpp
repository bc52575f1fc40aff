#pragma once

#include "world/world.hpp"

namespace isqs {

/// The cell that a body's or watch's lowered form means by one of its numbers.
inline int cell_of(const World& world, int reader, int number) {
  const Reader& record = world.readers[reader];
  return record.lowered->relative ? world.entities[record.entity].cells[number] : number;
}

/// Brings a body's kernel up to date with its part's modes, and has its island rewired if that changes anything.
void lower_body(World& world, int body);
/// Takes a body out of force, when its part is removed or its process ends.
void clear_body(World& world, int body);

}  // namespace isqs

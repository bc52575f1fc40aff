#pragma once

#include <string>
#include <vector>

#include "schematic/drawing.hpp"

// What stands in where an author has drawn nothing.
namespace isqs::schematic {

/// A box with the name of the type in it, and the first half of the ports on its left.
Symbol plain_symbol(const std::string& type, const std::vector<std::string>& ports);

/// A pin on the edge of a box, clear of the others, and on the side with this number if that is free.
Pin spare_pin(std::string name, const Box& box, const std::vector<Pin>& others, int side);

}  // namespace isqs::schematic

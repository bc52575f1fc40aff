#pragma once

#include <tuple>

#include "language/program.hpp"

namespace isqs {

using TextOrder = std::tuple<int, int, int>;

/// Sorts the blocks of one round: a file's come before those of the files that it imports, whatever they are called.
TextOrder text_order(const Program& program, Location location);

}  // namespace isqs

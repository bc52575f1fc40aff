#pragma once

#include <memory>
#include <string>

#include "schematic/drawing.hpp"

namespace isqs {
class Simulation;
struct Role;
}  // namespace isqs

// The library's way in. Nothing here changes a simulation, and a null role is the instructor.
namespace isqs::schematic {

struct Arrangement;

/// Gives a place to each part that the plant starts with, and a route to each wire. The result is the same at any
/// time, serves for any fork, past moment and role of the session, and may be shared between threads.
std::shared_ptr<const Arrangement> lay_out(const Simulation& simulation);

/// The plant as it is put together now, with only what the role sees. Parts that were added since the start go where
/// their statements put them, or else to free spots.
Drawing draw(const Arrangement& arrangement, const Simulation& simulation, const Role* role, bool palette = false);

/// A still of the present values, as one `<svg>` element. It has no scripts, style sheets or ids, so that a page can
/// hold several.
std::string to_svg(const Drawing& drawing, const Simulation& simulation, const Role* role);

}  // namespace isqs::schematic

#pragma once

#include "cli/playback.hpp"

namespace isqs {

/// Adds the options that a script gives in lines such as `//: --set tank.level=2 m`, as a counterexample does. Those
/// that were given already count for more.
Result<void> take_script_options(const SourceFile& script, PlaybackOptions& options);

}  // namespace isqs

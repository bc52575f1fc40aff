#pragma once

#include "language/error.hpp"

namespace isqs {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;   ///< The script failed, a replay differs, or output could not be written.
inline constexpr int kExitRefused = 2;  ///< Bad usage or a bad model: nothing ran.
inline constexpr int kExitStopped = 3;  ///< The world stopped, or never settles.
inline constexpr int kExitInterrupted = 130;

/// Writes the error to standard error, and gives `status` back.
int report(const Error& error, int status);

inline int refuse(const Error& error) { return report(error, kExitRefused); }

}  // namespace isqs

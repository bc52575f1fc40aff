#pragma once

#include <string>

#include "tune/tune.hpp"

// What a tuning has found, for people and for programs. Each line ends with a line feed.
namespace isqs::tuning {

/// All that the best run had: the settings that were given and not varied, and those that were found.
Settings replay_settings(const Tuning& tuning, const TuneAnswer& answer);

/// One line, with no line feed.
std::string progress_text(const Tuning& tuning, const TuneAnswer& answer);
/// `replay` is the command that makes the best run again.
std::string english_report(const Tuning& tuning, const TuneAnswer& answer, const std::string& replay);
std::string json_report(const Tuning& tuning, const TuneAnswer& answer, const std::string& replay);
/// The best run as one file for `isqs run --script`, which has its settings in lines that begin `//:`.
std::string replay_script(const Tuning& tuning, const TuneAnswer& answer);

}  // namespace isqs::tuning

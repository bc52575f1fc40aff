#pragma once

#include <string>
#include <vector>

#include "procedure/analysis.hpp"

// An analysis in the words of the model, for its author. The manual has it in those of a technician.
namespace isqs::procedure {

/// Lines of text. If the scripts have been written to files, `folder` is where.
std::string in_english(const Analysis& analysis, const std::string& folder = "");

/// For a finding's script: `step-2-left-out.isq`. No two of an analysis have the same.
std::string file_name_of(const Analysis& analysis, const Finding& finding);
/// The comment that heads that script.
std::string preamble_of(const Analysis& analysis, const Finding& finding);

/// `step 2`, `steps 2 and 3`, `steps 2 to 5`.
std::string steps_phrase(const Outline& outline, const Sequence& steps);
/// `stops at step 4: it is live`
std::string stoppage(const Outline& outline, const Course& course);

}  // namespace isqs::procedure

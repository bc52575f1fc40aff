#pragma once

#include <functional>
#include <string>

#include "verify/verify.hpp"

namespace isqs {

/// Lines of text, each ended by a line feed: one for each property, with more about it indented below.
/// `replay` gives the command that runs a report's counterexample, if there is such a thing.
std::string in_english(const VerifyAnswer& answer,
                       const std::function<std::string(const PropertyReport&)>& replay = nullptr);

/// The same statements with no line end in them.
std::string on_one_line(const std::string& statements);

/// A counterexample as one file for `isqs run --script`, which has its settings in lines that begin `//:`.
std::string script_file(const PropertyReport& report);

}  // namespace isqs

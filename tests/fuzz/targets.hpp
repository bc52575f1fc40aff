#pragma once

#include <map>
#include <string>

namespace isqs::testing {

/// It gives a text to one of the parsers, and takes what is accepted a little further. It returns what went wrong,
/// which is nothing for any text at all.
using FuzzTarget = std::string (*)(const std::string& text);

const std::map<std::string, FuzzTarget>& fuzz_targets();

}  // namespace isqs::testing

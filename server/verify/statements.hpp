#pragma once

#include <memory>
#include <string>
#include <vector>

#include "verify/verify.hpp"

// A script as the texts of its outermost statements, which can be changed and checked again.
namespace isqs::verifying {

/// Those of the scenario's own script, if it is null.
std::vector<std::string> statements_of(const Program& program, const Script* script);

/// With each wait of a fixed length made an open choice, from that share shorter to that share longer.
std::vector<std::string> with_open_waits(const std::shared_ptr<const Program>& program,
                                         const std::vector<std::string>& statements, double share);

/// With each wait whose length the settings fix written as that length. Those settings are taken out.
std::vector<std::string> with_fixed_waits(const std::shared_ptr<const Program>& program,
                                          const std::vector<std::string>& statements, Settings& settings);

}  // namespace isqs::verifying

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "world/description.hpp"

namespace isqs {

/// Whether a trace has the variable unless told otherwise: it is an input, a sensor or a state.
bool is_traced(const VariableInfo& variable);

/// The name itself, or for a vector of that size `name[1]`, `name[2]` and so on.
std::vector<std::string> column_names(const std::string& name, int size);

/// `row * interval`, as the decimal that was meant: 0.3 for 3 * 0.1.
double sample_time(std::int64_t row, double interval);

}  // namespace isqs

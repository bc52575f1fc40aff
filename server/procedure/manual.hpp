#pragma once

#include <string>

#include "procedure/analysis.hpp"
#include "procedure/document.hpp"

namespace isqs::procedure {

/// The maintenance manual of a procedure that has been analysed from `start`. `origin` is the model's name.
Document manual_of(const Analysis& analysis, const Simulation& start, const std::string& origin,
                   const Inquiry& inquiry);

}  // namespace isqs::procedure

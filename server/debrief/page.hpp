#pragma once

#include <string>

#include "debrief/account.hpp"

namespace isqs::debrief {

/// One HTML page, which has no scripts and needs no other file.
std::string to_html(const Account& account);

}  // namespace isqs::debrief

#pragma once

#include <vector>

#include "isqs/v1/scene.pb.h"
#include "schematic/scene.hpp"

namespace isqs {

v1::Scene to_message(const std::vector<schematic::Form>& forms);

}  // namespace isqs

#pragma once

#include "isqs/v1/schematic.pb.h"
#include "schematic/drawing.hpp"

namespace isqs {

v1::Schematic to_message(const schematic::Drawing& drawing);

}  // namespace isqs

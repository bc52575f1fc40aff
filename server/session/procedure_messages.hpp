#pragma once

#include "isqs/v1/procedure.pb.h"
#include "procedure/analysis.hpp"

namespace isqs {

procedure::Request from_message(const v1::ProcedureQuestion& question);
v1::ProcedureAnswer to_message(const procedure::Analysis& analysis);

}  // namespace isqs

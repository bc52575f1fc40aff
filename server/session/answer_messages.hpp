#pragma once

#include <string>

#include "cognition/answer.hpp"
#include "isqs/v1/answer.pb.h"

namespace isqs {

/// Both forms of an answer. The simulation is the one that was asked.
v1::Answer to_message(const Answer& answer, const Simulation& simulation);

/// The message in protobuf's JSON, on one line with its line feed.
std::string json_line(const google::protobuf::Message& answer);

}  // namespace isqs

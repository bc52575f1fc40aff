#pragma once

#include "isqs/v1/simulator.pb.h"
#include "store/store.hpp"

namespace isqs {

/// The request for a new session that a fork `afresh` comes to.
Result<v1::CreateSessionRequest> request_afresh(const Store& store, const v1::ForkSessionRequest& fork);

}  // namespace isqs

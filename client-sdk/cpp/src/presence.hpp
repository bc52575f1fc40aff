#pragma once

#include <memory>
#include <thread>

#include "connection.hpp"

namespace isqs::client {

/// Keeps an idle stream open, by which the server knows that this program is alive while it thinks. The thread opens
/// it again whenever the server has been away, until it is stopped or the participant is no more.
std::jthread stay_present(std::shared_ptr<Connection> connection, const v1::InteractRequest::Open& who);

}  // namespace isqs::client

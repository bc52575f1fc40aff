#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include "isqs/v1/simulator.pb.h"

namespace isqs {

class Guard;

// Each reactor frees itself when its call is done.

grpc::ServerWriteReactor<v1::Frame>* start_watch(Guard& guard, grpc::CallbackServerContext& context,
                                                 const v1::WatchRequest& request);
grpc::ServerBidiReactor<v1::InteractRequest, v1::InteractResponse>* start_interact(
    Guard& guard, grpc::CallbackServerContext& context);

}  // namespace isqs

#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_interceptor.h>

#include <memory>
#include <set>
#include <string>

#include "net/guard.hpp"

namespace isqs {

/// Who makes a gRPC call.
Result<Caller> caller_of(const Guard& guard, const grpc::ServerContextBase& context);

/// Keeps every service to those who may do everything, but for the ones named, which are open or ask the guard
/// themselves. That covers reflection, and any service that is added with no thought for tokens.
std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface> close_all_but(std::set<std::string> services,
                                                                                     const Guard& guard);

}  // namespace isqs

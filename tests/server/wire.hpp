#pragma once

#include <grpcpp/create_channel.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/security/credentials.h>

#include <future>

#include "fixture.hpp"
#include "isqs/v1/simulator.grpc.pb.h"

namespace isqs::test {

using Stub = v1::Simulator::Stub;

inline std::shared_ptr<grpc::Channel> channel_to(const std::string& address) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

struct Wire : Fixture {
  template <class Request, class Response>
  Response call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*), const Request& request,
                grpc::StatusCode expected = grpc::OK) {
    grpc::ClientContext context;
    Response response;
    const grpc::Status status = (stub.*method)(&context, request, &response);
    INFO(status.error_message());
    REQUIRE(status.error_code() == expected);
    return response;
  }

  /// A call to a service whose generated code is not at hand.
  std::string call_with_bytes(const std::string& method, const std::string& bytes) {
    const grpc::Slice slice(bytes);
    const grpc::ByteBuffer request(&slice, 1);
    grpc::ByteBuffer response;
    grpc::ClientContext context;
    std::promise<grpc::Status> done;
    grpc::GenericStub generic(channel);
    generic.UnaryCall(&context, method, {}, &request, &response,
                      [&](const grpc::Status& status) { done.set_value(status); });
    REQUIRE(done.get_future().get().ok());
    grpc::Slice whole;
    REQUIRE(response.DumpToSingleSlice(&whole).ok());
    return {whole.begin(), whole.end()};
  }

  std::shared_ptr<grpc::Channel> channel = channel_to(server.address());
  Stub stub{channel};
};

}  // namespace isqs::test

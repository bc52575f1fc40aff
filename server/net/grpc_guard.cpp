#include "net/grpc_guard.hpp"

#include <grpc/grpc.h>

#include "session/messages.hpp"

namespace isqs {
namespace {

namespace experimental = grpc::experimental;
using Hook = experimental::InterceptionHookPoints;

/// An interceptor cannot keep a handler from running. So this ends the call, and empties any request that is left.
class OwnerOnly final : public experimental::Interceptor {
 public:
  OwnerOnly(const Guard& guard, grpc::ServerContextBase& context) : guard_(guard), context_(context) {}

  void Intercept(experimental::InterceptorBatchMethods* batch) override {
    if (batch->QueryInterceptionHookPoint(Hook::POST_RECV_INITIAL_METADATA)) judge();
    if (refused_ && batch->QueryInterceptionHookPoint(Hook::POST_RECV_MESSAGE) && batch->GetRecvMessage() != nullptr) {
      static_cast<google::protobuf::Message*>(batch->GetRecvMessage())->Clear();
    }
    batch->Proceed();
  }

 private:
  void judge() {
    const Result<Caller> caller = caller_of(guard_, context_);
    refused_ = !caller || caller->pass;
    if (!refused_) return;
    const v1::Error why =
        to_message(caller ? Error{Reason::kNotAllowed, "this needs the server's token"} : caller.error());
    grpc_call_cancel_with_status(context_.c_call(), static_cast<grpc_status_code>(why.code()), why.message().c_str(),
                                 nullptr);
  }

  const Guard& guard_;
  grpc::ServerContextBase& context_;
  bool refused_ = false;
};

class Backstop final : public experimental::ServerInterceptorFactoryInterface {
 public:
  Backstop(std::set<std::string> exempt, const Guard& guard) : exempt_(std::move(exempt)), guard_(guard) {}

  experimental::Interceptor* CreateServerInterceptor(experimental::ServerRpcInfo* call) override {
    // It is `/SERVICE/METHOD`, or else the call goes to no service.
    const std::string_view path = call->method() != nullptr ? call->method() : "";
    if (path.empty() || exempt_.contains(std::string(path.substr(1, path.rfind('/') - 1)))) return nullptr;
    return new OwnerOnly(guard_, *call->server_context());
  }

 private:
  const std::set<std::string> exempt_;
  const Guard& guard_;
};

}  // namespace

Result<Caller> caller_of(const Guard& guard, const grpc::ServerContextBase& context) {
  const auto& headers = context.client_metadata();
  const auto header = headers.find("authorization");
  // It is such as `ipv4:10.0.0.7:49152`.
  const std::string peer = context.peer();
  const std::size_t start = peer.find(':') + 1;
  return guard.identify(header != headers.end() ? std::string_view(header->second.data(), header->second.size()) : "",
                        peer.substr(start, peer.rfind(':') - start));
}

std::unique_ptr<experimental::ServerInterceptorFactoryInterface> close_all_but(std::set<std::string> services,
                                                                               const Guard& guard) {
  return std::make_unique<Backstop>(std::move(services), guard);
}

}  // namespace isqs

#include "presence.hpp"

namespace isqs::client {
namespace {

/// Gives the reason for which the stream ended.
Error attend(const Connection& connection, const v1::InteractRequest& opening, const std::stop_token& stop) {
  grpc::ClientContext context;
  connection.sign(context, opening.open().session_id());
  const std::stop_callback cancel(stop, [&context] { context.TryCancel(); });
  const auto stream = connection.stub->Interact(&context);
  stream->Write(opening);
  for (v1::InteractResponse ignored; stream->Read(&ignored);) continue;
  return connection.error(stream->Finish(), context);
}

}  // namespace

std::jthread stay_present(std::shared_ptr<Connection> connection, const v1::InteractRequest::Open& who) {
  v1::InteractRequest opening;
  *opening.mutable_open() = who;
  return std::jthread([connection = std::move(connection), opening](const std::stop_token& stop) {
    Outage outage(Outage::Clock::duration::max());
    while (outage.wait_out(attend(*connection, opening, stop), stop)) continue;
  });
}

}  // namespace isqs::client

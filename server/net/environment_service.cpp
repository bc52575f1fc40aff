#include "net/environment_service.hpp"

#include <spdlog/spdlog.h>

#include "environment/environment.hpp"
#include "net/grpc_guard.hpp"
#include "net/status.hpp"

namespace isqs {

grpc::Status EnvironmentService::Run(grpc::ServerContext* context, Stream* stream) {
  {
    const std::scoped_lock lock(mutex_);
    if (shutting_down_) return failure(*context, {Reason::kShuttingDown, "the server is shutting down"});
    open_.insert(context);
  }
  Result<void> outcome;
  try {
    outcome = converse(*context, *stream);
  } catch (const std::exception& fault) {
    spdlog::error("internal error in an environment: {}", fault.what());
    outcome = Error{Reason::kInternal, "the environment met an internal error, which the server has logged"};
  }
  const std::scoped_lock lock(mutex_);
  open_.erase(context);
  return outcome ? grpc::Status::OK : failure(*context, outcome.error());
}

Result<void> EnvironmentService::converse(grpc::ServerContext& context, Stream& stream) {
  const Result<Caller> caller = caller_of(guard_, context);
  const Result<Lease> call = caller ? guard_.open_call(*caller, Audience::kOwner) : caller.error();
  if (!call) return call.error();
  v1::EnvironmentRequest request;
  if (!stream.Read(&request)) return {};
  if (auto counted = guard_.count(*caller, request.ByteSizeLong()); !counted) return counted;
  if (!request.has_open()) return Error{Reason::kInvalidArgument, "the first request must be `open`"};
  const auto has_gone = [&] {
    // The worlds ask from several threads.
    const std::scoped_lock lock(mutex_);
    return shutting_down_ || context.IsCancelled();
  };
  const auto opened = Environment::open(request.open(), {store_, new_session_id_, has_gone});
  if (!opened) return opened.error();
  Environment& environment = **opened;
  // No world is made until the first reset.
  const Result<Lease> room = guard_.take_worlds(std::max(1, request.open().worlds()));
  if (!room) return room.error();

  v1::EnvironmentResponse response;
  *response.mutable_spaces() = environment.spaces();
  while (stream.Write(response) && stream.Read(&request)) {
    const Result<void> counted = guard_.count(*caller, request.ByteSizeLong());
    if (const Result<void> sound = counted ? environment.check(request) : counted; !sound) {
      *response.mutable_error() = to_message(sound.error());
    } else if (Result<void> obeyed = environment.obey(request, *response.mutable_transition()); !obeyed) {
      return obeyed;
    }
  }
  return {};
}

void EnvironmentService::shut_down() {
  const std::scoped_lock lock(mutex_);
  shutting_down_ = true;
  for (grpc::ServerContext* context : open_) context->TryCancel();
}

}  // namespace isqs

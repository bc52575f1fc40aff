// Tells ThreadSanitizer of the order that gRPC keeps between threads. The system's gRPC is not built with the
// sanitizer, which therefore sees neither its locks nor its queues. These definitions take the place of the libraries'.

#include <absl/status/status.h>
#include <absl/synchronization/mutex.h>
#include <dlfcn.h>
#include <grpc/grpc.h>
#include <grpcpp/support/server_callback.h>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the sanitizer's own names.
extern "C" {
void __tsan_acquire(void* address);
void __tsan_release(void* address);

const char* __tsan_default_options() { return "halt_on_error=1"; }
const char* __tsan_default_suppressions() {
  return "called_from_lib:libgrpc.so\n"
         "called_from_lib:libgrpc++.so\n"
         "called_from_lib:libgpr.so\n"
         "called_from_lib:libcrypto.so\n"
         // These call our `operator new` and `delete`, for objects whose references they count unseen.
         "race:libgrpc.so\n"
         "race:libabsl_\n"
         // The texts of headers are shared in that way between the calls of a connection.
         "race:grpc::internal::MetadataMap\n"
         // So is the call of a generic service, whose handler is in the library.
         "race:CallbackBidiHandler<grpc::ByteBuffer\n"
         "race:~ServerContextBase\n";
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

/// The library's function of the same name as the caller.
template <class Function>
[[gnu::noinline]] Function* replaced() {
  Dl_info caller;
  dladdr(__builtin_return_address(0), &caller);
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, caller.dli_sname));
}

grpc_event taken(grpc_event event) {
  if (event.type == GRPC_OP_COMPLETE) __tsan_acquire(event.tag);
  return event;
}

/// Passes on one cancellation, which then comes before whatever next reads the count.
class Cancellation final : public grpc::internal::ServerReactor {
 public:
  Cancellation(ServerReactor& reactor, void* count) : reactor_(reactor), count_(count) {}

  bool InternalInlineable() override { return reactor_.InternalInlineable(); }
  void OnDone() override {}
  void OnCancel() override {
    reactor_.OnCancel();
    __tsan_release(count_);
    delete this;
  }

 private:
  ServerReactor& reactor_;
  void* count_;
};

}  // namespace

void absl::Mutex::Lock() {
  static auto* const kLock = replaced<void(Mutex*)>();
  kLock(this);
  __tsan_acquire(this);
}

bool absl::Mutex::TryLock() {
  static auto* const kTry = replaced<bool(Mutex*)>();
  const bool locked = kTry(this);
  if (locked) __tsan_acquire(this);
  return locked;
}

void absl::Mutex::Unlock() {
  static auto* const kUnlock = replaced<void(Mutex*)>();
  __tsan_release(this);
  kUnlock(this);
}

void absl::CondVar::Wait(Mutex* mu) {
  static auto* const kWait = replaced<void(CondVar*, Mutex*)>();
  __tsan_release(mu);
  kWait(this, mu);
  __tsan_acquire(mu);
}

bool absl::CondVar::WaitWithDeadline(Mutex* mu, Time deadline) {
  static auto* const kWait = replaced<bool(CondVar*, Mutex*, Time)>();
  __tsan_release(mu);
  const bool is_late = kWait(this, mu, deadline);
  __tsan_acquire(mu);
  return is_late;
}

// Whoever takes a tag from a queue comes after whoever began its operation, and whoever ended it.
grpc_call_error grpc_call_start_batch(grpc_call* call, const grpc_op* ops, size_t nops, void* tag, void* reserved) {
  static auto* const kStart = replaced<decltype(grpc_call_start_batch)>();
  __tsan_release(tag);
  return kStart(call, ops, nops, tag, reserved);
}

struct grpc_cq_completion;
void grpc_cq_end_op(grpc_completion_queue* cq, void* tag, absl::Status error, void (*done)(void*, grpc_cq_completion*),
                    void* argument, grpc_cq_completion* storage, bool is_internal) {
  static auto* const kEnd = replaced<decltype(grpc_cq_end_op)>();
  __tsan_release(tag);
  kEnd(cq, tag, std::move(error), done, argument, storage, is_internal);
}

grpc_event grpc_completion_queue_next(grpc_completion_queue* cq, gpr_timespec deadline, void* reserved) {
  static auto* const kNext = replaced<decltype(grpc_completion_queue_next)>();
  return taken(kNext(cq, deadline, reserved));
}

grpc_event grpc_completion_queue_pluck(grpc_completion_queue* cq, void* tag, gpr_timespec deadline, void* reserved) {
  static auto* const kPluck = replaced<decltype(grpc_completion_queue_pluck)>();
  return taken(kPluck(cq, tag, deadline, reserved));
}

// It may be the library that has counted this down to 0.
void grpc::internal::ServerCallbackCall::ScheduleOnDone(bool inline_ondone) {
  static auto* const kSchedule = replaced<void(ServerCallbackCall*, bool)>();
  __tsan_acquire(&callbacks_outstanding_);
  kSchedule(this, inline_ondone);
}

// The library holds a count of its own while `OnCancel` runs, and gives it back unseen.
void grpc::internal::ServerCallbackCall::CallOnCancel(ServerReactor* reactor) {
  static auto* const kCall = replaced<void(ServerCallbackCall*, ServerReactor*)>();
  kCall(this, new Cancellation(*reactor, &callbacks_outstanding_));
}

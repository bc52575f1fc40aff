#include "kernels/routine.hpp"

#include <atomic>

#include "kernels/interpret.hpp"
#include "kernels/machine_code.hpp"

namespace isqs {
namespace {

// Translating costs about as much as interpreting this many instances, and starting a run as much as these few.
constexpr int kInstancesPerTranslation = 8000;
constexpr int kInstancesPerStart = 8;

/// Machine code that is made once it is due, by the thread that finds it so. The others interpret meanwhile.
class Translation {
 public:
  const MachineCode* before_run(const Tape& tape, MachineCode::Form form, int instances) {
    if (const MachineCode* code = ready_.load(std::memory_order_acquire)) return code;
    if (work_.load(std::memory_order_relaxed) >= kInstancesPerTranslation) return nullptr;
    const int work = instances + kInstancesPerStart;
    const int before = work_.fetch_add(work, std::memory_order_relaxed);
    if (before >= kInstancesPerTranslation || before + work < kInstancesPerTranslation) return nullptr;
    code_ = MachineCode::translate(tape, form);
    ready_.store(code_.get(), std::memory_order_release);
    return code_.get();
  }

 private:
  std::atomic<int> work_ = 0;
  std::atomic<const MachineCode*> ready_ = nullptr;
  std::unique_ptr<const MachineCode> code_;
};

}  // namespace

struct Routine::Code {
  Tape tape;
  Translation store;
  Translation accumulate;
};

Routine::Routine(const Graph& graph, std::span<const NodeId> outputs) : code_(std::make_shared<Code>()) {
  code_->tape = record(graph, outputs);
}

void Routine::store(const Lanes& lanes, const Point& point, double* out) const {
  if (lanes.count >= MachineCode::kFewestToStore) {
    if (const MachineCode* code = code_->store.before_run(code_->tape, MachineCode::Form::kStore, lanes.count)) {
      return code->store(lanes, point, out);
    }
  }
  interpret(code_->tape, lanes, point, out);
}

// Only restarts sum at a single point, and they spend their time elsewhere.
void Routine::accumulate(const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out) const {
  interpret(code_->tape, lanes, point, rows, unwanted, out);
}

void Routine::accumulate(const Lanes& lanes, const Points& points, const int* rows, int unwanted, Quad* out) const {
  if (const MachineCode* code =
          code_->accumulate.before_run(code_->tape, MachineCode::Form::kAccumulate, lanes.count)) {
    return code->accumulate(lanes, points, rows, unwanted, out);
  }
  interpret(code_->tape, lanes, points, rows, unwanted, out);
}

}  // namespace isqs

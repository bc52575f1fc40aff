#include "kernels/machine_code.hpp"

#include <asmjit/x86.h>

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <map>

#include "kernels/interpret.hpp"

namespace isqs {
namespace {

namespace x86 = asmjit::x86;
using x86::Mem;
using x86::Ymm;
using Compare = x86::VCmpImm;
using Form = MachineCode::Form;

/// What the code is called with.
struct Job {
  std::array<double, 4> times{};
  std::int64_t count = 0;
  std::int64_t stride = 0;
  const int* columns = nullptr;
  const double* knowns = nullptr;
  const void* values = nullptr;
  const int* rows = nullptr;
  void* out = nullptr;
  int unwanted = 0;
};

constexpr int kQuadSize = sizeof(Quad);
constexpr int kQuadShift = std::countr_zero(sizeof(Quad));
constexpr int kRoundDown = 9;
constexpr std::uint64_t kSignBit = 1ULL << 63;

// The tape's first registers live in the processor's, and the others in memory. Four are left for one operation's use.
constexpr int kHeld = 12;
constexpr Ymm kFirst = x86::ymm12;
constexpr Ymm kSecond = x86::ymm13;
constexpr Ymm kMask = x86::ymm14;
constexpr Ymm kResult = x86::ymm15;

// By the System V convention, these three outlive a call.
constexpr x86::Gp kInstance = x86::rbx;
constexpr x86::Gp kJob = x86::rbp;
constexpr x86::Gp kMemory = x86::r12;
// These are loaded from the job again after one.
constexpr x86::Gp kCount = x86::r8;
constexpr x86::Gp kColumns = x86::r9;
constexpr x86::Gp kKnowns = x86::r10;
constexpr x86::Gp kRows = x86::r11;
constexpr x86::Gp kValues = x86::rsi;
constexpr x86::Gp kOut = x86::rdi;
constexpr x86::Gp kStride = x86::rdx;

/// Writes `void run(const Job*, Quad* memory)`: a loop over the instances, with the tape for its body.
class Translator : asmjit::ErrorHandler {
 public:
  Translator(const Tape& tape, Form form, asmjit::CodeHolder& code)
      : tape_(tape), form_(form), as_(&code), pool_(as_.newLabel()), homes_(tape.registers) {
    as_.setErrorHandler(this);
    for (const auto& [node, target] : tape.uniform) {
      homes_[target].memory = node.op == Op::kTime ? x86::ptr(kJob, offsetof(Job, times)) : constant(node.value);
      homes_[target].number = kUniform;
    }
    for (Home& home : homes_) {
      if (home.number == kUniform) continue;
      home.number = spilled_++;
      home.memory = x86::ptr(kMemory, home.number * kQuadSize);
    }
  }

  /// False if the assembler refused something.
  bool run() {
    for (const x86::Gp& kept : {kInstance, kJob, kMemory}) as_.push(kept);
    as_.mov(kJob, x86::rdi);
    as_.mov(kMemory, x86::rsi);
    as_.xor_(kInstance, kInstance);
    load_job();
    loop();
    as_.vzeroupper();
    for (const x86::Gp& kept : {kMemory, kJob, kInstance}) as_.pop(kept);
    as_.ret();
    as_.align(asmjit::AlignMode::kData, kQuadSize);
    as_.bind(pool_);
    for (const std::uint64_t bits : constants_) as_.embedUInt64(bits, 4);
    return !failed_;
  }

  int spilled() const { return spilled_; }

 private:
  static constexpr int kUniform = -1;

  struct Home {
    int number = 0;
    Mem memory;  ///< One that is held in a register goes here only during a call.

    bool is_held() const { return number != kUniform && number < kHeld; }
  };

  void handleError(asmjit::Error /*error*/, const char* /*message*/, asmjit::BaseEmitter* /*origin*/) override {
    failed_ = true;
  }

  Mem constant_bits(std::uint64_t bits) {
    const auto [place, is_new] = constant_numbers_.try_emplace(bits, static_cast<int>(constants_.size()));
    if (is_new) constants_.push_back(bits);
    return x86::ptr(pool_, place->second * kQuadSize);
  }
  Mem constant(double value) { return constant_bits(std::bit_cast<std::uint64_t>(value)); }

  void load_job() {
    as_.mov(kCount, x86::ptr(kJob, offsetof(Job, count)));
    as_.mov(kStride, x86::ptr(kJob, offsetof(Job, stride)));
    as_.mov(kColumns, x86::ptr(kJob, offsetof(Job, columns)));
    as_.mov(kKnowns, x86::ptr(kJob, offsetof(Job, knowns)));
    as_.mov(kValues, x86::ptr(kJob, offsetof(Job, values)));
    as_.mov(kRows, x86::ptr(kJob, offsetof(Job, rows)));
    as_.mov(kOut, x86::ptr(kJob, offsetof(Job, out)));
  }

  void loop() {
    const asmjit::Label top = as_.newLabel();
    as_.align(asmjit::AlignMode::kCode, 32);
    as_.bind(top);
    for (const auto& [node, target] : tape_.code) instruction(node, homes_[target]);
    for (int i = 0; i < std::ssize(tape_.outputs); ++i) output(i, held(tape_.outputs[i], kResult));
    if (form_ == Form::kAccumulate) {
      as_.inc(kInstance);
      as_.cmp(kInstance, kCount);
      as_.jl(top);
      return;
    }
    // The last four instances may overlap those before them, which then store the same values again.
    as_.add(kInstance, 4);
    as_.lea(x86::rax, x86::ptr(kCount, -4));
    as_.mov(x86::rcx, kInstance);
    as_.cmp(kInstance, x86::rax);
    as_.cmovg(kInstance, x86::rax);
    as_.cmp(x86::rcx, kCount);
    as_.jl(top);
  }

  /// The present instance's place for an item, in an array whose elements have `1 << shift` bytes.
  Mem item(const x86::Gp& array, int number, int shift) {
    if (number == 0) return x86::ptr(array, kInstance, shift);
    if (std::has_single_bit(static_cast<unsigned>(number)) && number <= 8) {
      as_.lea(x86::rax, x86::ptr(kInstance, kCount, std::countr_zero(static_cast<unsigned>(number))));
    } else {
      as_.imul(x86::rax, kCount, number);
      as_.add(x86::rax, kInstance);
    }
    return x86::ptr(array, x86::rax, shift);
  }

  Ymm held(int source, const Ymm& spare) {
    const Home& home = homes_[source];
    if (home.is_held()) return x86::ymm(home.number);
    as_.vmovupd(spare, home.memory);
    return spare;
  }

  void instruction(const Node& node, const Home& target) {
    const Ymm result = target.is_held() ? x86::ymm(target.number) : kResult;
    if (node.op == Op::kKnown) {
      load_known(node, result);
    } else if (node.op == Op::kUnknown) {
      load_unknown(node, result);
    } else if (!operate(node, result)) {
      return call(node, target);
    }
    if (!target.is_held()) as_.vmovupd(target.memory, result);
  }

  void load_known(const Node& node, const Ymm& result) {
    const Mem known = item(kKnowns, node.a, 3);
    if (form_ == Form::kAccumulate) {
      as_.vbroadcastsd(result, known);
    } else {
      as_.vmovupd(result, known);
    }
  }

  void load_unknown(const Node& node, const Ymm& result) {
    const Mem column = item(kColumns, node.a, 2);
    const auto find_place = [&](int instance) {
      as_.mov(x86::ecx, column.cloneAdjusted(instance * static_cast<int>(sizeof(int))));
      for (int order = 0; order < node.b; ++order) as_.add(x86::rcx, kStride);
    };
    if (form_ == Form::kAccumulate) {
      find_place(0);
      as_.shl(x86::rcx, kQuadShift);
      as_.vmovupd(result, x86::ptr(kValues, x86::rcx));
      return;
    }
    // Four loads are quicker than one gather.
    const Mem value = x86::ptr(kValues, x86::rcx, 3);
    int instance = 0;
    for (const x86::Xmm& half : {result.xmm(), kFirst.xmm()}) {
      find_place(instance++);
      as_.vmovsd(half, value);
      find_place(instance++);
      as_.vmovhpd(half, half, value);
    }
    as_.vinsertf128(result, result, kFirst.xmm(), 1);
  }

  /// False for an operation that the processor does not have.
  bool operate(const Node& node, const Ymm& result) {
    const Ymm a = held(node.a, kFirst);
    const Ymm b = arity(node.op) > 1 ? held(node.b, kSecond) : a;
    const auto truth = [&](const Ymm& out, const auto& other, Compare comparison) {
      as_.vcmppd(out, a, other, comparison);
      as_.vandpd(out, out, constant(1));
    };
    const auto keep_undefined = [&] {
      as_.vcmppd(kMask, b, b, Compare::kUNORD_Q);
      as_.vblendvpd(result, result, b, kMask);
    };
    switch (node.op) {
      case Op::kNegate:
        as_.vxorpd(result, a, constant_bits(kSignBit));
        break;
      case Op::kAbs:
        as_.vandpd(result, a, constant_bits(~kSignBit));
        break;
      case Op::kSqrt:
        as_.vsqrtpd(result, a);
        break;
      case Op::kFloor:
        as_.vroundpd(result, a, kRoundDown);
        break;
      case Op::kSign:
        truth(result, constant(0), Compare::kGT_OQ);
        truth(kMask, constant(0), Compare::kLT_OQ);
        as_.vsubpd(result, result, kMask);
        break;
      case Op::kAdd:
        as_.vaddpd(result, a, b);
        break;
      case Op::kSubtract:
        as_.vsubpd(result, a, b);
        break;
      case Op::kMultiply:
        as_.vmulpd(result, a, b);
        break;
      case Op::kDivide:
        as_.vdivpd(result, a, b);
        break;
      case Op::kMin:
        as_.vminpd(result, b, a);
        keep_undefined();
        break;
      case Op::kMax:
        as_.vmaxpd(result, b, a);
        keep_undefined();
        break;
      case Op::kLess:
        truth(result, b, Compare::kLT_OQ);
        break;
      case Op::kLessEqual:
        truth(result, b, Compare::kLE_OQ);
        break;
      case Op::kEqual:
        truth(result, b, Compare::kEQ_OQ);
        break;
      case Op::kChain:
        as_.vmulpd(result, a, b);
        for (const Ymm& factor : {a, b}) {
          as_.vcmppd(kMask, factor, constant(0), Compare::kNEQ_UQ);
          as_.vandpd(result, result, kMask);
        }
        break;
      case Op::kSide:
        as_.vcmppd(kMask, a, constant(kUndecided), Compare::kEQ_OQ);
        as_.vblendvpd(result, a, b, kMask);
        break;
      case Op::kSelect:
        as_.vcmppd(kMask, a, constant(0), Compare::kNEQ_UQ);
        as_.vblendvpd(result, held(node.c, kFirst), b, kMask);
        break;
      default:
        return false;
    }
    return true;
  }

  /// Has the interpreter's own loop do one operation, with every register at its home in memory.
  void call(const Node& node, const Home& target) {
    const int in_use = std::min(spilled_, kHeld);
    for (int i = 0; i < in_use; ++i) as_.vmovupd(x86::ptr(kMemory, i * kQuadSize), x86::ymm(i));
    as_.vzeroupper();
    as_.mov(x86::edi, 4);
    as_.lea(x86::rsi, homes_[node.a].memory);
    as_.lea(x86::rdx, homes_[node.b].memory);
    as_.lea(x86::rcx, homes_[node.c].memory);
    as_.lea(x86::r8, target.memory);
    as_.mov(x86::rax, reinterpret_cast<std::uintptr_t>(loop_for(node.op)));
    as_.call(x86::rax);
    for (int i = 0; i < in_use; ++i) as_.vmovupd(x86::ymm(i), x86::ptr(kMemory, i * kQuadSize));
    load_job();
  }

  void output(int number, const Ymm& value) {
    if (form_ == Form::kStore) {
      as_.vmovupd(item(kOut, number, 3), value);
      return;
    }
    const asmjit::Label done = as_.newLabel();
    const Mem sum = x86::ptr(kOut, x86::rcx);
    as_.mov(x86::ecx, item(kRows, number, 2));
    as_.cmp(x86::ecx, x86::ptr(kJob, offsetof(Job, unwanted)));
    as_.short_().je(done);
    as_.shl(x86::rcx, kQuadShift);
    as_.vaddpd(kFirst, value, sum);
    as_.vmovupd(sum, kFirst);
    as_.bind(done);
  }

  const Tape& tape_;
  Form form_;
  x86::Assembler as_;
  asmjit::Label pool_;
  std::vector<Home> homes_;
  int spilled_ = 0;
  std::vector<std::uint64_t> constants_;
  std::map<std::uint64_t, int> constant_numbers_;
  bool failed_ = false;
};

void run(void* pages, int spilled, const Job& job) {
  constexpr int kStackQuads = 256;
  alignas(Quad) std::array<double, 4 * kStackQuads> stack;
  Quads heap(spilled > kStackQuads ? spilled : 0);
  void* const memory = heap.empty() ? static_cast<void*>(stack.data()) : heap.data();
  if (job.count > 0) reinterpret_cast<void (*)(const Job*, void*)>(pages)(&job, memory);
}

}  // namespace

std::unique_ptr<const MachineCode> MachineCode::translate(const Tape& tape, Form form) {
  namespace memory = asmjit::VirtMem;
  asmjit::CodeHolder code;
  if (!has_avx2() || code.init(asmjit::Environment::host()) != asmjit::kErrorOk) return nullptr;
  Translator translator(tape, form, code);
  if (!translator.run()) return nullptr;

  // No page is ever both writable and executable. The code holds no address of its own, so it may lie anywhere.
  const asmjit::CodeBuffer& bytes = code.textSection()->buffer();
  void* pages = nullptr;
  if (memory::alloc(&pages, bytes.size(), memory::MemoryFlags::kAccessRW) != asmjit::kErrorOk) return nullptr;
  auto result = std::make_unique<const MachineCode>(pages, bytes.size(), translator.spilled());
  std::memcpy(pages, bytes.data(), bytes.size());
  if (memory::protect(pages, bytes.size(), memory::MemoryFlags::kAccessRX) != asmjit::kErrorOk) return nullptr;
  return result;
}

MachineCode::~MachineCode() { asmjit::VirtMem::release(pages_, size_); }

void MachineCode::store(const Lanes& lanes, const Point& point, double* out) const {
  const double time = point.time;
  run(pages_, spilled_,
      {{time, time, time, time}, lanes.count, point.stride, lanes.columns, lanes.knowns, point.values, nullptr, out});
}

void MachineCode::accumulate(const Lanes& lanes, const Points& points, const int* rows, int unwanted, Quad* out) const {
  run(pages_, spilled_,
      {points.times, lanes.count, points.stride, lanes.columns, lanes.knowns, points.values, rows, out, unwanted});
}

}  // namespace isqs

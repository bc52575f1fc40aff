#pragma once

#include <cstdint>
#include <memory>

#include "kernels/routine.hpp"
#include "kernels/tape.hpp"

namespace isqs {

/// A tape translated to AVX2. It gives the interpreter's bits, but for those that tell one NaN from another.
class MachineCode {
 public:
  enum class Form : std::uint8_t {
    kStore,       ///< A register holds four instances at one point.
    kAccumulate,  ///< A register holds one instance at four points.
  };

  static constexpr int kFewestToStore = 4;

  /// Null on a processor without AVX2, or where the system refuses executable memory.
  static std::unique_ptr<const MachineCode> translate(const Tape& tape, Form form);

  /// Takes over executable pages.
  MachineCode(void* pages, std::size_t size, int spilled) : pages_(pages), size_(size), spilled_(spilled) {}
  MachineCode(const MachineCode&) = delete;
  MachineCode& operator=(const MachineCode&) = delete;
  ~MachineCode();

  /// As `Routine` has them. Call the one that it was translated for.
  void store(const Lanes& lanes, const Point& point, double* out) const;
  void accumulate(const Lanes& lanes, const Points& points, const int* rows, int unwanted, Quad* out) const;

 private:
  void* pages_;
  std::size_t size_;
  int spilled_;  ///< How many quads of memory a run needs.
};

}  // namespace isqs

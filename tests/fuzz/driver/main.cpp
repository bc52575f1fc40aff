// libFuzzer's way in. `./run fuzz` names the target in the environment.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "fuzz/targets.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const isqs::testing::FuzzTarget kTarget = isqs::testing::fuzz_targets().at(std::getenv("ISQS_FUZZ"));
  const std::string fault = kTarget({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}

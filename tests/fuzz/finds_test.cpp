#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "fuzz/targets.hpp"

namespace isqs::testing {
namespace {

TEST_CASE("no seed of the fuzzer, and nothing that it has found, troubles a parser") {
  for (const auto& [name, target] : fuzz_targets()) {
    int texts = 0;
    for (const char* kind : {"seeds", "finds"}) {
      const std::filesystem::path folder = std::filesystem::path(ISQS_SOURCE_DIR) / "tests/fuzz" / kind / name;
      if (!exists(folder)) continue;
      for (const auto& file : std::filesystem::directory_iterator(folder)) {
        std::ifstream stream(file.path(), std::ios::binary);
        INFO(file.path().string());
        CHECK(target({std::istreambuf_iterator<char>(stream), {}}) == "");
        ++texts;
      }
    }
    CHECK(texts > 0);
  }
}

}  // namespace
}  // namespace isqs::testing

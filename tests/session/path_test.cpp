#include "session/path.hpp"

#include <doctest/doctest.h>

#include <string>

namespace isqs {
namespace {

TEST_CASE("a path is words and constant indices") {
  for (const std::string path :
       {"pipe", "pipe.a.p", "_x1", "cell[3][-2].t", R"(link["P-7; x.y"].closed)", R"(n["a\"]b"])", "größe.水位", "µ"}) {
    CAPTURE(path);
    CHECK(is_path(path));
  }
}

TEST_CASE("nothing that could hold a second word or statement is a path") {
  for (const std::string text :
       {"",         "1a",       "a.",       ".a",         "a..b",        "a b",         "a;b", "a\nb",
        "a\u00a0b", "a\u2028b", "a\u0085b", "a\u3000b",   "a(b)",        "a//",         "a[]", "a[i]",
        "a[1",      "a[-]",     R"(a["b])", R"(a["b\"])", "a[\"b\nc\"]", R"(a["b"]; c)"}) {
    CAPTURE(text);
    CHECK_FALSE(is_path(text));
  }
}

TEST_CASE("a path is within another only at a step") {
  CHECK(is_within("pipe", "pipe"));
  CHECK(is_within("pipe.a.p", "pipe"));
  CHECK(is_within("node[2].p", "node"));
  CHECK_FALSE(is_within("pipeline.p", "pipe"));
  CHECK_FALSE(is_within("pipe", "pipe.a"));
}

}  // namespace
}  // namespace isqs

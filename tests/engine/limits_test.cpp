#include "bench.hpp"

namespace isqs {
namespace {

Error refusal_of(const std::string& text) {
  const Result<Model> model = load_model_text({"greedy.isq", text});
  REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message));
  const Result<Simulation> simulation = Simulation::create(model->program, {});
  REQUIRE_FALSE(static_cast<bool>(simulation));
  return simulation.error();
}

TEST_CASE("a model past a limit is refused at its line") {
  const std::pair<const char*, const char*> cases[] = {
      {"scenario S { for i in 1..20000000 { } }", "at most 10000000"},
      {"scenario S { for i in 1..9000000 { input x[i] = 1 } }", "more than 1000000 members"},
      {"scenario S { for i in 1..1000000 { for j in 1..1000000 { } } }", "work in one instant"},
      {"scenario S { for i in 1..2000 { input x[i]: Real[10000] = 0 } }", "more than 10000000 values"},
      {"part P { }\npart Q { for i in 1..1000 { p[i]: P } }\nscenario S { for i in 1..5000 { q[i]: Q } }",
       "more than 1000000 parts"},
      {"part P { }\nprocess Meet(a: P, b: P, c: P) when false { }\nscenario S { for i in 1..500 { p[i]: P } }",
       "more than 1000000 possible instances"},
  };
  for (const auto& [text, words] : cases) {
    const Error error = refusal_of(text);
    INFO(error.message);
    CHECK(error.reason == Reason::kLimitExceeded);
    CHECK(error.message.starts_with("greedy.isq:"));
    CHECK(error.message.find(words) != std::string::npos);
  }
}

TEST_CASE("work is limited for each instant, and no `try` gets round it") {
  Bench bench("input turns = 0");
  const std::string turn = "try { let total = sum(1 for j in 1..1000000) } else { }; turns := turns + 1";
  const std::optional<Error> error = bench.attempt("for i in 1..1000 { " + turn + " }");
  REQUIRE(error);
  CHECK(error->reason == Reason::kLimitExceeded);
  const double done = bench["turns"];
  CHECK(done < 1000);

  bench.run("turns := 0");
  bench.run("for i in 0.." + std::to_string(static_cast<int>(done)) + " { " + turn + "; wait 1 s }");
  CHECK(bench["turns"] == done + 1);
}

}  // namespace
}  // namespace isqs

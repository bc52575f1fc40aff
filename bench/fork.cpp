// Usage: bench_fork MODEL SIZE SUBJECT
// Prints the CPU seconds of a solver step, of making and dropping a fork, and of `why SUBJECT`, after 10 s of the
// model.

#include <fmt/core.h>

#include <ctime>
#include <span>

#include "actions/simulation.hpp"
#include "cognition/why.hpp"
#include "formats/model.hpp"

namespace {

constexpr int kForks = 100;
constexpr int kQuestions = 10;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

bool run_to(isqs::Simulation& simulation, double time) {
  while (simulation.time() < time) {
    if (!simulation.advance(time)) return false;
  }
  return true;
}

}  // namespace

int main(int count, char** words) {
  const std::span arguments(words, count);
  if (count != 4) return 2;
  const isqs::Result<isqs::Model> model = isqs::load_model(arguments[1]);
  auto made = model ? isqs::Simulation::create(model->program, {.settings = {{"size", arguments[2]}}}) : model.error();
  if (!made || !run_to(*made, 10)) {
    fmt::print(stderr, "{}\n", made ? made->stopped()->message : made.error().message);
    return 1;
  }

  const double began = cpu_seconds();
  for (int i = 0; i < kForks; ++i) static_cast<void>(isqs::Simulation(*made));
  const double forked = cpu_seconds();
  for (int i = 0; i < kQuestions; ++i) {
    if (!isqs::why(*made, arguments[3], {}, {})) return 1;
  }
  const double asked = cpu_seconds();
  const std::int64_t steps = made->statistics().steps;
  if (!run_to(*made, 60)) return 1;
  const double step = (cpu_seconds() - asked) / static_cast<double>(made->statistics().steps - steps);
  fmt::print("{} {} {}\n", step, (forked - began) / kForks, (asked - forked) / kQuestions);
  return 0;
}

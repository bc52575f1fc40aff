// Proofs against simulation, on random linear automata. Their numbers are small and whole, so that ties abound.

#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "case.hpp"

namespace isqs {
namespace {

using Kind = Finding::Kind;

constexpr double kHorizon = 8;
constexpr int kModes = 3;
constexpr int kRuns = 4;

class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed), open_(seed % 2 == 1) {}

  bool is_open() const { return open_; }

  std::string model() {
    std::string text =
        "part Unit {\n  input other = 0 m\n  input flag = false\n  total push: m/s\n  discrete n: Int = 0\n";
    text += "  var x = " + (open_ && one_in(3) ? "0..2 m" : number(-2, 2, "m")) + "\n";
    if (one_in(3)) text += "  when " + guard() + " { " + statement() + " }\n";
    if (one_in(4)) text += "  every " + number(2, 4, "s") + " { " + statement() + " }\n";
    for (int i = 0; i < kModes; ++i) text += mode(i);
    text += "}\n";
    if (one_in(4))
      text += "process Push(u: Unit) when u.n == 1 or u.x > 4 m { u.push += " + number(1, 2, "m/s") + " }\n";
    text += "scenario S {\n  a: Unit(other = b.x, flag = b is M1)\n  b: Unit(x = " + number(-3, 3, "m") + ")\n";
    if (one_in(2)) {
      text += "  script { wait " + span() + "; b.flag := true; wait until a.x > " + number(0, 3, "m");
      text += " within 3 s; b.other := " + number(-3, 3, "m") + " }\n";
    }
    return text + "}\n";
  }

  std::string quantity() { return pick({"a.x", "-a.x", "b.x", "-b.x", "a.x - b.x", "a.x + b.x"}); }

 private:
  int between(int low, int high) { return low + static_cast<int>(random_() % static_cast<unsigned>(high - low + 1)); }
  bool one_in(int count) { return between(1, count) == 1; }
  std::string pick(const std::vector<std::string>& texts) {
    return texts[between(0, static_cast<int>(texts.size()) - 1)];
  }
  std::string number(int low, int high, const char* unit) { return fmt::format("{} {}", between(low, high), unit); }
  std::string span() { return (open_ && one_in(3) ? "1.." : "") + number(2, 3, "s"); }

  std::string comparison() {
    std::string text = pick({"x", "x", "x - other", "abs(x)"});
    text += pick({" < ", " <= ", " > ", " >= "});
    return text + number(-4, 4, "m");
  }

  std::string guard() {
    std::string text = one_in(5) ? pick({"flag", "n == 1"}) : comparison();
    if (one_in(3)) text += pick({" and flag", " and n < 2", " and not flag", " or n == 2"});
    return text;
  }

  std::string statement() {
    const std::string reset = "x := " + number(-2, 2, "m");
    return pick({reset, reset, "n := mod(n + 1, 3)", "n := 0", "if " + comparison() + " { n := 1 }", "x := x / 2"});
  }

  std::string transition(int from) {
    std::string text = one_in(3) ? "after " + span() : open_ && one_in(3) ? "may when " : "when ";
    if (text.ends_with("when ")) text += guard();
    text += fmt::format(" -> M{}", (from + between(1, kModes - 1)) % kModes);
    return "    " + text + (one_in(3) ? " { " + statement() + " }\n" : "\n");
  }

  std::string rate() {
    const int rate = between(-2, 2);
    if (open_ && one_in(5)) return fmt::format("der(x) in {}..{} m/s", rate, rate + 1);
    if (one_in(6)) return fmt::format("der(x) = if {} then {} m/s else 0", guard(), rate);
    return fmt::format("der(x) = {} m/s + push", rate);
  }

  std::string mode(int index) {
    std::string text = fmt::format("  mode M{} {{\n", index);
    if (one_in(4)) {
      text += fmt::format("    mode First{0} {{ {1}; after 1 s -> Then{0} }}\n", index, rate());
      text += fmt::format("    mode Then{} {{ {} }}\n", index, rate());
    } else {
      text += "    " + rate() + "\n";
    }
    if (one_in(6)) text += "    " + pick({"entry", "exit"});
    if (!text.ends_with("\n")) text += " { " + statement() + " }\n";
    for (int count = between(1, 2); count > 0; --count) text += transition(index);
    return text + "  }\n";
  }

  std::mt19937 random_;
  bool open_;
};

double read(const Case& subject, const Simulation& run, const std::string& expression, double time) {
  return run.read(*subject.expression(expression), time)->numbers.front();
}

/// The greatest value of a quantity in a run, and a condition that pins down a state late in it.
struct Observation {
  double peak = -1e9;
  std::string state;
};

Observation observe(const Case& subject, Simulation run, const std::string& quantity) {
  Observation seen;
  while (!run.stopped() && run.time() < kHorizon) {
    const double end = std::min(run.horizon(), kHorizon);
    if (end - run.time() > 0.01) {
      for (const double time : {run.time() + 1e-4, end - 1e-4})
        seen.peak = std::max(seen.peak, read(subject, run, quantity, time));
      const double time = (run.time() + end) / 2;
      seen.state = fmt::format("abs(time - {:.4f} s) < 0.0002 s", time);
      for (const char* part : {"a", "b"}) {
        const auto value = [&](const std::string& rest) { return read(subject, run, part + rest, time); };
        const int mode = static_cast<int>(value(" is M1") + 2 * value(" is M2"));
        seen.state += fmt::format(" and {0} is M{1} and {0}.n == {2} and abs({0}.x - ({3:.4f} m)) < 0.002 m", part,
                                  mode, value(".n"), value(".x"));
      }
    }
    static_cast<void>(run.advance(kHorizon));
  }
  return seen;
}

struct Tally {
  int models = 0;
  int proved = 0;
  int refuted = 0;
  int replayed = 0;
};

void try_model(unsigned seed, Tally& tally) {
  Generator generator(seed);
  const std::string text = generator.model();
  const std::string quantity = generator.quantity();
  INFO("seed ", seed, "\n", text);
  Case subject(text);
  subject.conjecture.until = kHorizon;
  // Counted, so that it ends at the same place on any machine.
  int questions = 0;
  subject.limits.should_stop = [&] { return ++questions > 6000; };
  const auto decide = [&](const std::string& condition) {
    questions = 0;
    return subject.decide("always (" + condition + ")");
  };
  double peak = -1e9;
  std::string state;
  for (int run = 0; run < (generator.is_open() ? kRuns : 1); ++run) {
    Observation seen = observe(subject, subject.simulation({}, run), quantity);
    peak = std::max(peak, seen.peak);
    if (!seen.state.empty()) state = std::move(seen.state);
  }
  if (state.empty()) return;
  ++tally.models;

  for (const std::string& seen : {state, fmt::format("{} > {:.3f} m", quantity, peak - 0.01)}) {
    const Finding finding = decide("not (" + seen + ")");
    CHECK_MESSAGE(finding.kind != Kind::kProved, "a simulation reached ", seen);
    if (finding.kind != Kind::kRefuted) continue;
    ++tally.refuted;
    // A search over the run can miss a state that lasts less than a millisecond, so its time is looked at too.
    Simulation replay = subject.simulation(finding.settings, 99);
    bool replays = subject.first_time(seen, replay, kHorizon + 1).has_value();
    while (!replays && !replay.stopped() && replay.time() < finding.time)
      static_cast<void>(replay.advance(finding.time));
    replays = replays || read(subject, replay, seen, replay.time()) != 0;
    tally.replayed += replays ? 1 : 0;
  }
  const std::string beyond = fmt::format("{} > {:.3f} m", quantity, peak + (generator.is_open() ? 3 : 0.01));
  if (decide("not (" + beyond + ")").kind != Kind::kProved) return;
  ++tally.proved;
  for (int run = 0; generator.is_open() && run < 2 * kRuns; ++run) {
    CHECK_MESSAGE(!subject.first_time(beyond, subject.simulation({}, kRuns + run), kHorizon), beyond);
  }
}

TEST_CASE("nothing that is proved of a random automaton is violated by a simulation") {
  // To try others: ISQS_FIRST_SEED=1000 test_proof
  const char* given = std::getenv("ISQS_FIRST_SEED");
  const auto first = static_cast<unsigned>(given != nullptr ? std::stoul(given) : 0);
  Tally tally;
  for (unsigned seed = first; seed < first + 24; ++seed) try_model(seed, tally);
  MESSAGE(tally.models, " models: ", tally.proved, " proofs, ", tally.refuted, " refutations, ", tally.replayed,
          " replayed");
  CHECK(tally.proved > tally.models / 3);
  CHECK(tally.refuted > tally.models);
  CHECK(tally.replayed > 0.85 * tally.refuted);
}

}  // namespace
}  // namespace isqs

#include "fuzz/targets.hpp"

#include <algorithm>

#include "actions/simulation.hpp"
#include "cognition/answer.hpp"
#include "english/understand.hpp"
#include "formats/epanet.hpp"
#include "formats/model.hpp"
#include "language/role.hpp"

namespace isqs::testing {
namespace {

constexpr int kAdvances = 12;

const char* const kYard = R"(
enum Manner { normally, slowly, quickly }
connector Pin { potential v: V; flow i: A }
part Place { input position: m[2] = [0, 0] }
part Hand { resource hands }
part Valve extends Place { input opening = 1 in 0..1; port a: Pin; a.i = opening * a.v / 1 ohm }
part Cell extends Place { parameter voltage = 9 V; port a: Pin; a.v = voltage }
part Tank extends Place {
  var level = 1 m landmarks { empty = 0, full = 2 m }
  fault cracked = false
  sensor gauge = level
  der(level) = if cracked then -0.1 m/s else 0.1 m/s
}
part Driver extends Place {
  input armed = false
  mode Waiting { when armed -> Arrived }
  mode Arrived { }
}
hazard Overflow(tank: Tank) when tank.level > 3 m
relation near(a: Place, b: Place)
function twice(x: Real): Real = 2 * x

action walk(to: Place, manner: Manner = normally) { agent Hand; says "walk to {to}"; uses actor.hands; wait 1 s }
action close(valve: Valve, manner: Manner = normally) { says "close {valve}"; ramp valve.opening to 0 over 1 s }
action carry(load: Place, to: Place) { says "carry {load} to {to}" }
action pour(span: s) { says "pour for {span}"; wait span }
action halt(driver: Driver) { says "stop {driver}" }

scenario Yard {
  ann: Hand label "Ann"
  bob: Hand
  inlet: Valve label "inlet valve"
  outlet: Valve
  cell: Cell
  tank: Tank
  for i in 1..2 { driver[i]: Driver }
  connect cell.a, inlet.a
  goal shut: inlet.opening <= 0
  role hand { plays ann; does walk, close, set; sees inputs, sensors; asks state, why }
}
)";

const Simulation& yard() {
  static const Simulation kMade = *Simulation::create(load_model_text({"yard.isq", kYard})->program, {});
  return kMade;
}

/// An error must be the text's fault, and must say something.
template <class T>
std::string fault_in(const Result<T>& result) {
  if (result || (result.error().reason != Reason::kInternal && !result.error().message.empty())) return "";
  return "an error that is internal or empty: " + result.error().message;
}

void run_a_little(Simulation& simulation) {
  for (int i = 0; i < kAdvances; ++i) {
    if (!simulation.advance(simulation.time() + 1)) return;
  }
}

std::string read_model(const std::string& text) {
  const Result<Model> model = load_model_text({"fuzz.isq", text});
  if (!model) return fault_in(model);
  Result<Simulation> simulation = Simulation::create(model->program, {});
  if (!simulation) return fault_in(simulation);
  simulation->start_demonstration("fuzz");
  run_a_little(*simulation);
  return "";
}

std::string read_statements(const std::string& text) {
  const std::shared_ptr<const Program>& program = yard().program();
  const std::size_t equals = std::min(text.find('='), text.size());
  std::string faults =
      fault_in(check_setting(program, text.substr(0, equals), text.substr(equals + (equals < text.size()))));
  static_cast<void>(is_incomplete(text));
  for (const Role* role : {static_cast<const Role*>(nullptr), *find_role(*program, "hand", "ann")}) {
    faults += fault_in(admit_question(yard(), text, role));
    const auto expression = check_expression(program, {"fuzz", text}, {}, role);
    faults += expression ? fault_in(yard().read(**expression, 0)) : fault_in(expression);
    const auto script = yard().check({"fuzz", text}, role);
    faults += fault_in(script);
    if (!script) continue;
    // A journal that does not check again loses its session.
    if (const auto again = yard().check(for_replay(**script)); !again) faults += again.error().message;
    Simulation fork = yard();
    fork.start(*script, "fuzz");
    run_a_little(fork);
  }
  return faults;
}

std::string read_english(const std::string& text) {
  for (const Role* role : {static_cast<const Role*>(nullptr), *find_role(*yard().program(), "hand", "ann")}) {
    english::Discourse discourse;
    for (std::size_t from = 0; from < text.size();) {
      const std::size_t to = std::min(text.find('\n', from), text.size());
      const Result<std::string> meant = english::understand(text.substr(from, to - from), yard(), role, discourse);
      from = to + 1;
      if (std::string fault = fault_in(meant); !fault.empty()) return fault;
      if (!meant) continue;
      const auto script = yard().check({"meant", *meant}, role);
      if (!script && script.error().reason == Reason::kInvalidStatement) return script.error().message;
    }
  }
  return "";
}

std::string read_epanet(const std::string& text) {
  const Result<std::string> translation = epanet_to_isq({"fuzz.inp", text});
  if (!translation) return fault_in(translation);
  // A mistake must be told at its line of the user's file, and so none may be left for the translation.
  const Result<Model> model = load_model_text({"fuzz.isq", *translation});
  return model ? "" : model.error().message;
}

}  // namespace

const std::map<std::string, FuzzTarget>& fuzz_targets() {
  static const std::map<std::string, FuzzTarget> kTargets = {
      {"model", read_model}, {"statements", read_statements}, {"english", read_english}, {"epanet", read_epanet}};
  return kTargets;
}

}  // namespace isqs::testing

#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "formats/model.hpp"

namespace isqs {

/// A model on the bench, made from a whole file, or from a scenario's body after any `import` lines.
class Bench {
 public:
  explicit Bench(const std::string& text, const SimulationOptions& options = {}) : simulation_(make(text, options)) {
    collect();
  }

  Simulation& simulation() { return simulation_; }
  double time() const { return simulation_.time(); }

  /// Runs statements to their end, and gives the error if they fail or the world stops.
  std::optional<Error> attempt(const std::string& statements) {
    const auto script = simulation_.check({"script.isq", statements});
    if (!script) return script.error();
    const ActionId id = simulation_.start(*script, "test");
    std::optional<Error> error;
    // It is forgotten if very many others end after it.
    const auto is = [&](ActionState state) { return simulation_.action(id) && simulation_.action(id)->state == state; };
    while (!error && is(ActionState::kRunning)) {
      if (const Result<void> moved = simulation_.advance(simulation_.horizon()); !moved) error = moved.error();
    }
    collect();
    if (!error && is(ActionState::kFailed)) error = simulation_.action(id)->error;
    return error ? error : simulation_.stopped();
  }

  void run(const std::string& statements) {
    const std::optional<Error> error = attempt(statements);
    REQUIRE_MESSAGE(!error, (error ? error->message : ""));
  }

  /// The value of an expression now, in SI; a Bool is 0 or 1.
  double operator[](const std::string& expression) const {
    const auto script =
        check_expression(simulation_.program(), {"expression.isq", expression}, simulation_.added_parts());
    REQUIRE_MESSAGE(static_cast<bool>(script), (script ? "" : script.error().message));
    const Result<Reading> reading = simulation_.read(**script, time());
    REQUIRE_MESSAGE((reading && reading->numbers.size() == 1), expression, " has no value");
    return reading->numbers.front();
  }

  const std::vector<Event>& events() const { return events_; }
  /// The events so far of a kind, and of a name unless that is empty.
  std::vector<Event> events(EventKind kind, const std::string& name = "") const {
    std::vector<Event> found;
    std::ranges::copy_if(events_, std::back_inserter(found), [&](const Event& event) {
      return event.kind == kind && (name.empty() || event.name == name);
    });
    return found;
  }
  int count(EventKind kind, const std::string& name = "") const { return static_cast<int>(events(kind, name).size()); }

 private:
  static Simulation make(std::string text, const SimulationOptions& options) {
    if (text.find("scenario ") == std::string::npos) {
      const std::size_t last_import = text.rfind("import ");
      text.insert(last_import == std::string::npos ? 0 : text.find('\n', last_import) + 1, "scenario Bench {\n");
      text += "\n}\n";
    }
    const Result<Model> model = load_model_text({"bench.isq", text});
    REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message));
    Result<Simulation> made = Simulation::create(model->program, options);
    REQUIRE_MESSAGE(static_cast<bool>(made), (made ? "" : made.error().message));
    return std::move(*made);
  }

  void collect() {
    for (Event& event : simulation_.take_events()) events_.push_back(std::move(event));
  }

  Simulation simulation_;
  std::vector<Event> events_;
};

}  // namespace isqs

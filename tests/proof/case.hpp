#pragma once

#include <doctest/doctest.h>

#include <fstream>
#include <optional>
#include <sstream>
#include <string>

#include "actions/simulation.hpp"
#include "formats/model.hpp"
#include "language/property.hpp"
#include "proof/prover.hpp"

namespace isqs {

using Settings = std::vector<std::pair<std::string, std::string>>;

/// A model to prove things of, and to simulate. It is made from a whole file, or from a scenario's body.
class Case {
 public:
  explicit Case(std::string text) {
    if (text.find("scenario ") == std::string::npos) text = "scenario Case {\n" + text + "\n}\n";
    const Result<Model> model = load_model_text({"case.isq", text});
    REQUIRE_MESSAGE(static_cast<bool>(model), (model ? "" : model.error().message + "\n" + text));
    conjecture.program = model->program;
  }

  static Case from_file(const std::string& path) {
    std::stringstream text;
    text << std::ifstream(ISQS_SOURCE_DIR "/" + path).rdbuf();
    return Case(text.str());
  }

  Finding decide(const std::string& formula) const {
    const auto property = check_formula(conjecture.program, {"formula.isq", formula}, {});
    REQUIRE_MESSAGE(static_cast<bool>(property), (property ? "" : property.error().message));
    Conjecture own = conjecture;
    own.formula = (*property)->formula.get();
    return prove(own, limits);
  }

  std::shared_ptr<const Script> expression(const std::string& text) const {
    const auto checked = check_expression(conjecture.program, {"expression.isq", text}, {});
    REQUIRE_MESSAGE(static_cast<bool>(checked), (checked ? "" : checked.error().message));
    return *checked;
  }

  /// With its script started.
  Simulation simulation(const Settings& further, std::uint64_t seed = 0) const {
    SimulationOptions options{.seed = seed, .settings = conjecture.settings};
    options.settings.insert(options.settings.end(), further.begin(), further.end());
    Result<Simulation> made = Simulation::create(conjecture.program, options);
    REQUIRE_MESSAGE(static_cast<bool>(made), (made ? "" : made.error().message));
    made->start_demonstration("test");
    return std::move(*made);
  }

  /// When a condition first holds in a simulation, if it does by `until`.
  std::optional<double> first_time(const std::string& condition, Simulation run, double until) const {
    const std::shared_ptr<const Script> checked = expression(condition);
    while (!run.stopped() && run.time() < until) {
      const double end = std::min(run.horizon(), until);
      // What holds only on arrival is acted on before anybody sees it.
      const std::optional<double> found = run.first_time(*checked, run.time(), end);
      if (found && *found < end - 1e-7) return found;
      static_cast<void>(run.advance(until));
    }
    return std::nullopt;
  }

  void expect_proved(const std::string& formula) const {
    const Finding finding = decide(formula);
    CHECK_MESSAGE(finding.kind == Finding::Kind::kProved, formula, ": ", finding.reason, " at ", finding.time);
  }

  /// `always condition` is refuted, by settings with which a simulation of another seed violates it.
  Finding expect_refuted(const std::string& condition) const {
    Finding finding = decide("always (" + condition + ")");
    CHECK_MESSAGE(finding.kind == Finding::Kind::kRefuted, condition, ": ", finding.reason);
    CHECK_MESSAGE(first_time("not (" + condition + ")", simulation(finding.settings, 7), finding.time + 1e-3),
                  condition);
    return finding;
  }

  /// The greatest value that an expression in metres takes is this.
  void expect_peak(const std::string& expression, double peak) const {
    expect_proved("always " + expression + " <= " + std::to_string(peak) + " m");
    expect_refuted(expression + " <= " + std::to_string(peak - 0.01) + " m");
  }

  void expect_refused(const std::string& formula, const std::string& reason) const {
    const Finding finding = decide(formula);
    CHECK_MESSAGE(finding.kind == Finding::Kind::kRefused, formula);
    CHECK_MESSAGE(finding.reason.find(reason) != std::string::npos, finding.reason);
  }

  Conjecture conjecture;
  ProofLimits limits{.seconds = 600};
};

}  // namespace isqs

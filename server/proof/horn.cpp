#include "proof/horn.hpp"

#include <fmt/format.h>

#include <deque>
#include <unordered_map>

#include "proof/smt.hpp"

namespace isqs::proof {
namespace {

constexpr std::size_t kMostLocations = 2000;
constexpr std::size_t kMostClauses = 20'000;

// Spacer, with none of the rewriting that would take predicates out of its answer.
constexpr const char* kOptions =
    "(set-logic HORN)(set-option :fp.engine spacer)(set-option :fp.xform.slice false)"
    "(set-option :fp.xform.inline_linear false)(set-option :fp.xform.inline_eager false)\n";

class Clauses {
 public:
  explicit Clauses(const Quest& quest) : quest_(quest) { locations_.push_back({first_state(quest)}); }

  /// False if there are too many.
  bool gather() {
    for (std::size_t from = 0; from < locations_.size(); ++from) {
      Ways ways;
      each_ending(quest_, locations_[from].state, {}, [&](Ending ending) {
        ways.add(ending.path, "");
        if (ending.kind != Ending::Kind::kDead) add(from, ending);
      });
      checks_ += refutation_of(ways.flaw(writer_));
      if (locations_.size() > kMostLocations || clauses_.size() > kMostClauses) return false;
    }
    return true;
  }

  std::string question() const {
    std::string text = kOptions + predicates_;
    for (const auto& [clause, variables] : clauses_) {
      text += variables.empty() ? fmt::format("(assert {})\n", clause)
                                : fmt::format("(assert (forall ({}) {}))\n", variables, clause);
    }
    return text + "(check-sat)(get-model)\n";
  }

  std::pair<std::string, std::size_t> certificate(std::string_view definitions) const {
    std::string text = fmt::format("{}\n{}{}", definitions, writer_.declarations(), checks_);
    for (const auto& [clause, variables] : clauses_) text += refutation_of("(not " + clause + ")");
    return {text, locations_.size() + clauses_.size()};
  }

 private:
  struct Location {
    State state;
    std::map<int, Form> variables;
  };

  std::string predicate(Ending& ending) {
    const auto [known, is_new] = numbers_.try_emplace(location_of(ending.state), locations_.size());
    if (is_new) {
      Location& location = locations_.emplace_back(Location{std::move(ending.state)});
      for (const auto& [slot, form] : ending.targets) location.variables[slot] = Form::variable(slot);
      const std::vector<std::string_view> sorts(ending.targets.size(), "Real");
      predicates_ += fmt::format("(declare-fun p{} ({}) Bool)\n", known->second, fmt::join(sorts, " "));
    }
    return fmt::format("p{}", known->second);
  }

  void add(std::size_t from, Ending& ending) {
    std::vector<Constraint> assumed;
    for (const Path::Premise& premise : ending.path.premises()) {
      if (premise.kind == Path::Premise::Kind::kAssumed) assumed.push_back(premise.constraint);
    }
    const std::string target = ending.kind == Ending::Kind::kOnward ? predicate(ending) : "";
    const auto write = [&](Writer& writer) {
      return fmt::format("(=> (and {} {}) {})",
                         from == 0 ? "true" : writer.application(fmt::format("p{}", from), locations_[from].variables),
                         writer.conjunction(assumed),
                         target.empty() ? "false" : writer.application(target, ending.targets));
    };
    Writer own;
    write(own);
    clauses_.emplace(write(writer_), own.parameters());
  }

  const Quest& quest_;
  std::deque<Location> locations_;
  std::unordered_map<std::string, std::size_t> numbers_;
  std::map<std::string, std::string> clauses_;  ///< With their variables.
  std::string predicates_;
  std::string checks_;
  Writer writer_;
};

}  // namespace

bool prove_by_horn_clauses(const Quest& quest, const Solver& seeker, const Solver& checker) {
  while (true) {
    try {
      Clauses clauses(quest);
      const std::optional<std::string> answer = clauses.gather() ? seeker(clauses.question()) : std::nullopt;
      if (!answer || !answer->starts_with("sat\n")) return false;
      // The model is a list of definitions.
      const std::size_t end = answer->rfind(')');
      const std::size_t start = std::min(answer->find("(define-fun"), end);
      if (end == std::string::npos) return false;
      const auto [commands, count] = clauses.certificate(std::string_view(*answer).substr(start, end - start));
      const std::optional<std::string> verdicts = checker(commands);
      return verdicts && is_all_unsat(*verdicts, count);
    } catch (const Overlooked& overlooked) {
      quest.outlook.ignored.erase(overlooked.slot);
    }
  }
}

}  // namespace isqs::proof

#include "proof/horn.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <unordered_map>

#include "proof/smt.hpp"

namespace isqs::proof {
namespace {

constexpr std::size_t kMostLocations = 2000;
constexpr std::size_t kMostClauses = 20'000;
constexpr std::size_t kMostGuesses = 64;

// Spacer, with none of the rewriting that would take predicates out of its answer.
constexpr const char* kOptions =
    "(set-logic HORN)(set-option :fp.engine spacer)(set-option :fp.xform.slice false)"
    "(set-option :fp.xform.inline_linear false)(set-option :fp.xform.inline_eager false)\n";

/// A way from one location to another, or else to what must not be.
struct Move {
  std::size_t from = 0;
  std::vector<Constraint> premises;
  std::optional<std::size_t> to;
  std::map<int, Form> targets;
};

/// Empty if the move cannot be made from where `known` holds.
std::optional<Polyhedron> region_of(const Move& move, const std::vector<Constraint>& known) {
  Polyhedron region;
  for (const std::vector<Constraint>* constraints : {&known, &move.premises}) {
    for (const Constraint& constraint : *constraints) {
      if (!region.allows(constraint)) return std::nullopt;
      region.add(constraint);
    }
  }
  return region;
}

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

  /// Flanagan and Leino's Houdini: it guesses that each premise of a violation fails everywhere, and drops the guesses
  /// that some move does not keep. It gives the rest as definitions, if they rule out every violation.
  std::optional<std::string> guess() const {
    std::vector<std::vector<Constraint>> known = first_guesses();
    for (bool dropped = true; std::exchange(dropped, false);) {
      for (const Move& move : moves_) {
        quest_.outlook.tick();
        const std::optional<Polyhedron> region = region_of(move, known[move.from]);
        if (!region) continue;
        if (!move.to) return std::nullopt;
        dropped |=
            std::erase_if(known[*move.to], [&](const Constraint& one) {
              return !region->implies({one.form.with([&](int slot) { return move.targets.at(slot); }), one.sense});
            }) > 0;
      }
    }
    std::string definitions;
    for (std::size_t i = 1; i < locations_.size(); ++i) {
      Writer own;
      own.application("", locations_[i].variables);
      definitions += fmt::format("(define-fun p{} ({}) Bool {})\n", i, own.parameters(), own.conjunction(known[i]));
    }
    return definitions;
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

  std::vector<std::vector<Constraint>> first_guesses() const {
    std::set<std::pair<Form, Constraint::Sense>> guesses;
    for (const Move& move : moves_) {
      for (const Constraint& premise : move.premises) {
        const bool is_fit =
            premise.sense != Constraint::Sense::kZero && premise.form.terms().back().first < kFirstFresh;
        if (!move.to && is_fit && guesses.size() < kMostGuesses)
          guesses.emplace(-premise.form, premise.negation().sense);
      }
    }
    std::vector<std::vector<Constraint>> known(locations_.size());
    for (std::size_t i = 1; i < locations_.size(); ++i) {
      const auto is_there = [&](const auto& term) { return locations_[i].variables.contains(term.first); };
      for (const auto& [form, sense] : guesses) {
        if (std::ranges::all_of(form.terms(), is_there)) known[i].push_back({form, sense});
      }
    }
    return known;
  }

  std::size_t number_of(Ending& ending) {
    const auto [known, is_new] = numbers_.try_emplace(location_of(ending.state), locations_.size());
    if (is_new) {
      Location& location = locations_.emplace_back(Location{std::move(ending.state)});
      for (const auto& [slot, form] : ending.targets) location.variables[slot] = Form::variable(slot);
      const std::vector<std::string_view> sorts(ending.targets.size(), "Real");
      predicates_ += fmt::format("(declare-fun p{} ({}) Bool)\n", known->second, fmt::join(sorts, " "));
    }
    return known->second;
  }

  void add(std::size_t from, Ending& ending) {
    std::vector<Constraint> assumed;
    for (const Path::Premise& premise : ending.path.premises()) {
      if (premise.kind == Path::Premise::Kind::kAssumed) assumed.push_back(premise.constraint);
    }
    const auto to = ending.kind == Ending::Kind::kOnward ? std::optional(number_of(ending)) : std::nullopt;
    const std::string target = to ? fmt::format("p{}", *to) : "";
    const auto write = [&](Writer& writer) {
      return fmt::format("(=> (and {} {}) {})",
                         from == 0 ? "true" : writer.application(fmt::format("p{}", from), locations_[from].variables),
                         writer.conjunction(assumed),
                         target.empty() ? "false" : writer.application(target, ending.targets));
    };
    Writer own;
    write(own);
    if (clauses_.emplace(write(writer_), own.parameters()).second)
      moves_.push_back({from, std::move(assumed), to, std::move(ending.targets)});
  }

  const Quest& quest_;
  std::deque<Location> locations_;
  std::unordered_map<std::string, std::size_t> numbers_;
  std::map<std::string, std::string> clauses_;  ///< With their variables.
  std::vector<Move> moves_;
  std::string predicates_;
  std::string checks_;
  Writer writer_;
};

/// Those of the model, if the answer has one.
std::optional<std::string> definitions_in(const std::optional<std::string>& answer) {
  const std::size_t end = answer && answer->starts_with("sat\n") ? answer->rfind(')') : std::string::npos;
  if (!answer || end == std::string::npos) return std::nullopt;
  const std::size_t start = std::min(answer->find("(define-fun"), end);
  return answer->substr(start, end - start);
}

}  // namespace

bool prove_by_horn_clauses(const Quest& quest, const Solver& seeker, const Solver& checker) {
  while (true) {
    try {
      Clauses clauses(quest);
      if (!clauses.gather()) return false;
      std::optional<std::string> invariant = clauses.guess();
      if (!invariant) invariant = definitions_in(seeker(clauses.question()));
      if (!invariant) return false;
      const auto [commands, count] = clauses.certificate(*invariant);
      const std::optional<std::string> verdicts = checker(commands);
      return verdicts && is_all_unsat(*verdicts, count);
    } catch (const Overlooked& overlooked) {
      quest.outlook.ignored.erase(overlooked.slot);
    }
  }
}

}  // namespace isqs::proof

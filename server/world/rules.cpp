#include "world/rules.hpp"

#include <algorithm>

#include "world/budget.hpp"
#include "world/evaluator.hpp"
#include "world/history.hpp"

namespace isqs {
namespace {

constexpr std::size_t kMostFacts = 1'000'000;

bool is_entity(const Type& type) {
  return type.kind == Type::Kind::kPart || type.kind == Type::Kind::kPort || type.kind == Type::Kind::kProcess;
}

/// Finds the ways in which a rule's body holds: by joining its facts, then trying the instances of whatever
/// variables are left, then testing the rest.
class Matcher {
 public:
  Matcher(World& world, Evaluator& evaluator, const Rule& rule, std::vector<std::shared_ptr<Facts>>& facts)
      : world_(world), evaluator_(evaluator), rule_(rule), facts_(facts), bound_(rule.variables.size()) {
    for (const ExpressionPtr& condition : rule.conditions) {
      (condition->kind == Expression::Kind::kFact ? atoms_ : tests_).push_back(condition.get());
    }
    frame_.locals.resize(rule.variables.size());
  }

  /// True if it derived something new.
  bool run() {
    Dependencies& dependencies = evaluator_.dependencies();
    const std::size_t watches = dependencies.watches.size();
    dependencies.tainted = false;
    join(0);
    Facts& head = *facts_[rule_.head->relation->index];
    const bool tainted = dependencies.tainted || dependencies.watches.size() > watches;
    if (tainted && !head.tainted) head.tainted = grew_ = true;
    return grew_;
  }

 private:
  int free_variable(const Expression& argument) const {
    const bool is_variable = argument.kind == Expression::Kind::kLocal && argument.index < std::ssize(bound_);
    return is_variable && !bound_[argument.index] ? argument.index : kNone;
  }

  bool can_bind(int variable, double value) {
    const Type& type = rule_.variables[variable].type;
    if (!is_entity(type)) return true;
    const int entity = entity_of(world_, value);
    if (entity == kNone || evaluator_.structural(world_.entities[entity].cells[Layout::kPresence]) == 0) return false;
    const std::vector<const Definition*>& types = world_.entities[entity].layout->definition->ancestors;
    return type.definition == nullptr || std::ranges::count(types, type.definition) > 0;
  }

  void join(std::size_t next) {
    if (next == atoms_.size()) return enumerate(0);
    const Expression& atom = *atoms_[next];
    const Facts& known = *facts_[atom.relation->index];
    evaluator_.dependencies().tainted |= known.tainted;
    // Facts are sorted, so leading arguments that are bound narrow the search.
    Facts::Tuple prefix;
    for (const ExpressionPtr& argument : atom.operands) {
      if (argument->kind != Expression::Kind::kLocal || free_variable(*argument) != kNone) break;
      prefix.push_back(frame_.locals[argument->index].number());
    }
    for (auto fact = known.tuples.lower_bound(prefix);
         fact != known.tuples.end() && std::equal(prefix.begin(), prefix.end(), fact->first.begin()); ++fact) {
      spend(world_, 2, rule_.location);
      const std::vector<bool> before = bound_;
      bool fits = true;
      for (std::size_t i = prefix.size(); fits && i < atom.operands.size(); ++i) {
        const int variable = free_variable(*atom.operands[i]);
        if (variable == kNone) continue;
        fits = can_bind(variable, fact->first[i]);
        frame_.locals[variable] = Value(fact->first[i]);
        bound_[variable] = true;
      }
      premises_.emplace_back(atom.relation, fact->first);
      if (fits) join(next + 1);
      premises_.pop_back();
      bound_ = before;
    }
  }

  void enumerate(std::size_t variable) {
    if (variable == bound_.size()) return conclude();
    if (bound_[variable]) return enumerate(variable + 1);
    const Definition* type = rule_.variables[variable].type.definition;
    if (type == nullptr) return;
    for (const double instance : evaluator_.range({.instances_of = type}, frame_)) {
      frame_.locals[variable] = Value(instance);
      enumerate(variable + 1);
    }
  }

  Facts::Tuple arguments(const Expression& fact) {
    Facts::Tuple tuple;
    for (const ExpressionPtr& argument : fact.operands) tuple.push_back(evaluator_.number(*argument, frame_));
    return tuple;
  }

  void conclude() {
    ++world_.work;
    spend(world_, 0, rule_.location);
    try {
      for (std::size_t i = 0; i < atoms_.size(); ++i) {
        if (arguments(*atoms_[i]) != premises_[i].second) return;
      }
      Facts& head = *facts_[rule_.head->relation->index];
      Facts::Tuple tuple = arguments(*rule_.head);
      if (head.tuples.contains(tuple)) return;
      if (!std::ranges::all_of(tests_, [&](const Expression* test) { return evaluator_.holds(*test, frame_); })) return;
      if (head.tuples.size() >= kMostFacts) {
        throw Failure(Reason::kNeverSettles, rule_.location, "this rule derives new facts without end");
      }
      head.tuples.emplace(std::move(tuple), Facts::Support{&rule_, premises_});
      grew_ = true;
    } catch (const Missing&) {
      // What does not exist supports nothing.
      return;
    }
  }

  World& world_;
  Evaluator& evaluator_;
  const Rule& rule_;
  std::vector<std::shared_ptr<Facts>>& facts_;
  std::vector<const Expression*> atoms_;
  std::vector<const Expression*> tests_;
  std::vector<bool> bound_;
  Frame frame_;
  std::vector<std::pair<const Relation*, Facts::Tuple>> premises_;
  bool grew_ = false;
};

bool are_alike(const Facts& a, const Facts& b) {
  const auto tuple = [](const auto& fact) -> const Facts::Tuple& { return fact.first; };
  return a.tainted == b.tainted && std::ranges::equal(a.tuples, b.tuples, {}, tuple, tuple);
}

}  // namespace

void set_fact(World& world, const Expression& fact, Frame& frame, bool holds) {
  Evaluator evaluator(world, Evaluator::Purpose::kValue);
  std::pair<int, Facts::Tuple> key{fact.relation->index, {}};
  for (const ExpressionPtr& argument : fact.operands) key.second.push_back(evaluator.number(*argument, frame));
  if ((world.told.find(key) != nullptr) == holds) return;
  if (holds) {
    world.told.set(key, true);
  } else {
    world.told.erase(key);
  }
  note_change(world, key_of(*fact.relation, key.second), holds ? 1 : 0);
  bump(world, world.globals.told);
}

void apply_rules(World& world, int reader) {
  const int relations = static_cast<int>(world.program->relations.size());
  std::vector<std::shared_ptr<const Facts>> old;
  std::vector<std::shared_ptr<Facts>> facts;
  for (int relation = 0; relation < relations; ++relation) {
    old.push_back(*world.facts.find(relation));
    world.facts.set(relation, facts.emplace_back(std::make_shared<Facts>()));
  }
  for (const auto& [fact, unused] : world.told.all()) facts[fact.first]->tuples[fact.second] = {};

  Evaluator evaluator(world, Evaluator::Purpose::kCondition);
  evaluator.structural(world.globals.told);
  const std::vector<Rule>& rules = world.program->rules;
  for (auto first = rules.begin(); first != rules.end();) {
    const auto last =
        std::find_if(first, rules.end(), [&](const Rule& rule) { return rule.stratum != first->stratum; });
    for (bool grew = true; grew;) {
      grew = false;
      for (auto rule = first; rule != last; ++rule) grew = Matcher(world, evaluator, *rule, facts).run() || grew;
    }
    first = last;
  }
  Dependencies& dependencies = evaluator.dependencies();
  const int first_relation = world.globals.first_relation;
  std::erase_if(dependencies.structural,
                [&](int cell) { return cell >= first_relation && cell < first_relation + relations; });
  depend(world, reader, std::move(dependencies));
  for (int relation = 0; relation < relations; ++relation) {
    if (!are_alike(*old[relation], *facts[relation])) bump(world, first_relation + relation);
  }
}

}  // namespace isqs

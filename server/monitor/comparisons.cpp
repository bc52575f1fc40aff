#include "monitor/comparisons.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

namespace isqs::monitoring {
namespace {

using Kind = Expression::Kind;
using Part = Condition::Part;

// Past these, as in a function that calls itself, the rest of a condition is taken whole.
constexpr int kDeepestDefinition = 12;
constexpr int kMostParts = 200'000;

std::uint64_t mixed(std::uint64_t key, std::uint64_t with) {
  return (std::rotl(key, 23) ^ with ^ (with >> 32U)) * 0x9e3779b97f4a7c15;
}
std::uint64_t mixed(std::uint64_t key, const void* with) { return mixed(key, std::bit_cast<std::uintptr_t>(with)); }

bool is_comparison(const Expression& expression) {
  return expression.kind == Kind::kOperator && expression.op >= Operator::kEqual &&
         expression.op <= Operator::kGreaterEqual;
}

bool compares(const Expression& expression, Type::Kind kind) {
  return is_comparison(expression) && expression.operands[0]->type.kind == kind;
}

bool compares_numbers(const Expression& expression) {
  return compares(expression, Type::Kind::kNumber) || compares(expression, Type::Kind::kInt);
}

/// The clock, and an equality that is to be avoided, only say when the rest applies.
bool is_measured(const Expression& comparison, bool positive) {
  const auto is_time = [](const ExpressionPtr& side) { return side->kind == Kind::kTime; };
  if (std::ranges::any_of(comparison.operands, is_time)) return false;
  if (comparison.op != Operator::kEqual && comparison.op != Operator::kNotEqual) return true;
  return (comparison.op == Operator::kEqual) == positive && comparison.variability == Variability::kSolved;
}

bool is_defined(const Member* declaration) {
  return declaration != nullptr && declaration->value &&
         (declaration->kind == Member::Kind::kLet || declaration->kind == Member::Kind::kSensor);
}

/// Whether what it has found stays right while time passes.
bool is_lasting(Evaluator& evaluator) { return evaluator.end_reading() && evaluator.comparisons().empty(); }

Frame frame_at(Evaluator& evaluator, const Site& site) {
  Frame frame = site.frame;
  for (const Site::Step& step : site.steps) {
    if (step.call == nullptr) {
      frame.bind(step.local, Value(step.value));
      continue;
    }
    Frame inner{.self = frame.self};
    for (const ExpressionPtr& argument : step.call->operands)
      inner.locals.push_back(evaluator.evaluate(*argument, frame));
    frame = std::move(inner);
  }
  return frame;
}

Site with_step(Site site, const Site::Step& step) {
  site.steps.push_back(step);
  site.key = mixed(mixed(site.key, step.call), std::bit_cast<std::uint64_t>(step.value));
  return site;
}

struct Sides {
  Term left;
  Term right;
  int elements = 1;
};

Sides sides_of(Evaluator& evaluator, const Comparison& comparison) {
  Frame frame = frame_at(evaluator, comparison.site);
  const Expression& source = *comparison.source;
  if (!compares_numbers(source)) return {{evaluator.holds(source, frame) ? 1.0 : -1.0}, {0}};
  const Value left = evaluator.evaluate(*source.operands[0], frame);
  const Value right = evaluator.evaluate(*source.operands[1], frame);
  if (left.is_vector() && right.is_vector() && left.size() != right.size()) return {{1}, {0}};
  const int elements = std::max(left.size(), right.size());
  if (comparison.element >= elements) return {};
  return {left[comparison.element], right[comparison.element], elements};
}

Part negation(Part part) { return {.kind = Part::Kind::kNot, .parts = {std::move(part)}}; }
Part both(Part a, Part b) { return {.kind = Part::Kind::kAll, .parts = {std::move(a), std::move(b)}}; }
Part either(Part a, Part b) { return {.kind = Part::Kind::kAny, .parts = {std::move(a), std::move(b)}}; }

class Dissector {
 public:
  explicit Dissector(const World& world) : world_(world) {}

  Part part(const Expression& condition, const Site& site, bool positive) {
    std::optional<Part> found;
    try {
      if (++parts_ <= kMostParts) found = inside(condition, site, positive);
    } catch (const Failure&) {
      found.reset();
    }
    return found ? std::move(*found) : leaf(condition, site, positive);
  }

  std::vector<Comparison> comparisons;

 private:
  std::optional<Part> inside(const Expression& condition, const Site& site, bool positive) {
    if (condition.kind == Kind::kOperator) return operation(condition, site, positive);
    if (condition.kind == Kind::kAggregate) return aggregate(condition, site, positive);
    if (condition.kind == Kind::kCall)
      return deeper(*condition.function->body, with_step(site, {&condition}), positive);
    if (condition.kind == Kind::kMember && is_defined(condition.declaration))
      return definition(condition, site, positive);
    return std::nullopt;
  }

  std::optional<Part> operation(const Expression& condition, const Site& site, bool positive) {
    const auto holds = [&](int index) { return part(*condition.operands[index], site, positive); };
    const auto fails = [&](int index) { return negation(part(*condition.operands[index], site, !positive)); };
    if (condition.op == Operator::kNot) return fails(0);
    if (condition.op == Operator::kAnd) return both(holds(0), holds(1));
    if (condition.op == Operator::kOr) return either(holds(0), holds(1));
    if (condition.op == Operator::kImplies) return either(fails(0), holds(1));
    if (condition.op == Operator::kIf) return either(both(holds(0), holds(1)), both(fails(0), holds(2)));
    if (condition.op == Operator::kNoEvent) return holds(0);
    if (!compares(condition, Type::Kind::kBool)) return std::nullopt;
    return condition.op == Operator::kEqual ? either(both(holds(0), holds(1)), both(fails(0), fails(1)))
                                            : either(both(holds(0), fails(1)), both(fails(0), holds(1)));
  }

  std::optional<Part> deeper(const Expression& condition, const Site& site, bool positive) {
    if (depth_ >= kDeepestDefinition) return std::nullopt;
    ++depth_;
    Part found = part(condition, site, positive);
    --depth_;
    return found;
  }

  std::optional<Part> definition(const Expression& member, const Site& site, bool positive) {
    Evaluator evaluator(world_, world_.time);
    Frame frame = frame_at(evaluator, site);
    const Place place = evaluator.place(member, frame);
    if (!is_lasting(evaluator)) return std::nullopt;
    const Entity& holder = world_.entities[place.entity];
    for (const int index : place.entry->items) {
      const Layout::Item& item = holder.layout->items[index];
      if (!is_defined(item.member) || !is_in_force(world_, holder, item.scope)) continue;
      const std::uint64_t key = mixed(mixed(site.key, place.entry), std::bit_cast<std::uint64_t>(holder.reference));
      return deeper(*item.member->value, {.frame = frame_of(world_, place.entity, item), .key = key}, positive);
    }
    return std::nullopt;
  }

  std::optional<Part> aggregate(const Expression& condition, const Site& site, bool positive) {
    const bool is_all = condition.aggregate == Aggregate::kAll;
    if (!is_all && condition.aggregate != Aggregate::kAny) return std::nullopt;
    Evaluator evaluator(world_, world_.time);
    Frame frame = frame_at(evaluator, site);
    const std::vector<double> range = evaluator.range(condition.iteration, frame);
    if (!is_lasting(evaluator) || parts_ + std::ssize(range) > kMostParts) return std::nullopt;
    Part whole{.kind = is_all ? Part::Kind::kAll : Part::Kind::kAny};
    whole.parts.reserve(range.size());
    for (const double value : range) {
      const Site inner = with_step(site, {nullptr, condition.iteration.local, value});
      Part one = part(*condition.operands[0], inner, positive);
      if (condition.operands.size() > 1 && condition.operands[1]) {
        Part counts = part(*condition.operands[1], inner, positive != is_all);
        one = is_all ? either(negation(std::move(counts)), std::move(one)) : both(std::move(counts), std::move(one));
      }
      whole.parts.push_back(std::move(one));
    }
    return whole;
  }

  /// Vectors are equal if all their elements are.
  Part leaf(const Expression& condition, const Site& site, bool positive) {
    const bool numeric = compares_numbers(condition);
    Part whole{.kind = numeric && condition.op == Operator::kNotEqual ? Part::Kind::kAny : Part::Kind::kAll};
    for (int element = 0, elements = 1; element < elements; ++element) {
      Comparison comparison{.source = &condition,
                            .site = site,
                            .element = element,
                            .op = numeric ? condition.op : Operator::kGreater,
                            .measured = numeric && is_measured(condition, positive),
                            .key = mixed(mixed(site.key, &condition), static_cast<std::uint64_t>(element))};
      elements = lower(comparison);
      whole.parts.push_back({Part::Kind::kComparison, static_cast<int>(comparisons.size())});
      comparisons.push_back(std::move(comparison));
    }
    return whole;
  }

  /// Gives the number of elements that are compared.
  int lower(Comparison& comparison) const {
    Evaluator evaluator(world_, world_.time);
    int elements = 1;
    try {
      const Sides sides = sides_of(evaluator, comparison);
      elements = sides.elements;
      comparison.piecewise = !is_lasting(evaluator);
      comparison.difference = evaluator.apply(Op::kSubtract, sides.left, sides.right);
      comparison.size = std::fabs(evaluator.freeze(sides.left)) + std::fabs(evaluator.freeze(sides.right));
    } catch (const Failure&) {
      comparison.piecewise = !is_lasting(evaluator);
      comparison.difference = {NAN};
    }
    if (!std::isfinite(comparison.size)) comparison.size = 0;
    comparison.cells = std::move(evaluator.cells());
    return elements;
  }

  const World& world_;
  int depth_ = 0;
  int parts_ = 0;
};

class Surveyor {
 public:
  void survey(const Expression& condition, bool positive) {
    if (condition.type.kind != Type::Kind::kBool || !seen_.emplace(&condition, positive).second) return;
    if (compares_numbers(condition)) {
      if (is_measured(condition, positive)) types.push_back(&shown_side(condition).type);
      return;
    }
    if (condition.kind == Kind::kCall) return survey(*condition.function->body, positive);
    if (is_defined(condition.declaration)) return survey(*condition.declaration->value, positive);
    for (std::size_t i = 0; i < condition.operands.size(); ++i) {
      if (!condition.operands[i]) continue;
      const bool is_operator = condition.kind == Kind::kOperator;
      const bool turns = is_operator ? i == 0 && (condition.op == Operator::kNot || condition.op == Operator::kImplies)
                                     : i == 1 && condition.aggregate == Aggregate::kAll;
      survey(*condition.operands[i], positive != turns);
      if (is_comparison(condition) || (is_operator && condition.op == Operator::kIf))
        survey(*condition.operands[i], !positive);
    }
  }

  std::vector<const Type*> types;

 private:
  /// The side that says best which unit its author thinks in.
  static const Expression& shown_side(const Expression& comparison) {
    const Expression& left = *comparison.operands[0];
    const Expression& right = *comparison.operands[1];
    return left.type.any_dimension || (right.kind == Kind::kNumber && !right.type.any_dimension) ? right : left;
  }

  std::set<std::pair<const Expression*, bool>> seen_;
};

}  // namespace

Condition take_apart(const World& world, const Expression& condition, bool positive) {
  Dissector dissector(world);
  Part whole = dissector.part(condition, {}, positive);
  return {std::move(whole), std::move(dissector.comparisons)};
}

double difference_at(const World& world, const Comparison& comparison, double time, std::vector<double>* inner) {
  if (!comparison.moves()) return comparison.difference.number;
  if (!comparison.piecewise) return Gauge(world, time).value(comparison.cells, comparison.difference.node);
  Evaluator evaluator(world, time);
  if (inner != nullptr) evaluator.compare_all();
  double difference = NAN;
  try {
    const Sides sides = sides_of(evaluator, comparison);
    difference = evaluator.freeze(sides.left) - evaluator.freeze(sides.right);
  } catch (const Failure&) {
    difference = NAN;
  }
  if (inner != nullptr) *inner = evaluator.margins();
  return difference;
}

std::vector<const Type*> measured_types(const Formula& formula) {
  Surveyor surveyor;
  for (const Formula::Atom& atom : formula.atoms) {
    if (!atom.premise) surveyor.survey(*atom.condition, atom.positive);
  }
  return std::move(surveyor.types);
}

}  // namespace isqs::monitoring

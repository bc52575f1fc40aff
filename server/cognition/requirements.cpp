#include "cognition/requirements.hpp"

#include <algorithm>
#include <optional>

#include "world/evaluator.hpp"

namespace isqs {
namespace {

using Requirements = std::vector<Requirement>;

constexpr int kDeepest = 40;
constexpr std::size_t kWidestAggregate = 64;

/// A condition, and what it should come to.
struct Wish {
  const Expression* condition = nullptr;
  Frame frame;
  bool wanted = true;
};

/// Wishes of which all, or else any one, fulfil another.
struct Breakdown {
  std::vector<Wish> wishes;
  bool all = true;
};

class Analysis {
 public:
  explicit Analysis(const World& world) : world_(world), evaluator_(world, world.time) {}

  Requirements of(Wish wish, int depth) {
    try {
      if (const std::optional<Breakdown> parts = depth < kDeepest ? breakdown(wish) : std::nullopt)
        return of(*parts, depth + 1);
      const bool met = evaluator_.holds(*wish.condition, wish.frame) == wish.wanted;
      return {{wish.condition, wish.frame, met}};
    } catch (const Failure&) {
      return {{wish.condition, wish.frame, false}};
    }
  }

 private:
  Requirements of(const Breakdown& parts, int depth) {
    Requirements found;
    for (const Wish& wish : parts.wishes) {
      Requirements own = of(wish, depth);
      if (parts.all) {
        found.insert(found.end(), own.begin(), own.end());
      } else if (&wish == parts.wishes.data() || count_unmet(own) < count_unmet(found)) {
        found = std::move(own);
      }
    }
    return found;
  }

  std::optional<Breakdown> breakdown(Wish& wish) {
    switch (wish.condition->kind) {
      case Expression::Kind::kOperator:
        return of_logic(wish);
      case Expression::Kind::kMember:
        return of_let(wish);
      case Expression::Kind::kCall:
        return of_call(wish);
      case Expression::Kind::kAggregate:
        return of_aggregate(wish);
      default:
        return std::nullopt;
    }
  }

  static std::optional<Breakdown> of_logic(const Wish& wish) {
    const auto operand = [&](int i, bool same) {
      return Wish{wish.condition->operands[i].get(), wish.frame, wish.wanted == same};
    };
    switch (wish.condition->op) {
      case Operator::kNot:
        return Breakdown{{operand(0, false)}};
      case Operator::kAnd:
        return Breakdown{{operand(0, true), operand(1, true)}, wish.wanted};
      case Operator::kOr:
        return Breakdown{{operand(0, true), operand(1, true)}, !wish.wanted};
      case Operator::kImplies:
        return Breakdown{{operand(0, false), operand(1, true)}, !wish.wanted};
      default:
        return std::nullopt;
    }
  }

  std::optional<Breakdown> of_let(Wish& wish) {
    const Member* declared = wish.condition->declaration;
    if (declared == nullptr || declared->kind != Member::Kind::kLet || !declared->sole) return std::nullopt;
    const Place place = evaluator_.place(*wish.condition, wish.frame);
    const Layout::Item& item = world_.entities[place.entity].layout->items[place.entry->items.front()];
    if (item.member != declared || item.scope != 0) return std::nullopt;
    return Breakdown{{{declared->value.get(), frame_of(world_, place.entity, item), wish.wanted}}};
  }

  Breakdown of_call(Wish& wish) {
    Frame inner = wish.frame;
    inner.locals.clear();
    for (const ExpressionPtr& operand : wish.condition->operands)
      inner.locals.push_back(evaluator_.numbers(*operand, wish.frame));
    return {{{wish.condition->function->body.get(), inner, wish.wanted}}};
  }

  std::optional<Breakdown> of_aggregate(Wish& wish) {
    const Expression& whole = *wish.condition;
    if (whole.aggregate != Aggregate::kAll && whole.aggregate != Aggregate::kAny) return std::nullopt;
    Breakdown parts{.all = (whole.aggregate == Aggregate::kAll) == wish.wanted};
    const Expression* filter = whole.operands.size() > 1 ? whole.operands[1].get() : nullptr;
    for (const double key : evaluator_.range(whole.iteration, wish.frame)) {
      Frame frame = wish.frame;
      frame.bind(whole.iteration.local, Value(key));
      if (filter == nullptr || evaluator_.holds(*filter, frame))
        parts.wishes.push_back({whole.operands[0].get(), frame, wish.wanted});
    }
    if (parts.wishes.empty() || parts.wishes.size() > kWidestAggregate) return std::nullopt;
    return parts;
  }

  const World& world_;
  Evaluator evaluator_;
};

}  // namespace

std::vector<Requirement> requirements_of(const World& world, const Expression& condition, const Frame& frame) {
  return Analysis(world).of({&condition, frame}, 0);
}

int count_unmet(const std::vector<Requirement>& requirements) {
  return static_cast<int>(std::ranges::count(requirements, false, &Requirement::met));
}

}  // namespace isqs

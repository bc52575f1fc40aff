#include "language/check_artwork.hpp"

#include <fmt/format.h>

#include <cmath>

#include "language/alternatives.hpp"
#include "language/artwork_syntax.hpp"
#include "language/check_solids.hpp"
#include "language/constant.hpp"
#include "language/expressions.hpp"
#include "language/path.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Mark::Kind;

constexpr auto kPaints = std::to_array<std::string_view>(
    {"ink", "paper", "muted", "metal", "water", "oil", "live", "heat", "good", "warning", "danger", "none"});
constexpr double kUsualWidth = 1.5;
constexpr double kUsualLetters = 9;

void expect_fixed_value(const Expression& value, std::string_view what) {
  if (value.variability <= Variability::kParameter) return;
  throw Mistake(value.location,
                fmt::format("`{}` can change while time passes, and {} cannot", excerpt(value.location), what),
                "Use only parameters and constants here. In a symbol, `move`, `turn` and `scale` follow a variable.");
}

Amount check_amount(Scope& scope, const AmountSyntax& syntax, bool may_vary = false) {
  if (!syntax.term) {
    if (std::fabs(syntax.number) <= kFarthestSpot) return {syntax.number};
    throw Mistake(syntax.location, "this is too large for a drawing", "A valve is about 40 wide.", Reason::kOutOfRange);
  }
  constexpr std::string_view kWhat = "a measure in a drawing";
  const ExpressionPtr value = check_as(scope, *syntax.term, number_type(), kWhat);
  if (!may_vary) expect_fixed_value(*value, kWhat);
  return {.expression = value};
}

Coordinates check_position(Scope& scope, const PositionSyntax& syntax, bool may_vary = false) {
  return {check_amount(scope, syntax[0], may_vary), check_amount(scope, syntax[1], may_vary)};
}

Amount check_size(Scope& scope, const std::optional<AmountSyntax>& syntax, double usual) {
  if (!syntax) return {usual};
  if (syntax->number < 0) throw Mistake(syntax->location, "a size cannot be below 0", "", Reason::kOutOfRange);
  return check_amount(scope, *syntax);
}

std::string check_paint(Word paint, std::string_view usual) {
  if (paint.text.empty()) return std::string(usual);
  if (std::ranges::find(kPaints, paint.text) != kPaints.end())
    return paint.text == "none" ? "" : std::string(paint.text);
  Spelling spelling(paint.text);
  for (const std::string_view known : kPaints) spelling.offer(known);
  throw Mistake(paint.location, fmt::format("there is no paint `{}`", paint.text),
                spelling.advice(fmt::format("The paints are {}.", fmt::join(kPaints, ", "))), Reason::kUnknownName);
}

bool has_symbol(const Body* body) { return body->syntax->artwork && body->syntax->artwork->marks; }

class ArtworkChecker {
 public:
  ArtworkChecker(Checker& checker, const Body& body)
      : body_(body), holder_(body.definition->kind), scope_(member_scope(checker, body)) {}

  std::vector<Mark> check(const std::vector<MarkSyntax>& marks) {
    std::vector<Mark> checked;
    checked.reserve(marks.size());
    for (const MarkSyntax& syntax : marks) {
      scope_.checker->diagnostics.attempt([&] { checked.push_back(check_mark(syntax)); });
    }
    return checked;
  }

 private:
  Mark check_mark(const MarkSyntax& syntax) {
    expect_allowed(syntax);
    Mark mark{.kind = syntax.kind, .location = syntax.keyword.location, .flag = syntax.flag};
    for (const PositionSyntax& point : syntax.points) mark.points.push_back(check_position(scope_, point));
    if (syntax.kind <= Kind::kWire) {
      check_shape(syntax, mark);
    } else if (syntax.kind <= Kind::kMove) {
      check_effect(syntax, mark);
    } else if (syntax.kind == Kind::kIf) {
      check_if(syntax, mark);
    } else if (syntax.kind == Kind::kFor) {
      check_for(syntax, mark);
    } else if (syntax.kind == Kind::kDraw) {
      check_draw(syntax, mark);
    } else if (syntax.kind == Kind::kPin) {
      check_pin(syntax, mark);
    } else if (syntax.kind == Kind::kHandle) {
      check_handle(syntax, mark);
    }
    return mark;
  }

  void expect_allowed(const MarkSyntax& syntax) const {
    const Kind kind = syntax.kind;
    const auto refuse = [&](std::string_view where, std::string advice) {
      throw Mistake(syntax.keyword.location, fmt::format("`{}` cannot stand {}", syntax.keyword.text, where),
                    std::move(advice));
    };
    const std::string in_holder = fmt::format("in the symbol of {}", describe(holder_));
    if (holder_ == Definition::Kind::kConnector) {
      if (kind != Kind::kWire && kind != Kind::kFlow) refuse(in_holder, "That holds only `wire` and `flow`.");
      return;
    }
    if (kind == Kind::kWire) refuse(in_holder, "It belongs to a connector. Draw a `line` here.");
    if (kind == Kind::kMap && holder_ != Definition::Kind::kScenario) refuse(in_holder, "Only a scenario is a map.");
    if ((kind == Kind::kPin || kind == Kind::kUpright) && holder_ != Definition::Kind::kPart)
      refuse(in_holder, "It belongs to a part.");
    if (kind == Kind::kHandle && holder_ == Definition::Kind::kProcess) refuse(in_holder, "It belongs to a part.");
    if (kind >= Kind::kPin && live_) refuse("in a block that follows a variable", "Move it out of the block.");
  }

  void check_shape(const MarkSyntax& syntax, Mark& mark) {
    const auto expect_points = [&](bool enough, std::string_view count, std::string_view example) {
      if (enough) return;
      throw Mistake(mark.location, fmt::format("a `{}` has {}", syntax.keyword.text, count),
                    fmt::format("Write, for example, `{} {}`.", syntax.keyword.text, example));
    };
    const std::size_t points = mark.points.size();
    if (mark.kind == Kind::kLine) expect_points(points >= 2, "two or more points", "(0, 0), (20, 0)");
    if (mark.kind == Kind::kPolygon) expect_points(points >= 3, "three or more points", "(0, 0), (20, 0), (10, 15)");
    if (mark.kind == Kind::kRect) expect_points(points == 2, "two opposite corners", "(-20, -10), (20, 10)");
    if (mark.kind == Kind::kCircle)
      expect_points(points == 1 && syntax.size.has_value(), "a centre and a radius", "(0, 0) radius 10");
    mark.size = check_size(scope_, syntax.size, mark.kind == Kind::kText ? kUsualLetters : 0);
    mark.width = check_size(scope_, syntax.width, kUsualWidth);
    mark.stroke = check_paint(syntax.stroke, "ink");
    mark.fill = check_paint(syntax.fill, "");
    mark.dashed = syntax.dashed;
    if (mark.kind == Kind::kPath) mark.outline = check_outline(*syntax.subject);
    if (mark.kind != Kind::kText) return;
    mark.subject = check_term(scope_, *syntax.subject);
    if (mark.subject->type.kind != Type::Kind::kText || mark.subject->variability > Variability::kParameter)
      expect_followable(*mark.subject);
  }

  Outline check_outline(const Term& term) {
    const ExpressionPtr data = check_as(scope_, term, plain_type(Type::Kind::kText), "path data");
    const Known known = constant_value(*data);
    if (!known) throw Mistake(term.location, "path data must be a constant", "Write it in quotes, or name a `const`.");
    Result<Outline> outline = read_outline(known->text);
    if (outline) return std::move(*outline);
    throw Mistake(term.location, "this is not SVG path data: " + outline.error().message,
                  "Write, for example, \"M 0 0 L 20 0 A 10 10 0 0 1 0 0 Z\".");
  }

  void expect_followable(const Expression& subject) const {
    if (holder_ == Definition::Kind::kProcess) {
      throw Mistake(subject.location, "the symbol of a process cannot follow a variable",
                    "All its instances look alike. Effects need no `with` here, as in `flow 40 { ... }`.");
    }
    if (is_plain_variable(subject)) return;
    throw Mistake(subject.location,
                  fmt::format("a symbol follows single variables, and `{}` is not one", excerpt(subject.location)),
                  "Give the value a name with `let` or `sensor`.");
  }

  void check_effect(const MarkSyntax& syntax, Mark& mark) {
    mark.from = check_amount(scope_, syntax.from);
    mark.to = check_amount(scope_, syntax.to);
    mark.high = {1};
    if (syntax.subject) {
      check_source(syntax, mark);
    } else if (holder_ != Definition::Kind::kProcess) {
      throw Mistake(mark.location, fmt::format("this `{}` follows nothing", syntax.keyword.text),
                    "Name a variable and its range, as in `with level in 0..height`.");
    }
    if (syntax.flag == (holder_ == Definition::Kind::kConnector)) {
      throw Mistake(mark.location,
                    syntax.flag ? "the `flow` of a connector has no block"
                                : fmt::format("this `{}` has no shapes to act on", syntax.keyword.text),
                    syntax.flag ? "It runs along the wires." : "Put them in a block after it: `{ ... }`.");
    }
    const Override live(live_, true);
    mark.marks = check(syntax.marks);
  }

  void check_source(const MarkSyntax& syntax, Mark& mark) {
    mark.subject = check_term(scope_, *syntax.subject);
    const Expression& subject = *mark.subject;
    if (!is_own_mode(subject) || holder_ == Definition::Kind::kProcess) expect_followable(subject);
    const std::string name = excerpt(subject.location);
    if (subject.type.kind == Type::Kind::kText)
      throw Mistake(subject.location, fmt::format("`{}` is a text, which only `text` can show", name));
    if (!syntax.range.low) {
      if (is_dimensionless(subject.type.dimension)) return;
      throw Mistake(subject.location, fmt::format("`{}` is {}, and needs a range", name, describe(subject.type)),
                    fmt::format("Write, for example, `with {} in 0..10 {}`.", name, subject.type.unit.text));
    }
    Type type = subject.type;
    if (type.kind == Type::Kind::kInt) type.kind = Type::Kind::kNumber;
    for (const auto& [term, amount] : {std::pair(&syntax.range.low, &mark.low), {&syntax.range.high, &mark.high}}) {
      amount->expression = check_as(scope_, **term, type, fmt::format("the range of `{}`", name));
      expect_fixed_value(*amount->expression, "a range");
    }
    const std::optional<double> low = constant_number(*mark.low.expression);
    if (low && low == constant_number(*mark.high.expression)) {
      throw Mistake(span(syntax.range.low->location, syntax.range.high->location), "this range has no width",
                    "For a threshold, use `if`.", Reason::kOutOfRange);
    }
  }

  void check_if(const MarkSyntax& syntax, Mark& mark) {
    const ExpressionPtr condition = check_condition(scope_, *syntax.subject);
    const bool varies = condition->variability > Variability::kParameter;
    if (varies && holder_ == Definition::Kind::kProcess) expect_followable(*condition);
    mark.holds = alternatives_of(condition, false);
    if (!syntax.otherwise.empty()) mark.fails = alternatives_of(condition, true);
    const Override live(live_, live_ || varies);
    mark.marks = check(syntax.marks);
    mark.otherwise = check(syntax.otherwise);
  }

  void check_for(const MarkSyntax& syntax, Mark& mark) {
    const Enclosure enclosure(scope_);
    mark.iteration = check_loop(scope_, *syntax.subject);
    if (mark.iteration.instances_of != nullptr)
      throw Mistake(syntax.subject->location, "a `for` in a symbol runs over whole numbers, as in `for i in 1..n`");
    for (const ExpressionPtr& end : {mark.iteration.from, mark.iteration.to}) expect_fixed_value(*end, "this range");
    mark.marks = check(syntax.marks);
  }

  void check_draw(const MarkSyntax& syntax, Mark& mark) {
    const Word name = syntax.instance.type;
    const Body* named = find_body(scope_, name);
    mark.flag = std::ranges::find(body_.lineage, named) != body_.lineage.end();
    const Body& type = mark.flag ? *named : expect_body(scope_, name, Definition::Kind::kPart);
    if (std::ranges::none_of(type.lineage, has_symbol)) {
      if (type.incomplete) throw Mistake();
      throw Mistake(name.location, fmt::format("`{}` has no symbol to draw", name.text), "Give it one.");
    }
    mark.definition = type.definition;
    mark.location = name.location;
    for (const Term& argument : syntax.instance.arguments) {
      if (mark.flag) {
        throw Mistake(argument.location, fmt::format("`{}` is a base, so its symbol follows this part", name.text),
                      "Leave out the arguments.");
      }
      mark.arguments.push_back(check_stand_in(type, argument));
    }
  }

  /// `reading = pressure` in `draw Gauge(reading = pressure)`.
  Argument check_stand_in(const Body& type, const Term& term) {
    const Term& name = term.operands[0];
    if (name.kind != Term::Kind::kName) throw Mistake(name.location, "only a plain name can be given a value here");
    const ExpressionPtr owner =
        make_expression(Expression::Kind::kScenario, term.location, instance_type({type.definition}));
    const ExpressionPtr target = check_member_of(scope_, owner, last_step(name));
    const ExpressionPtr value = check_as(scope_, term.operands[1], target->type, fmt::format("`{}`", target->name));
    if (target->declaration->kind == Member::Kind::kParameter) {
      expect_fixed_value(*value, "a parameter");
    } else {
      expect_followable(*value);
    }
    return {{{target->name}}, value, term.location};
  }

  void check_pin(const MarkSyntax& syntax, Mark& mark) {
    mark.subject = check_term(scope_, *syntax.subject);
    mark.size = check_size(scope_, syntax.size, 0);
    const Expression& subject = *mark.subject;
    const bool port = subject.kind == Expression::Kind::kMember && subject.type.kind == Type::Kind::kPort &&
                      subject.variability <= Variability::kParameter;
    if (port || is_plain_variable(subject)) return;
    throw Mistake(subject.location,
                  fmt::format("`{}` is {}, and has no pin", excerpt(subject.location), describe(subject.type)),
                  "Name a port, or a variable that signal lines reach or leave.");
  }

  void check_handle(const MarkSyntax& syntax, Mark& mark) {
    mark.subject = check_term(scope_, *syntax.subject);
    const Expression& subject = *mark.subject;
    if (is_plain_variable(subject) && subject.declaration->kind == Member::Kind::kInput) return;
    throw Mistake(subject.location,
                  fmt::format("a handle works an input, and `{}` is not one", excerpt(subject.location)),
                  "Declare it with `input`.");
  }

  const Body& body_;
  Definition::Kind holder_;
  Scope scope_;
  bool live_ = false;  ///< In a block that follows a variable.
};

Artwork own_artwork(Checker& checker, const Body& body) {
  const ArtworkSyntax& syntax = *body.syntax->artwork;
  Artwork artwork;
  if (syntax.marks)
    artwork.marks = std::make_shared<const std::vector<Mark>>(ArtworkChecker(checker, body).check(*syntax.marks));
  if (syntax.solids)
    artwork.solids = std::make_shared<const std::vector<Solid>>(check_solids(checker, body, *syntax.solids));
  return artwork;
}

/// The first base that has a symbol passes it on, and so does the first that has solids.
void inherit_artwork(Checker& checker, Body& body) {
  if (body.incomplete) return;
  const Scope scope(checker, *body.module);
  for (const InstanceSyntax& base : body.syntax->bases) {
    const Artwork* inherited = find_body(scope, base.type)->definition->artwork.get();
    if (inherited == nullptr) continue;
    Artwork artwork = body.definition->artwork ? *body.definition->artwork : Artwork{};
    if (!artwork.marks) artwork.marks = inherited->marks;
    if (!artwork.solids) artwork.solids = inherited->solids;
    body.definition->artwork = std::make_shared<const Artwork>(std::move(artwork));
  }
}

using Visits = std::unordered_map<const std::vector<Mark>*, Progress>;

void refuse_circles(Checker& checker, const std::vector<Mark>& marks, Visits& visits) {
  for (const Mark& mark : marks) {
    refuse_circles(checker, mark.marks, visits);
    refuse_circles(checker, mark.otherwise, visits);
    if (mark.kind != Kind::kDraw || marks_of(*mark.definition) == nullptr) continue;
    Progress& progress = visits[marks_of(*mark.definition)];
    if (progress == Progress::kBegun) {
      throw Mistake(mark.location, fmt::format("the symbol of `{}` draws itself", mark.definition->name),
                    "Remove one `draw` of the circle.");
    }
    if (progress != Progress::kWaiting) continue;
    const auto level = descend(checker, mark.location);
    progress = Progress::kBegun;
    refuse_circles(checker, *marks_of(*mark.definition), visits);
    progress = Progress::kDone;
  }
}

}  // namespace

void check_artwork(Checker& checker, Namespaces& names) {
  std::vector<Body*> bases_first;
  for (Body& body : names.bodies) {
    bases_first.push_back(&body);
    if (body.syntax->artwork) body.definition->artwork = std::make_shared<const Artwork>(own_artwork(checker, body));
  }
  std::ranges::stable_sort(bases_first, {}, [](const Body* body) { return body->lineage.size(); });
  for (Body* body : bases_first) inherit_artwork(checker, *body);
  checker.diagnostics.attempt([&] {
    Visits visits;
    for (const Body& body : names.bodies) {
      if (has_symbol(&body)) refuse_circles(checker, *marks_of(*body.definition), visits);
    }
  });
}

std::shared_ptr<const Placement> check_placement(Scope& scope, const InstanceSyntax& instance, bool statement) {
  if (!instance.placement) return nullptr;
  const PlacementSyntax& syntax = *instance.placement;
  Placement placement{{.turn = check_amount(scope, syntax.turn, statement),
                       .mirrored = syntax.mirrored,
                       .hidden = syntax.hidden,
                       .caption = syntax.caption}};
  if (syntax.at) placement.at = check_position(scope, *syntax.at, statement);
  for (const PositionSyntax& bend : syntax.via) placement.via.push_back(check_position(scope, bend, statement));
  return std::make_shared<const Placement>(std::move(placement));
}

}  // namespace isqs::language

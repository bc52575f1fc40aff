#include "proof/equations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "proof/valuation.hpp"
#include "world/wiring.hpp"

namespace isqs::proof {
namespace {

constexpr int kMostAttempts = 8;

// Below every live variable.
int rate_variable(int slot) { return live(kFirstFresh + slot); }
int product_variable(std::size_t index) { return live(2 * kFirstFresh + static_cast<int>(index)); }

bool moves(const Form& form) { return !form.is_constant() && form.terms().front().first < 0; }

class Solving {
 public:
  explicit Solving(Moment& moment) : moment_(moment), automaton_(*moment.automaton) {
    for (const int entity : moment.entities()) {
      const Layout& layout = automaton_.layout(entity);
      for (const int item : layout.equations) {
        if (moment.is_in_force(entity, layout.items[item].scope)) equations_.push_back({entity, &layout.items[item]});
      }
      for (const Layout::Entry& entry : layout.entries) {
        const Member::Kind kind = entry.declaration->kind;
        if ((kind != Member::Kind::kVariable && kind != Member::Kind::kTotal) || !moment.is_in_force({entity, &entry}))
          continue;
        for (int i = 0; i < entry.size; ++i) algebraic_.insert(automaton_.slot({entity, &entry}, i));
      }
    }
    for (const int port : automaton_.ports()) {
      for (const Layout::Entry& field : automaton_.layout(port).entries) {
        for (int i = 0; i < field.size; ++i) algebraic_.insert(automaton_.slot({port, &field}, i));
      }
    }
    for (const Site site : equations_) {
      Context context(automaton_, site);
      for (const ExpressionPtr& operand : site.member().operands) find_states(*operand, context);
    }
  }

  void run(bool by_heading) {
    for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
      Unknowns unknowns(moment_, states_, algebraic_);
      take_in_junctions(unknowns);
      take_in_equations(unknowns);
      take_rates(unknowns);
      if (!by_heading || keep_sides(unknowns)) return;
    }
    throw Trouble{"the equations can slide along the boundary of an `if`"};
  }

 private:
  void find_states(const Expression& expression, Context& context) {
    if (expression.kind == Expression::Kind::kAggregate) return;
    if (expression.kind != Expression::Kind::kOperator || expression.op != Operator::kDer) {
      for (const ExpressionPtr& operand : expression.operands) find_states(*operand, context);
      return;
    }
    for (const Quantity& element :
         Valuation(moment_, Valuation::Purpose::kProbe).evaluate(*expression.operands[0], context)) {
      for (const auto& term : element.form.terms()) {
        if (term.first < 0 && algebraic_.erase(slot_of_live(term.first)) > 0) states_.insert(slot_of_live(term.first));
      }
    }
  }

  /// False if it has to wait for others.
  bool take_in(Site site, Unknowns& unknowns, std::map<int, Form>& totals) {
    const Member& member = site.member();
    Valuation valuation(moment_, Valuation::Purpose::kEquation, &unknowns);
    Context context(automaton_, site);
    try {
      const Quantities right = valuation.evaluate(*member.operands[1], context);
      if (member.kind == Member::Kind::kContribution) {
        const Place total = valuation.place(*member.operands[0], context);
        if (total.entry == nullptr || !totals.contains(automaton_.slot(total)))
          refuse(member.location, "may add to nothing");
        for (int i = 0; i < total.entry->size; ++i) totals.at(automaton_.slot(total, i)).add(element(right, i).form, 1);
        return true;
      }
      const Quantities left = valuation.evaluate(*member.operands[0], context);
      for (std::size_t i = 0; i < std::max(left.size(), right.size()); ++i) {
        unknowns.add(element(left, i).form - element(right, i).form, member.location);
      }
      return true;
    } catch (const Unknowns::NotYet&) {
      return false;
    }
  }

  /// Whether a contribution that has yet to be taken in may be to this total.
  bool is_awaited(int total, const std::vector<Site>& waiting) const {
    return std::ranges::any_of(waiting, [&](Site site) {
      return site.member().kind == Member::Kind::kContribution &&
             site.member().operands[0]->name == automaton_.declaration(total)->name.word;
    });
  }

  void take_in_junctions(Unknowns& unknowns) const {
    std::set<int> junctions;
    for (const int port : automaton_.ports()) {
      for (const int junction : automaton_.entity(port).junctions) {
        if (junction == kNone || !junctions.insert(junction).second) continue;
        for (const Layout::Entry& field : automaton_.layout(port).entries) {
          for (int i = 0; i < field.size; ++i)
            join(automaton_.world().junctions[junction].terminals, field, i, unknowns);
        }
      }
    }
  }

  void join(const std::vector<Terminal>& terminals, const Layout::Entry& field, int index, Unknowns& unknowns) const {
    const auto at = [&](Terminal one) { return Form::variable(live(automaton_.slot({port_of(one), &field}, index))); };
    const Location location = field.declaration->location;
    if (field.declaration->kind == Member::Kind::kPotential) {
      for (const Terminal other : std::span(terminals).subspan(1))
        unknowns.add(at(other) - at(terminals.front()), location);
      return;
    }
    // What flows into a part through its port flows out of the port to whatever is joined to it within.
    Form sum;
    for (const Terminal terminal : terminals) sum.add(at(terminal), side_of(terminal) == 0 ? 1 : -1);
    unknowns.add(sum, location);
  }

  void take_in_equations(Unknowns& unknowns) {
    std::map<int, Form> totals;
    for (const std::set<int>* slots : {&algebraic_, &states_}) {
      for (const int slot : *slots) {
        if (automaton_.declaration(slot)->kind == Member::Kind::kTotal) totals[slot] = {};
      }
    }
    std::vector<Site> waiting = equations_;
    for (bool progressed = true; progressed;) {
      progressed = std::erase_if(waiting, [&](Site site) { return take_in(site, unknowns, totals); }) > 0;
      progressed |= std::erase_if(totals, [&](const auto& total) {
                      if (is_awaited(total.first, waiting)) return false;
                      unknowns.add(Form::variable(live(total.first)) - total.second,
                                   automaton_.declaration(total.first)->location);
                      return true;
                    }) > 0;
      progressed |= unknowns.add_products();
    }
    if (!waiting.empty()) refuse(waiting.front().member().location, "is not linear");
  }

  void take_rates(const Unknowns& unknowns) {
    moment_.rates.clear();
    for (const Task& task : moment_.state.tasks) {
      if (task.driven >= 0 && moment_.is_ramped(task.driven))
        moment_.rates[task.driven] = moment_.state.values.at(drive_slot(task.id));
    }
    for (const int slot : states_) moment_.rates[slot] = moment_.value_of(unknowns.solution(slot));
    for (const int slot : states_) {
      const Form rate = unknowns.solution(slot);
      for (const auto& term : rate.terms()) {
        const int other = slot_of_live(term.first);
        if (term.first >= 0 || (states_.contains(other) && unknowns.solution(other) == 0)) continue;
        throw Trouble{fmt::format("the rate of `{}` is not constant", path_of_cell(automaton_.world(), slot))};
      }
    }
    for (const int slot : algebraic_) {
      moment_.rates[slot] = moment_.rate_of(unknowns.solution(slot));
      moment_.state.values[slot] = moment_.value_of(unknowns.solution(slot));
      if (moment_.drifts(moment_.state.values[slot])) {
        refuse(automaton_.declaration(slot)->location, "depends on a rate that is left open");
      }
    }
    moment_.algebraic = algebraic_;
  }

  /// False if a comparison that is on its boundary heads for another side than it was given.
  bool keep_sides(const Unknowns& unknowns) {
    bool kept = true;
    moment_.equation_watches.clear();
    for (const auto& [form, sign] : unknowns.comparisons()) {
      const Form rate = moment_.rate_of(form);
      const int side = sign != 0 ? sign : moment_.heading(rate);
      kept = std::exchange(moment_.sides[form], side) == side && kept;
      if (rate != 0) moment_.equation_watches.push_back({form, moment_.value_of(form), rate, side});
    }
    return kept;
  }

  Moment& moment_;
  const Automaton& automaton_;
  std::vector<Site> equations_;
  std::set<int> states_;
  std::set<int> algebraic_;
};

}  // namespace

void solve(Moment& moment) {
  Solving(moment).run(true);
  moment.remodelled = false;
  moment.assigned.clear();
}

void solve_on_any_side(Moment& moment) {
  moment.sides.clear();
  Solving(moment).run(false);
}

Unknowns::Unknowns(Moment& moment, const std::set<int>& states, const std::set<int>& algebraic)
    : moment_(moment), states_(states) {
  for (const int slot : states) variables_.insert(rate_variable(slot));
  for (const int slot : algebraic) variables_.insert(live(slot));
}

bool Unknowns::is_known(const Form& form) const {
  return std::ranges::none_of(form.terms(), [this](const auto& term) { return variables_.contains(term.first); });
}

void Unknowns::expect_known(const Form& form) const {
  if (!is_known(form)) throw NotYet{};
}

Form Unknowns::derivative(const Form& form, Location location) const {
  Form rate;
  for (const auto& [variable, factor] : form.terms()) {
    if (variable >= 0) continue;
    if (!states_.contains(slot_of_live(variable))) refuse(location, "is not the rate of a state");
    rate.add(Form::variable(rate_variable(slot_of_live(variable))), factor);
  }
  return resolve(rate);
}

std::optional<Form> Unknowns::scale(const Form& a, const Form& b, Location location) {
  const Form& unknown = is_known(a) ? b : a;
  const Form& factor = is_known(a) ? a : b;
  if (is_known(unknown) || moves(factor)) return std::nullopt;
  for (const Product& product : products_) {
    if (product.unknown == unknown && product.factor == factor) return resolve(product.result);
  }
  variables_.insert(product_variable(products_.size()));
  products_.push_back({unknown, factor, Form::variable(product_variable(products_.size())), location});
  return products_.back().result;
}

// The side that it had before this step is not known, so each is tried.
int Unknowns::side(const Form& difference, int sign) {
  comparisons_[difference] = sign;
  if (sign != 0) return moment_.sides[difference] = sign;
  moment_.has_ties = true;
  if (!moment_.sides.contains(difference))
    moment_.sides[difference] = moment_.is_starting() ? 0 : moment_.path->pick(3) - 1;
  return moment_.sides.at(difference);
}

void Unknowns::add(const Form& zero, Location location) {
  const Form row = resolve(zero);
  const auto pivot =
      std::ranges::find_if(row.terms(), [this](const auto& term) { return variables_.contains(term.first); });
  if (pivot == row.terms().end()) refuse(location, "constrains the states");
  define(definitions_, pivot->first, row.solved_for(pivot->first));
}

bool Unknowns::add_products() {
  bool any = false;
  for (Product& product : products_) {
    const Form unknown = resolve(product.unknown);
    const Form result = resolve(product.result);
    if (product.taken || (!is_known(unknown) && !is_known(result))) continue;
    product.taken = any = true;
    Valuation valuation(moment_, Valuation::Purpose::kEquation);
    const Location location = product.location;
    add(is_known(unknown) ? result - valuation.product({unknown}, {product.factor}, location).form
                          : unknown - valuation.quotient({result}, {product.factor}, location).form,
        location);
  }
  return any;
}

Form Unknowns::solution(int slot) const {
  Form form = resolve(Form::variable(states_.contains(slot) ? rate_variable(slot) : live(slot)));
  if (!is_known(form)) refuse(moment_.automaton->declaration(slot)->location, "is not decided by linear equations");
  return form;
}

}  // namespace isqs::proof

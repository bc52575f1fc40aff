#include "procedure/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cognition/phrases.hpp"
#include "cognition/trimmed.hpp"
#include "formats/bundle.hpp"
#include "procedure/wording.hpp"

namespace isqs::procedure {
namespace {

using Kind = Statement::Kind;

/// Past this, actions and loops stay shut.
constexpr std::size_t kMostSteps = 300;
constexpr std::size_t kMostTurns = 12;

/// How many statements pass the test, at any depth.
template <class Test>
int count_in(const Block& block, const Test& test) {
  int count = 0;
  for (const Statement& statement : block) {
    count += test(statement) ? 1 : 0;
    for (const Block& inner : statement.blocks) count += count_in(inner, test);
  }
  return count;
}

/// A call whose value the next statement uses, and whose text is within that statement's.
bool is_hoisted(const Statement& statement) { return statement.kind == Kind::kCall && statement.local >= 0; }

bool needs_action(const Statement& statement) {
  return statement.kind == Kind::kReturn || statement.kind == Kind::kUses;
}

bool is_work(const Statement& statement) {
  return statement.kind <= Kind::kRetract || statement.kind == Kind::kRamp || statement.kind == Kind::kHold ||
         statement.kind == Kind::kStart;
}

/// One that does a single thing and waits for it is a step, and so is what a bundled domain offers.
bool is_made_of_steps(const Action& action) {
  if (action.returns || action.location.file->name.starts_with(kBundledDomainFolder)) return false;
  const auto is_call = [](const Statement& statement) { return statement.kind == Kind::kCall; };
  return count_in(action.body, is_call) > 0 || count_in(action.body, is_work) > 1;
}

void gather_awaited(const Members& members, std::set<std::string>& names) {
  for (const auto& member : members) {
    if (member->kind == Member::Kind::kOn && (member->text == "action" || member->text == "done"))
      names.insert(member->name.word);
    gather_awaited(member->members, names);
    gather_awaited(member->otherwise, names);
  }
}

/// The action that the statements come to, if they are one call.
const Statement* sole_call(const Block& statements) {
  if (statements.size() != 1) return nullptr;
  const Statement& only = statements.front();
  return only.kind == Kind::kAs ? sole_call(only.blocks[0]) : only.kind == Kind::kCall ? &only : nullptr;
}

class Outliner {
 public:
  Outliner(const Simulation& start, Depth depth) : start_(start), names_(start), depth_(depth) {
    for (const Definition& definition : start.program()->definitions) gather_awaited(definition.members, awaited_);
  }

  Outline outline(const Block& statements, const std::string& actor) && {
    const Definition& scenario = *start_.program()->scenario;
    outline_.title = scenario.label.empty() ? capitalised(spaced(scenario.name)) : scenario.label;
    outline_.summary = single_spaced(scenario.doc);
    root_ = sole_call(statements);
    Place place{.bindings = Bindings({&statements}), .actor = actor};
    outline_.top = sequence(statements, place);
    if (count_in(statements, needs_action) > 0) outline_.top = {enclose(std::move(outline_.top), place, true)};
    for (int position = 0, count = 0; const StepId id : outline_.top) number(id, "", count, position++);
    return std::move(outline_);
  }

 private:
  /// Where a statement stands.
  struct Place {
    Bindings bindings;
    std::string actor;
    const Action* action = nullptr;
    bool outermost = false;  ///< In the action that is the procedure.
  };

  Wording wording(const Place& place) const { return {names_, place.bindings}; }

  StepId add(Step step, const Place& place) {
    step.actor = place.actor;
    if (!place.actor.empty() && place.actor != "none") step.actor_words = names_.person(place.actor);
    outline_.steps.push_back(std::move(step));
    return static_cast<StepId>(outline_.steps.size()) - 1;
  }

  StepId enclose(Sequence steps, const Place& place, bool routine = false) {
    return add({.kind = Step::Kind::kSequence, .branches = {{.steps = std::move(steps)}}, .routine = routine}, place);
  }

  /// Steps that can stand among others. A block that declares names keeps its braces.
  Sequence sequence(const Block& block, Place& place) {
    Sequence steps = bare_sequence(block, place);
    if (std::ranges::count(block, Kind::kLet, &Statement::kind) == 0) return steps;
    return {enclose(std::move(steps), place)};
  }

  Sequence bare_sequence(const Block& block, Place& place) {
    Sequence steps;
    std::vector<std::string> first;
    for (const Statement& statement : block) {
      if (is_hoisted(statement)) {
        first.push_back(wording(place).instruction(statement));
        continue;
      }
      const Sequence own = steps_of(statement, place);
      if (!first.empty() && own.size() == 1)
        begin_with(listed(std::exchange(first, {})), statement, outline_.steps[own[0]]);
      steps.insert(steps.end(), own.begin(), own.end());
    }
    return steps;
  }

  /// Tells of the actions whose values a step uses.
  static void begin_with(const std::string& deeds, const Statement& statement, Step& step) {
    if (step.kind == Step::Kind::kAside) step.kind = Step::Kind::kDeed;
    if (statement.kind == Kind::kIf && !step.guard.empty()) {
      step.guard_words = fmt::format("{}. {}", deeds, capitalised(step.guard_words));
    } else {
      step.words = step.words.empty() ? deeds : fmt::format("{}. {}", deeds, capitalised(step.words));
    }
  }

  Sequence steps_of(const Statement& statement, Place& place) {
    switch (statement.kind) {
      case Kind::kAs:
      case Kind::kBlock:
        return stretch(statement, place);
      case Kind::kCall:
        return may_open(statement, place) ? opened(statement, place) : Sequence{simple(statement, place)};
      case Kind::kIf:
        return {conditional(statement, place)};
      case Kind::kFor:
        return counted_loop(statement, place);
      case Kind::kWhile:
        return {loop("while " + place.bindings.code(statement.operands[0]->location),
                     fmt::format("as long as {}, repeat", wording(place).clause(*statement.operands[0])), statement,
                     place)};
      case Kind::kTogether:
      case Kind::kRace:
        return {parallel(statement, place)};
      case Kind::kTry:
        return {attempt(statement, place)};
      case Kind::kChoose:
        return {choice(statement, place)};
      case Kind::kAssert:
        return {assertion(statement, place)};
      case Kind::kAgent:
        if (place.outermost)
          outline_.conditions.push_back(fmt::format("Only a {} may do this.", spaced(statement.definition->name)));
        return {};
      default:
        return {simple(statement, place)};
    }
  }

  Sequence stretch(const Statement& statement, Place& place) {
    const std::string outer = place.actor;
    if (statement.kind == Kind::kAs) place.actor = place.bindings.code(statement.operands[0]->location);
    Sequence steps = sequence(statement.blocks[0], place);
    place.actor = outer;
    if (steps.size() > 1 && sole_call(statement.blocks[0]) == nullptr) outline_.stretches.push_back(steps);
    return steps;
  }

  StepId simple(const Statement& statement, const Place& place) {
    Step step{.code = place.bindings.code(statement.location), .words = wording(place).instruction(statement)};
    if (statement.kind == Kind::kWait || statement.kind == Kind::kWaitUntil) step.kind = Step::Kind::kWait;
    if (statement.action != nullptr) step.note = note_from(statement.action->doc);
    if (statement.kind == Kind::kLet) {
      const Expression& value = *statement.operands[0];
      const std::string_view name = trimmed(std::string_view(step.code).substr(3, step.code.find_first_of(":=") - 3));
      step.words = fmt::format(
          "note {}, as “{}”",
          value.type.kind == Type::Kind::kBool ? "whether " + wording(place).clause(value) : wording(place).noun(value),
          spaced(name));
    } else if (statement.kind == Kind::kReturn) {
      const bool has_value = !statement.operands.empty() && statement.operands[0];
      step.code =
          has_value ? fmt::format("{{ let result = {}; return }}", place.bindings.code(statement.operands[0]->location))
                    : "return";
      if (place.action != nullptr && &statement == &place.action->body.back())
        step.words = has_value ? "note " + wording(place).noun(*statement.operands[0]) : "";
    }
    if (step.words.empty()) step.kind = Step::Kind::kAside;
    return add(std::move(step), place);
  }

  StepId assertion(const Statement& statement, const Place& place) {
    const ExpressionPtr& condition = statement.operands[0];
    Step step{.code = fmt::format("assert {} else {}", place.bindings.code(condition->location), quote(statement.text)),
              .words = wording(place).instruction(statement)};
    if (place.action == nullptr) return add(std::move(step), place);
    const bool is_result =
        condition == place.action->purpose || std::ranges::count(place.action->results, condition) > 0;
    if (!is_result && std::ranges::count(place.action->requirements, condition) == 0)
      return add(std::move(step), place);
    step.kind = Step::Kind::kAside;
    if (place.outermost) {
      (is_result ? outline_.results : outline_.conditions)
          .push_back(is_result ? wording(place).clause(*condition) : sentence(step.words));
      step.words.clear();
    }
    return add(std::move(step), place);
  }

  StepId conditional(const Statement& statement, Place& place) {
    const ExpressionPtr& condition = statement.operands[0];
    const bool holds = !statement.blocks[0].empty();
    const std::string text = place.bindings.code(condition->location);
    const std::string code = holds ? text : "not (" + text + ")";
    const std::string words = "if " + wording(place).clause(*condition, holds);
    if (place.action != nullptr && condition == place.action->purpose) {
      std::string advice = words + ", there is nothing to do";
      if (place.outermost) outline_.conditions.push_back(sentence(std::exchange(advice, "")));
      return add({.kind = Step::Kind::kAside, .code = "return", .words = advice, .guard = code}, place);
    }
    Sequence then = bare_sequence(statement.blocks[holds ? 0 : 1], place);
    Sequence otherwise = holds ? bare_sequence(statement.blocks[1], place) : Sequence{};
    if (then.size() == 1 && otherwise.empty()) {
      Step& only = outline_.steps[then[0]];
      if (only.guard.empty() && only.actor == place.actor && (!only.words.empty() || only.kind == Step::Kind::kAside)) {
        only.guard = code;
        only.guard_words = words;
        return then[0];
      }
    }
    Step step{.kind = Step::Kind::kSequence,
              .code = "if " + code,
              .words = words,
              .branches = {{"if " + code, "", std::move(then)}}};
    if (!otherwise.empty()) step.branches.push_back({"else", "otherwise", std::move(otherwise)});
    return add(std::move(step), place);
  }

  StepId loop(const std::string& head, std::string words, const Statement& statement, Place& place) {
    return add({.kind = Step::Kind::kLoop,
                .code = head,
                .words = std::move(words),
                .branches = {{head, "", bare_sequence(statement.blocks[0], place)}}},
               place);
  }

  /// What a `for` runs over. Empty unless that is known, and short.
  std::vector<std::string> turns_of(const Iteration& iteration, const Place& place) const {
    std::vector<std::string> turns;
    if (iteration.vicinity) return turns;
    if (iteration.instances_of != nullptr) {
      for (const PartInfo& part : names_.parts()) {
        if (part.present && std::ranges::count(part.definition->ancestors, iteration.instances_of) > 0)
          turns.push_back(part.path);
      }
    } else if (place.bindings.is_fixed(*iteration.from) && place.bindings.is_fixed(*iteration.to)) {
      const std::string ends = fmt::format("[{}, {}]", place.bindings.code(iteration.from->location),
                                           place.bindings.code(iteration.to->location));
      const auto checked = check_expression(start_.program(), {"range", ends}, start_.added_parts());
      const Result<Reading> range = checked ? start_.read(**checked, start_.time()) : checked.error();
      if (!range || range->numbers.size() != 2) return {};
      for (auto i = static_cast<long long>(range->numbers[0]); i <= range->numbers[1] && turns.size() <= kMostTurns;
           ++i)
        turns.push_back(fmt::format(fmt::runtime(i < 0 ? "({})" : "{}"), i));
    }
    return turns.size() <= kMostTurns ? turns : std::vector<std::string>{};
  }

  Sequence counted_loop(const Statement& statement, Place& place) {
    const Iteration& iteration = statement.iteration;
    const std::vector<std::string> turns = has_room() ? turns_of(iteration, place) : std::vector<std::string>{};
    if (turns.empty()) {
      const std::string_view text = trimmed(source_text(statement.location).substr(3));
      const std::string_view name = text.substr(0, text.find_first_of(" \t"));
      if (iteration.instances_of != nullptr) {
        std::string code = iteration.instances_of->name;
        std::string words = spaced(code);
        if (const Vicinity* near = iteration.vicinity.get()) {
          code += fmt::format(" within {} of {}", place.bindings.code(near->radius->location),
                              place.bindings.code(near->centre->location));
          words +=
              fmt::format(" within {} of {}", wording(place).noun(*near->radius), wording(place).noun(*near->centre));
        }
        return {
            loop(fmt::format("for {} in {}", name, code), fmt::format("for each {} in turn", words), statement, place)};
      }
      return {loop(fmt::format("for {} in {}..{}", name, place.bindings.code(iteration.from->location),
                               place.bindings.code(iteration.to->location)),
                   fmt::format("repeat, counting “{}” from {} to {}", name, wording(place).noun(*iteration.from),
                               wording(place).noun(*iteration.to)),
                   statement, place)};
    }
    Sequence steps;
    for (const std::string& turn : turns) {
      place.bindings.bind(iteration.local, turn);
      const Sequence own = sequence(statement.blocks[0], place);
      steps.insert(steps.end(), own.begin(), own.end());
    }
    place.bindings.unbind(iteration.local);
    if (steps.size() > 1) outline_.stretches.push_back(steps);
    return steps;
  }

  StepId parallel(const Statement& statement, Place& place) {
    const bool is_race = statement.kind == Kind::kRace;
    if (is_race && place.action != nullptr && place.action->termination && &statement == &place.action->body.back())
      return cut_short(statement, place);
    Step step{
        .kind = Step::Kind::kParallel,
        .code = is_race ? "race" : "together",
        .words = is_race ? "do these side by side, and break off when the first is done" : "do these side by side"};
    step.wrapper = step.code;
    for (const Block& branch : statement.blocks) step.branches.push_back({.steps = bare_sequence(branch, place)});
    if (std::ranges::any_of(step.branches, [](const Step::Branch& branch) { return branch.steps.size() > 1; })) {
      for (Step::Branch& branch : step.branches)
        branch.words = &branch == step.branches.data() ? "in this order" : "meanwhile";
    }
    return add(std::move(step), place);
  }

  /// The work of an action that has an `until`.
  StepId cut_short(const Statement& race, Place& place) {
    const Expression& condition = *place.action->termination;
    const StepId watch = add({.kind = Step::Kind::kAside,
                              .code = "wait until " + place.bindings.code(condition.location),
                              .words = "break off these steps as soon as " + wording(place).clause(condition)},
                             place);
    return add({.kind = Step::Kind::kSequence,
                .wrapper = "race",
                .branches = {{.steps = {watch}}, {.steps = bare_sequence(race.blocks[1], place)}}},
               place);
  }

  StepId attempt(const Statement& statement, Place& place) {
    Step step{.kind = Step::Kind::kSequence, .code = "try", .words = "try the following"};
    step.branches.push_back({"try", "", bare_sequence(statement.blocks[0], place)});
    if (statement.catches) {
      step.branches.push_back(
          {"else", statement.blocks[1].empty() ? "if that fails, go on with the next step" : "if that fails",
           bare_sequence(statement.blocks[1], place)});
    }
    if (statement.blocks.size() > 2 && (!statement.catches || !statement.blocks[2].empty()))
      step.branches.push_back({"finally", "whatever happens", bare_sequence(statement.blocks[2], place)});
    return add(std::move(step), place);
  }

  StepId choice(const Statement& statement, Place& place) {
    Step step{.kind = Step::Kind::kSequence, .code = "choose", .words = "do one of these", .wrapper = "choose"};
    for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
      step.branches.push_back({place.bindings.code(statement.operands[i]->location) + ":", i == 0 ? "either" : "or",
                               bare_sequence(statement.blocks[i], place)});
    }
    return add(std::move(step), place);
  }

  bool has_room() const { return depth_ == Depth::kNested && outline_.steps.size() < kMostSteps; }

  bool may_open(const Statement& call, const Place& place) const {
    if (&call == root_) return depth_ != Depth::kNone;
    const Action& action = *call.action;
    // An action that is written out has no events, so an `on` block would not hear of it.
    if (!has_room() || !is_made_of_steps(action) || awaited_.contains(action.name) || open_.contains(&action))
      return false;
    return count_in(action.body, needs_action) == 0 ||
           std::ranges::all_of(call.operands, [&](const ExpressionPtr& one) { return place.bindings.is_fixed(*one); });
  }

  Sequence opened(const Statement& call, const Place& caller) {
    const Action& action = *call.action;
    Place place{Bindings({&action.body, &action.ensures}), caller.actor, &action, &call == root_};
    Sequence steps;
    for (int i = 0; const Parameter& parameter : action.parameters) {
      const Expression& argument = *call.operands[i];
      const std::string code = caller.bindings.operand(argument);
      if (caller.bindings.is_fixed(argument)) {
        place.bindings.bind(i, code);
      } else if (code != parameter.name) {
        steps.push_back(
            add({.kind = Step::Kind::kAside,
                 .code = fmt::format("let {} = {}", parameter.name, code),
                 .words = fmt::format("here “{}” is {}", spaced(parameter.name), wording(caller).noun(argument))},
                place));
      }
      ++i;
    }
    const bool declares = !steps.empty();
    open_.insert(&action);
    const Sequence body = sequence(action.body, place);
    open_.erase(&action);
    steps.insert(steps.end(), body.begin(), body.end());
    if (count_in(action.body, needs_action) > 0) steps = {enclose(std::move(steps), place, true)};
    for (const StepId id : bare_sequence(action.ensures, place)) steps.push_back(id);

    std::string words = wording(caller).instruction(call);
    if (!place.outermost) {
      return {add({.kind = Step::Kind::kSequence,
                   .code = caller.bindings.code(call.location),
                   .words = std::move(words),
                   .branches = {{.steps = std::move(steps)}}},
                  caller)};
    }
    outline_.title = capitalised(std::move(words));
    outline_.summary = note_from(action.doc);
    return declares ? Sequence{enclose(std::move(steps), place)} : steps;
  }

  void number(StepId id, const std::string& prefix, int& count, int position) {
    Step& step = outline_.steps[id];
    step.position = position;
    const bool counts = step.kind != Step::Kind::kAside && !step.words.empty();
    if (counts) {
      step.number = prefix + std::to_string(++count);
      outline_.numbered.push_back(id);
    }
    int own = 0;
    for (const Step::Branch& branch : step.branches) {
      for (const StepId inner : branch.steps)
        number(inner, counts ? step.number + "." : prefix, counts ? own : count, position);
    }
  }

  const Simulation& start_;
  Names names_;
  Depth depth_;
  std::set<std::string> awaited_;  ///< The actions that `on` blocks listen for.
  std::set<const Action*> open_;
  const Statement* root_ = nullptr;
  Outline outline_;
};

}  // namespace

Outline outline_of(const Block& statements, const Simulation& start, const std::string& actor, Depth depth) {
  return Outliner(start, depth).outline(statements, actor);
}

std::string statement_of(const Step& step) {
  std::string text = step.branches.empty() || step.code.ends_with(')') ? step.code : step.code + " { … }";
  // Its author gave it no reason.
  if (text.starts_with("assert ")) text = text.substr(0, text.find(" else \"the assertion `"));
  if (!step.guard.empty()) text = fmt::format("if {} {{ {} }}", step.guard, text);
  return single_spaced(step.actor.empty() ? text : fmt::format("as {} {{ {} }}", step.actor, text));
}

std::string instruction_of(const Step& step) {
  return step.guard_words.empty() || step.words.empty() ? step.words : step.guard_words + ", " + step.words;
}

}  // namespace isqs::procedure

// The tutor. It sees to what is under way, then to what is dangerous, then to what is unknown, and then to the goal.

#include "cognition/hint.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "actions/sight.hpp"
#include "cognition/instruction.hpp"
#include "cognition/past_hazards.hpp"
#include "cognition/phrases.hpp"
#include "cognition/possibilities.hpp"
#include "cognition/pursuit.hpp"
#include "cognition/remedy.hpp"

namespace isqs {
namespace {

constexpr Effort kBudget = 1'200'000;
constexpr Effort kTrialAllowance = kBudget / 4;
constexpr double kReactionTime = 3;
constexpr double kLongestAction = 900;

struct Advice {
  PlanStep step;
  std::string reason;
};

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

/// Left to itself, one who may do everything would meet a goal in ways that no trainee is taught.
const Role* pupil_for(const Role* asker, const Program& program) {
  if (asker != nullptr) return asker;
  const auto pupil = std::ranges::find_if(program.roles, [](const auto& role) {
    return may_ask(role.get(), "hint") && does_anything(role.get()) && role->bodies.empty() == role->body.empty();
  });
  return pupil != program.roles.end() ? pupil->get() : nullptr;
}

/// The first that is not met, and does not wait for another in sight.
std::optional<GoalInfo> next_goal(const Simulation& simulation, const Role* role) {
  std::vector<GoalInfo> open = goals_seen_by(role, simulation);
  std::erase_if(open, [](const GoalInfo& goal) { return goal.met; });
  for (const auto& member : simulation.program()->scenario->members) {
    const auto goal = std::ranges::find(open, member->name.word, &GoalInfo::name);
    if (member->kind != Member::Kind::kGoal || goal == open.end()) continue;
    if (std::ranges::count(open, member->text, &GoalInfo::name) == 0) return *goal;
  }
  return open.empty() ? std::nullopt : std::optional(open.front());
}

class Tutor {
 public:
  Tutor(const Simulation& now, const Objective& objective, const Inquiry& inquiry)
      : now_(now), objective_(objective), inquiry_(inquiry), moves_(now, inquiry.role, Moves::Crew::kWithPartners) {}

  std::optional<Advice> advise() {
    if (std::optional<Advice> advice = see_through()) return advice;
    const Outlook outlook = outlook_of(now_, inquiry_);
    if (const std::optional<Remedy> remedy = remedy_for(outlook, now_, objective_, moves_, inquiry_)) {
      const std::string trouble = trouble_phrase(remedy->trouble);
      return Advice{remedy->step, fmt::format("That {} {}.", remedy->averts ? "averts" : "ends", trouble)};
    }
    if (objective_.is_met(now_)) return std::nullopt;
    for (const Event& harm : outlook.harms) scruples_.unavoidable.emplace(harm.name, harm.subject);
    if (std::optional<Advice> advice = troubleshoot()) return advice;
    return head_for_goal(now_);
  }

 private:
  /// Waits for an action that is under way, if it ends and does no harm.
  std::optional<Advice> see_through() const {
    const std::vector<ActionInfo> running = now_.running_actions();
    const auto action = std::ranges::find_if(running, [&](const ActionInfo& one) {
      return !one.name.empty() && !one.runner.empty() && one.runner != "setup" &&
             sees_action(inquiry_.role, one.name, one.runner);
    });
    if (action == running.end()) return std::nullopt;
    Rehearsal rehearsal(now_, objective_, inquiry_, kTrialAllowance);
    if (!rehearsal.finish(action->id, kLongestAction)) return std::nullopt;
    const double seconds = std::max(1.0, std::ceil(rehearsal.trial().time() - now_.time()));
    return Advice{{.statement = fmt::format("wait {} s", seconds), .wait = true},
                  fmt::format("`{}` is still under way.", action->name)};
  }

  /// While the asker cannot know which fault was drawn, the advice is the same whichever it was.
  std::optional<Advice> troubleshoot() {
    const std::vector<Simulation> possibilities = possibilities_of(now_, inquiry_);
    if (possibilities.empty()) return std::nullopt;
    const std::string doubt = fmt::format("What you have seen so far fits {} faults", possibilities.size());
    if (const std::optional<PlanStep> test = telling_step(possibilities, objective_, moves_, inquiry_))
      return Advice{*test, doubt + ", and what this shows will rule some out."};
    std::optional<Advice> guess = head_for_goal(possibilities.front());
    if (!guess || !Rehearsal(now_, objective_, inquiry_, kTrialAllowance).perform(guess->step)) return std::nullopt;
    guess->reason = doubt + ", and no one test tells them apart now. This goes by the first.";
    return guess;
  }

  /// A way that costs points, or that completes the exercise without passing it, is the last resort.
  std::optional<Advice> head_for_goal(const Simulation& from) {
    const auto search = [&](bool shuns_penalties, bool may_fail, Effort budget) {
      scruples_.shuns_penalties = shuns_penalties;
      scruples_.may_fail_at_goal = may_fail;
      return pursue(from, objective_, moves_, inquiry_, scruples_, budget);
    };
    Route route = search(true, true, kBudget);
    if (!route.arrived && route.shunned_penalty) {
      Route costly = search(false, true, kBudget / 2);
      if (costly.arrived || route.steps.empty()) route = std::move(costly);
    }
    if (route.fails) {
      if (Route better = search(true, false, kBudget / 4); better.arrived) route = std::move(better);
    }
    if (route.steps.empty()) return std::nullopt;
    return Advice{route.steps.front(), reason_for(route, from)};
  }

  /// What would come of leaving the first step out.
  std::string reason_for(const Route& route, const Simulation& from) const {
    if (!route.arrived) return "That is safe and brings the goal nearer, though no whole way to it was found.";
    if (route.fails) return "That leads to the goal, though no way was found to pass the exercise any more.";
    if (route.steps.size() == 1) return "That meets the goal.";
    Rehearsal rehearsal(from, objective_, inquiry_, kTrialAllowance, scruples_);
    for (auto step = route.steps.begin() + 1; step != route.steps.end(); ++step) {
      if (rehearsal.perform(*step)) continue;
      const std::optional<Event> mishap = rehearsal.mishap() ? rehearsal.mishap() : rehearsal.failure();
      if (!mishap) break;
      const std::string deed = instruction_for(*step, from);
      if (mishap->kind == EventKind::kFailed)
        return fmt::format("Until then you cannot {}: {}.", deed, mishap->open_detail);
      return fmt::format("To {} without that would bring {}.", deed, trouble_phrase(*mishap));
    }
    return fmt::format("It is the first of {} steps to the goal.", route.steps.size());
  }

  std::string trouble_phrase(const Event& trouble) const {
    if (trouble.kind == EventKind::kFinish) return "the end of the exercise";
    if (trouble.kind == EventKind::kScore) return "a loss of points" + doc_phrase(trouble.name);
    for (const Definition& type : now_.program()->definitions) {
      if (type.hazard && type.name == trouble.name && sees_process(inquiry_.role, type))
        return fmt::format("the hazard {}{}", type.name, doc_phrase(type.doc));
    }
    return "a hazard";
  }

  const Simulation& now_;
  const Objective& objective_;
  const Inquiry& inquiry_;
  Moves moves_;
  Scruples scruples_{.reaction_time = kReactionTime};
};

std::string why_it_is_over(const Simulation& simulation) {
  const std::optional<Verdict>& verdict = simulation.verdict();
  if (!verdict) return simulation.stopped() ? "The world has stopped." : "";
  return fmt::format("The exercise is {}{}{}.", verdict->passed ? "passed" : "failed",
                     verdict->reason.empty() ? "" : ": ", verdict->reason);
}

void fill_in(HintAnswer& answer, const Advice& advice, const Simulation& now, const Role* asker, const Role* pupil) {
  const PlanStep& step = advice.step;
  const std::string body = step.body.empty() && !step.wait ? std::string(body_of(pupil)) : step.body;
  const bool is_for_another = !body.empty() && body != body_of(asker);
  const std::string deed = instruction_for(step, now);
  answer.advice = is_for_another ? fmt::format("Tell {}: {}. {}", spoken_name(body, now), deed, advice.reason)
                                 : fmt::format("{}. {}", capitalised(deed), advice.reason);
  answer.statement = step.statement;
  if (is_for_another && asker == nullptr) answer.statement = fmt::format("as {} {{ {} }}", body, step.statement);
  if (is_for_another && asker != nullptr) answer.body = body;
}

}  // namespace

Result<HintAnswer> hint(const Simulation& simulation, const Inquiry& inquiry) {
  // The asker takes over from the demonstration.
  Simulation now = simulation;
  now.end_demonstration();
  Inquiry for_pupil = inquiry;
  for_pupil.role = pupil_for(inquiry.role, *now.program());
  HintAnswer answer{.time = now.time(),
                    .goal = next_goal(now, for_pupil.role),
                    .advice = why_it_is_over(now),
                    .hazards = past_hazards(simulation, inquiry)};
  if (!answer.advice.empty()) return answer;

  const Result<Objective> objective = Objective::of(now, answer.goal ? answer.goal->name : "true", for_pupil.role);
  if (!objective) return objective.error();
  if (const std::optional<Advice> advice = Tutor(now, *objective, for_pupil).advise()) {
    fill_in(answer, *advice, now, inquiry.role, for_pupil.role);
  } else if (!answer.goal) {
    answer.advice = "There is no goal left to work towards.";
  } else {
    answer.advice =
        inquiry.should_stop() ? "The search was stopped before it found a step." : "No safe step was found from here.";
  }
  return answer;
}

std::string in_english(const HintAnswer& answer) {
  std::string text;
  for (const ExplainedHazard& hazard : answer.hazards)
    text += in_english(WhyAnswer{.time = answer.time, .effect = hazard.cause});
  if (answer.goal) {
    std::string doc = answer.goal->doc;
    std::ranges::replace(doc, '\n', ' ');
    text += fmt::format("The next goal is {}.{}{}\n", answer.goal->name, doc.empty() ? "" : " ", doc);
  }
  text += answer.advice + '\n';
  if (answer.statement.empty()) return text;
  return text + fmt::format("  {}{}\n", answer.statement, answer.body.empty() ? "" : "  // for " + answer.body);
}

}  // namespace isqs

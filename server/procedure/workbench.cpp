#include "procedure/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "cognition/trimmed.hpp"
#include "language/role.hpp"
#include "procedure/mistakes.hpp"
#include "procedure/names.hpp"

namespace isqs::procedure {
namespace {

constexpr Effort kFirstAllowance = 30'000'000;
constexpr Effort kLeastAllowance = 300'000;
/// A procedure may take this many times its usual work, or its usual time, before it is given up.
constexpr int kPatience = 20;
constexpr double kUsualDelay = 600;
constexpr double kForever = 1e9;

bool is_name(std::string_view text) {
  return std::ranges::all_of(
      text, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter > 127; });
}

Error no_script(const Program& program) {
  std::vector<std::string> actions;
  actions.reserve(program.vocabulary.size());
  for (const Action* action : program.vocabulary) actions.push_back(action->name);
  return {Reason::kInvalidArgument,
          "the scenario has no script, so name an action" + (actions.empty() ? "" : ": " + listed(actions, "or"))};
}

bool agree(const Course& a, const Course& b) {
  return a.end == b.end && a.fingerprint == b.fingerprint && std::abs(a.ended - b.ended) <= 1e-4 * a.ended;
}

}  // namespace

Result<std::shared_ptr<const Script>> Workbench::statements() const {
  std::string text(trimmed(request_.procedure));
  if (!text.empty() && text != kScriptName)
    return start_.check({"procedure", is_name(text) ? text + "()" : text}, inquiry_.role);
  if (request_.script) return request_.script;
  const Block& demonstration = start_.program()->scenario->script;
  if (demonstration.empty()) return no_script(*start_.program());
  return std::make_shared<const Script>(Script{.program = start_.program(), .statements = demonstration});
}

Result<std::shared_ptr<const Script>> Workbench::check(std::string text) const {
  return start_.check({"procedure", std::move(text)});
}

Result<void> Workbench::set_up() {
  if (start_.stopped()) return Error{Reason::kWorldStopped, start_.stopped()->message};
  if (start_.verdict()) return Error{Reason::kInvalidArgument, "the exercise has finished, so no procedure can begin"};
  const auto script = statements();
  if (!script) return script.error();

  Trial real(start_, inquiry_, kFirstAllowance);
  real.perform(*script, request_.until.value_or(start_.time() + kForever));
  if (inquiry_.should_stop()) return Error{Reason::kCancelled, "it was stopped before the procedure had run once"};
  if (const std::optional<Error>& stop = real.simulation().stopped())
    return Error{Reason::kWorldStopped, stop->message};
  const Course& course = real.course();
  if (course.end == Course::End::kUndecided || (course.end == Course::End::kStuck && !request_.until)) {
    return Error{
        Reason::kInvalidArgument,
        fmt::format("the procedure has not ended after {}: {}. Give its waits a `within`, or its runs an end time.",
                    span_phrase(course.ended - start_.time()), course.reason)};
  }
  duration_ = course.ended - start_.time();
  allowance_ = kLeastAllowance + kPatience * real.effort();
  choose_outline((*script)->statements, course);
  if (const auto whole = check(script_of(outline_, {})); !whole) return whole.error();
  choose_delay(std::move(real));
  cut_into_pieces();
  return {};
}

void Workbench::choose_outline(const Block& statements, const Course& expected) {
  const bool has_body = request_.script || (!request_.procedure.empty() && request_.procedure != kScriptName);
  const std::string actor(has_body ? body_of(inquiry_.role) : "");
  // An action that is written out may mean something else in a script, where other names are in sight.
  outline_ = outline_of(statements, start_, actor, Depth::kNested);
  if (const auto nested = check(script_of(outline_, {}))) {
    Trial trial(start_, inquiry_, allowance_);
    trial.perform(*nested, request_.until.value_or(start_.time() + kForever));
    if (agree(trial.course(), expected)) return;
  }
  outline_ = outline_of(statements, start_, actor, Depth::kOwn);
  if (!check(script_of(outline_, {}))) outline_ = outline_of(statements, start_, actor, Depth::kNone);
}

void Workbench::choose_delay(Trial ended) {
  delay_ = request_.delay.value_or(60 * std::ceil(std::max(kUsualDelay, duration_) / 60));
  // A plant that never comes to rest is watched for as long as can be afforded.
  TrialRun idle(ended.simulation(), inquiry_, request_.delay ? kFirstAllowance : kLeastAllowance + 2 * ended.effort());
  const double from = idle.time();
  if (!idle.run_to(from + 2 * delay_) && idle.is_cut_short() && !request_.delay) {
    const std::vector<double> times = round_times_below((idle.time() - from) / 2);
    delay_ = times.empty() ? duration_ : times.back();
  }
  allowance_ += 3 * idle.effort();
}

void Workbench::cut_into_pieces() {
  const int count = static_cast<int>(outline_.top.size());
  auto rest = check(script_of(outline_, {}, {.marked = true}));
  for (int position = 0; position + 1 < count; ++position) {
    const auto piece = check(script_of(outline_, {}, {.from = position, .to = position + 1, .marked = true}));
    auto after = check(script_of(outline_, {}, {.from = position + 1, .marked = true}));
    if (!piece || !after) break;
    pieces_.push_back(*piece);
    rest = std::move(after);
  }
  pieces_.push_back(*rest);
}

double Workbench::deadline(const Mistake& mistake, const Course& unchanged) const {
  if (request_.until) return *request_.until;
  const auto late =
      mistake.kind == Mistake::Kind::kLate ? unchanged.passages.find(mistake.steps[0]) : unchanged.passages.end();
  return start_.time() + kPatience * duration_ +
         delay_ * (2 + (late != unchanged.passages.end() ? late->second.times : 0));
}

void Workbench::conclude(Trial& trial) {
  trial.watch(request_.until.value_or(trial.course().ended + delay_));
  if (inquiry_.should_stop()) return;
  ++runs_;
  if (!trial.course().watched) ++undecided_runs_;
}

std::optional<Control> Workbench::control(const std::optional<Defect>& defect, bool with_forks) {
  Trial trial(start_, inquiry_, allowance_);
  Control control{.defect = defect};
  if (defect) {
    const auto setting = check(defect->statement());
    if (!setting || !trial.perform(*setting, start_.time())) return std::nullopt;
  }
  for (const std::shared_ptr<const Script>& piece : pieces_) {
    if (with_forks) control.forks.push_back(trial);
    if (!trial.perform(piece, deadline({}, {}))) break;
  }
  conclude(trial);
  control.course = trial.course();
  if (with_forks && !request_.until) trial.watch(trial.course().ended + 2 * delay_);
  control.later_harms = trial.course().harms;
  return control;
}

std::optional<Variant> Workbench::prepare(const Mistake& mistake) const {
  const StepId first = mistake.previous != kNoStep ? mistake.previous : mistake.steps.front();
  const int from = std::min(outline_.steps[first].position, static_cast<int>(pieces_.size()) - 1);
  const auto script = check(script_of(outline_, mistake, {.from = from, .marked = true}));
  return script ? std::optional(Variant{mistake, from, *script}) : std::nullopt;
}

Course Workbench::run(const Variant& variant, const Control& control) {
  if (variant.from >= std::ssize(control.forks)) return control.course;
  Trial trial = control.forks[variant.from];
  trial.perform(variant.script, deadline(variant.mistake, control.course));
  conclude(trial);
  return trial.course();
}

std::string Workbench::replay_of(const Finding& finding, const Course& course) const {
  const double last = std::ranges::max(finding.harms, {}, &Harm::time).time;
  // A run ends with its script, so the script has to outlast the harm.
  const bool falls_short = std::ranges::any_of(finding.harms, [&](const Harm& harm) { return harm.afterwards; });
  const bool is_stuck = course.end == Course::End::kStuck || course.end == Course::End::kUndecided;
  const double end = std::ceil(last + 1);
  return (finding.defects.empty() ? "" : finding.defects.front().statement()) +
         script_of(outline_, finding.mistake,
                   {.survives = falls_short && course.end == Course::End::kFailed,
                    .longest = is_stuck ? end - start_.time() : 0}) +
         (falls_short ? fmt::format("wait until time >= {:.12g} s\n", end) : "");
}

bool Workbench::confirm(Finding& finding) const {
  const Harm& harm = finding.harms.front();
  const auto script = check(finding.script);
  if (!script) return false;
  Trial replay(start_, inquiry_, allowance_);
  // Events at one time may be found a little apart in two runs.
  replay.perform(*script, harm.time + 1e-6 * std::max(harm.time, 1e-3));
  if (std::ranges::none_of(replay.course().harms, [&](const Harm& one) { return one.is_like(harm); })) return false;
  if (harm.kind != Harm::Kind::kHazard) return true;
  const std::string subject = harm.subject.empty() ? harm.name : fmt::format("{}({})", harm.name, harm.subject);
  if (auto causes = why(replay.simulation(), subject, {}, {.should_stop = inquiry_.should_stop}))
    finding.why = std::move(*causes);
  return true;
}

}  // namespace isqs::procedure

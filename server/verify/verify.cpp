#include "verify/verify.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "actions/sight.hpp"
#include "cognition/trimmed.hpp"
#include "proof/prover.hpp"
#include "verify/counterexample.hpp"
#include "verify/search.hpp"
#include "verify/statements.hpp"

namespace isqs {

using namespace verifying;

namespace {

using Outcome = PropertyReport::Result;

constexpr int kMostRuns = 10'000'000;
constexpr int kMostFaults = 16;
constexpr double kMostCases = 256;
// What is spent on trying a proof against the simulator.
constexpr int kAuditRuns = 9;
constexpr Effort kAuditAllowance = 100'000;

Result<void> check_numbers(const Verification& task) {
  const auto bad = [](std::string_view what, auto value) {
    return Error{Reason::kInvalidArgument, fmt::format("{}, not {}", what, value)};
  };
  if (task.until && !(*task.until >= 0 && std::isfinite(*task.until)))
    return bad("the end time must be 0 or more", *task.until);
  if (!(task.timing >= 0 && std::isfinite(task.timing)))
    return bad("the share of the timing must be 0 or more", task.timing);
  if (task.runs < 0 || task.runs > kMostRuns)
    return bad(fmt::format("a search makes 1 to {} runs", kMostRuns), task.runs);
  if (task.most_faults < 1 || task.most_faults > kMostFaults)
    return bad(fmt::format("a run can have 1 to {} faults", kMostFaults), task.most_faults);
  return {};
}

class Verifier {
 public:
  Verifier(const Verification& task, const Inquiry& inquiry)
      : task_(task),
        inquiry_(inquiry),
        runner_{&inquiry, task.program, task.options, task.script, {}, task.until},
        answer_{.until = task.until} {}

  Result<VerifyAnswer> run() {
    if (Result<void> sound = prepare(); !sound) return as_told(sound.error());
    for (const auto& property : runner_.properties) answer_.reports.push_back({.status = {property}});
    prove_all();
    audit();
    search_the_rest();
    answer_.complete = answer_.complete && !inquiry_.should_stop();
    if (!sees_everything(inquiry_.role)) std::ranges::for_each(answer_.reports, keep_secrets);
    return std::move(answer_);
  }

 private:
  /// Those of a world that will not start may tell of what is hidden.
  Error as_told(const Error& error) const { return has_read_request_ ? as_seen_by(inquiry_.role, error) : error; }

  static void keep_secrets(PropertyReport& report) {
    report.no_proof.clear();
    if (!report.counterexample) return;
    report.counterexample->given.clear();
    std::erase_if(report.counterexample->found, [](const auto& setting) { return names_choice(setting.first); });
    report.counterexample->script.clear();
    report.counterexample->own_script = false;
  }

  Result<void> prepare() {
    if (Result<void> sound = check_numbers(task_); !sound) return sound;
    if (!task_.faults.empty() && !sees_everything(inquiry_.role)) return not_allowed(inquiry_.role, "try faults");
    const Result<Simulation> start = Simulation::create(task_.program, task_.options);
    if (!start) return as_seen_by(inquiry_.role, start.error());
    auto properties = find_properties(*start, task_.properties, inquiry_.role);
    if (!properties) return properties.error();
    runner_.properties = std::move(*properties);
    if (runner_.properties.empty()) {
      return Error{
          Reason::kInvalidArgument,
          "there is no property to verify. A scenario states one as in `property safe: always tank.level < 2 m`."};
    }
    for (const std::string& text : task_.varied) {
      Result<Range> range = read_range(*start, text, inquiry_.role);
      if (!range) return range.error();
      if (std::ranges::count(ranges_, range->name, &Range::name) > 0)
        return Error{Reason::kInvalidArgument, fmt::format("`{}` is varied twice", range->name)};
      std::erase_if(runner_.options.settings, [&](const auto& setting) { return setting.first == range->name; });
      // What it would be without that setting is not known.
      if (std::ranges::count(task_.options.settings, range->name, &Settings::value_type::first) > 0)
        range->usual.reset();
      ranges_.push_back(std::move(*range));
    }
    auto faults = read_faults(*start, task_.faults);
    if (!faults) return faults.error();
    faults_ = std::move(*faults);
    std::erase_if(faults_, [&](const PossibleFault& one) {
      return std::ranges::count(ranges_, one.suspect.path, &Range::name) > 0;
    });
    has_read_request_ = true;
    if (Result<void> sound = check_ends(); !sound) return sound;
    return prepare_script(*start);
  }

  Result<void> check_ends() const {
    for (const auto end : {&Range::low_text, &Range::high_text}) {
      SimulationOptions options = runner_.options;
      for (const Range& range : ranges_) options.settings.emplace_back(range.name, range.*end);
      if (ranges_.empty()) break;
      if (const Result<Simulation> made = Simulation::create(task_.program, options); !made) return made.error();
    }
    return {};
  }

  Result<void> prepare_script(const Simulation& start) {
    runner_.statements = statements_of(*task_.program, task_.script.get());
    if (task_.timing == 0) return {};
    const std::vector<std::string> opened = with_open_waits(task_.program, runner_.statements, task_.timing);
    if (opened == runner_.statements) {
      return Error{Reason::kInvalidArgument,
                   "the timing cannot be varied: the script has no outermost `wait` of a fixed length"};
    }
    runner_.statements = opened;
    const auto script = start.check({"script", script_of({}, opened)});
    if (!script) return script.error();
    runner_.script = *script;
    return {};
  }

  void tell(std::string_view doing, std::size_t property) const {
    if (task_.on_progress) task_.on_progress(fmt::format("{} {}", doing, runner_.properties[property]->name));
  }

  /// Each gets an even share of the time. Those that needed more then share it again.
  void prove_all() {
    std::vector<std::size_t> waiting;
    for (std::size_t i = 0; i < answer_.reports.size(); ++i) {
      answer_.reports[i].no_proof = !faults_.empty()          ? "faults that come about in a run are only searched"
                                    : task_.proof_seconds > 0 ? "the time ran out"
                                                              : "none was asked for";
      if (faults_.empty() && task_.proof_seconds > 0) waiting.push_back(i);
    }
    const auto count = static_cast<double>(waiting.size());
    std::erase_if(waiting, [&](std::size_t property) { return !needs_longer(property, task_.proof_seconds / count); });
    const auto hard = static_cast<double>(waiting.size());
    if (count < 3 * hard) return;
    for (const std::size_t property : waiting) needs_longer(property, task_.proof_seconds * (1 / hard - 1 / count));
  }

  /// Each way of giving values to the ranges of whole numbers, `Bool`s and enums. None if there are too many.
  std::vector<Settings> cases() const {
    std::vector<Settings> all(1);
    for (const Range& range : ranges_) {
      if (!range.is_whole()) continue;
      if (static_cast<double>(all.size()) * (range.high - range.low + 1) > kMostCases) return {};
      for (const Settings& settings : std::exchange(all, {})) {
        for (int i = 0; range.low + i <= range.high; ++i)
          all.emplace_back(settings).emplace_back(range.name, range.text_of(range.low + i, 1));
      }
    }
    return all;
  }

  // Each case is a model of its own, since such values may decide structure.
  Finding prove_by_cases(std::size_t property, double seconds) const {
    using Kind = Finding::Kind;
    const std::vector<Settings> all = cases();
    if (all.empty()) return {.reason = fmt::format("the ranges of whole numbers make more than {} cases", kMostCases)};
    const auto began = std::chrono::steady_clock::now();
    Finding worst{Kind::kProved};
    for (const Settings& one : all) {
      const double left = seconds - std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
      Finding found = prove_case(property, one, &one == &all.back() ? left : left / 2);
      if (found.kind == Kind::kRefuted) return found;
      if (found.kind > worst.kind || (found.kind == worst.kind && found.time < worst.time)) worst = std::move(found);
    }
    return worst;
  }

  Finding prove_case(std::size_t property, const Settings& given, double seconds) const {
    const auto with_given = [&](Settings settings) {
      settings.insert(settings.end(), given.begin(), given.end());
      return settings;
    };
    Conjecture conjecture{.program = task_.program,
                          .formula = runner_.properties[property]->formula.get(),
                          .settings = with_given(runner_.options.settings),
                          .script = runner_.script,
                          .until = task_.until.value_or(HUGE_VAL)};
    for (const Range& range : ranges_) {
      if (!range.is_whole()) conjecture.ranges.push_back({range.name, range.low, range.high});
    }
    conjecture.replays = [&](const Settings& settings) {
      return runner_.run_to_violation({with_given(settings), task_.options.seed}, property, conjecture.until)
          .violates(property);
    };
    Finding finding = prove(conjecture, {seconds, task_.megabytes, inquiry_.should_stop});
    if (finding.kind == Finding::Kind::kRefuted || !finding.settings.empty())
      finding.settings = with_given(std::move(finding.settings));
    return finding;
  }

  /// Asks the prover. True if that could not decide in the time.
  bool needs_longer(std::size_t property, double seconds) {
    if (inquiry_.should_stop()) return false;
    tell("looking for a proof of", property);
    const double end = task_.until.value_or(HUGE_VAL);
    const auto variant_of = [&](const Settings& settings) { return Variant{settings, task_.options.seed}; };
    const Finding finding = prove_by_cases(property, seconds);
    PropertyReport& report = answer_.reports[property];
    report.no_proof = finding.reason;
    if (finding.kind == Finding::Kind::kProved) report.result = Outcome::kProved;
    if (finding.kind == Finding::Kind::kUndecided) report.safe_before = std::max(report.safe_before, finding.time);
    if (finding.kind == Finding::Kind::kRefuted) {
      if (cut_down(property, variant_of(finding.settings), std::min(end, 2 * finding.time + 1))) return false;
      report.no_proof = "in exact arithmetic there is a violation, which no simulation has shown";
    }
    if (!finding.settings.empty()) leads_.push_back(variant_of(finding.settings));
    return finding.kind == Finding::Kind::kUndecided;
  }

  bool cut_down(std::size_t property, Variant variant, double end) {
    tell("cutting down a counterexample to", property);
    PropertyReport& report = answer_.reports[property];
    if (!report_violation(runner_, ranges_, property, std::move(variant), end, report)) return false;
    report.no_proof.clear();
    // The script that was given has its waits as they were.
    if (report.counterexample && task_.timing > 0) report.counterexample->own_script = true;
    return true;
  }

  /// A proof is about exact numbers, and says nothing of whether the script gets through. A few short runs tell of
  /// that.
  void audit() {
    SearchPlan plan{.runs = kAuditRuns};
    plan.on_caught = [&](const Quarry& quarry) {
      PropertyReport& report = answer_.reports[quarry.property];
      report.result = Outcome::kUndecided;
      report.no_proof = "it holds in exact arithmetic, but a run has violated it";
      leads_.push_back(quarry.variant);
    };
    for (std::size_t i = 0; i < answer_.reports.size(); ++i) {
      if (answer_.reports[i].result == Outcome::kProved) plan.properties.push_back(i);
    }
    if (plan.properties.empty() || !has_end()) return;
    Runner brief = runner_;
    brief.allowance = kAuditAllowance;
    SearchResult found = search(brief, Candidates(ranges_, {}, 1, task_.options.seed), plan);
    std::erase_if(found.mishaps, [](const Mishap& mishap) { return mishap.kind == Mishap::Kind::kTooLong; });
    answer_.runs = found.runs;
    answer_.mishaps = std::move(found.mishaps);
  }

  bool has_end() const { return task_.until || !runner_.statements.empty(); }

  void search_the_rest() {
    SearchPlan plan{.leads = leads_, .runs = task_.runs, .on_progress = task_.on_progress};
    // At once, since the search for the others may use up the time.
    plan.on_caught = [&](const Quarry& quarry) { cut_down(quarry.property, quarry.variant, quarry.end); };
    for (std::size_t i = 0; i < answer_.reports.size(); ++i) {
      if (answer_.reports[i].result == Outcome::kUndecided) plan.properties.push_back(i);
    }
    answer_.needs_end = !plan.properties.empty() && !has_end();
    if (plan.properties.empty() || answer_.needs_end) return;

    SearchResult found = search(runner_, Candidates(ranges_, faults_, task_.most_faults, task_.options.seed), plan);
    answer_.runs = found.runs;
    answer_.mishaps = std::move(found.mishaps);
    answer_.complete = found.complete;
    for (const Quarry& quarry : found.quarries) {
      PropertyReport& report = answer_.reports[quarry.property];
      if (!quarry.worst || report.counterexample) continue;
      report.result = quarry.is_caught() ? Outcome::kViolated : Outcome::kHeld;
      report.status = *quarry.worst;
      report.closest = variant_phrase(quarry.variant);
      report.open_runs = quarry.open_runs;
      if (quarry.is_caught()) report.counterexample = uncut(quarry);
    }
  }

  /// For want of time to run it again.
  Counterexample uncut(const Quarry& quarry) const {
    return {.given = runner_.options.settings,
            .found = settings_of(quarry.variant),
            .seed = quarry.variant.seed,
            .tolerance = task_.options.tolerance,
            .script = script_of(quarry.variant, runner_.statements),
            .own_script = has_own_script(quarry.variant) || task_.timing > 0,
            .until = quarry.end};
  }

  const Verification& task_;
  const Inquiry& inquiry_;
  Runner runner_;
  VerifyAnswer answer_;
  std::vector<Range> ranges_;
  std::vector<PossibleFault> faults_;
  std::vector<Variant> leads_;
  bool has_read_request_ = false;
};

}  // namespace

Result<VerifyAnswer> verify(const Verification& verification, const Inquiry& inquiry) {
  return Verifier(verification, inquiry).run();
}

Result<std::vector<std::shared_ptr<const Property>>> find_properties(const Simulation& simulation,
                                                                     const std::vector<std::string>& wanted,
                                                                     const Role* role) {
  std::vector<std::shared_ptr<const Property>> seen = simulation.program()->scenario->properties;
  std::erase_if(seen, [&](const auto& property) { return !sees_property(role, property->name); });
  if (wanted.empty()) return seen;
  std::vector<std::shared_ptr<const Property>> found;
  for (const std::string& text : wanted) {
    const auto is_it = [&](const auto& property) { return property->name == trimmed(text); };
    if (std::ranges::any_of(found, is_it)) continue;
    const auto named = std::ranges::find_if(seen, is_it);
    auto property = named != seen.end() ? *named : check_formula(simulation.program(), {"property", text}, {}, role);
    if (property) {
      found.push_back(*property);
      continue;
    }
    Error error = property.error();
    if (error.reason == Reason::kUnknownName && !seen.empty()) {
      std::vector<std::string_view> names(seen.size());
      std::ranges::transform(seen, names.begin(), [](const auto& one) { return std::string_view(one->name); });
      error.message = fmt::format("{}\nThe properties are: {}.", trimmed(error.message), fmt::join(names, ", "));
    }
    return error;
  }
  return found;
}

}  // namespace isqs

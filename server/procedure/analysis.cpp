#include "procedure/analysis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "procedure/mistakes.hpp"
#include "procedure/names.hpp"
#include "procedure/report.hpp"
#include "procedure/workbench.hpp"

namespace isqs::procedure {
namespace {

using Harms = std::vector<Harm>;

bool has(const Harms& harms, const Harm& harm) {
  return std::ranges::any_of(harms, [&](const Harm& one) { return one.is_like(harm); });
}

bool are_alike(const Harms& a, const Harms& b) {
  return a.size() == b.size() && std::ranges::all_of(a, [&](const Harm& harm) { return has(b, harm); });
}

/// Those that the unchanged procedure does not meet too. What time brings by itself is not blamed on a late step.
Harms beyond(const Control& control, Harms harms) {
  std::erase_if(harms, [&](const Harm& harm) {
    return has(control.course.harms, harm) || std::ranges::any_of(control.later_harms, [&](const Harm& later) {
             return later.is_like(harm) && later.time <= harm.time * (1 + 1e-3);
           });
  });
  return harms;
}

/// A score or a verdict that comes with a hazard adds nothing to it.
Harms gravest(Harms harms) {
  std::ranges::stable_sort(harms, {}, &Harm::kind);
  if (harms.empty()) return harms;
  const Harm::Kind least = std::max(harms.front().kind, Harm::Kind::kProperty);
  std::erase_if(harms, [&](const Harm& harm) { return harm.kind > least; });
  return harms;
}

bool falls_short(const Course& course) {
  return course.end == Course::End::kFailed || course.end == Course::End::kStuck;
}

class Analyst {
 public:
  Analyst(const Simulation& start, const Request& request, const Inquiry& inquiry)
      : start_(start), request_(request), inquiry_(inquiry), bench_(start, request, inquiry) {}

  Result<Analysis> analyse() && {
    const Result<std::vector<Severities>> faults = defects_of(start_, request_.faults);
    if (!faults) return faults.error();
    if (const Result<void> ready = bench_.set_up(); !ready) return ready.error();
    const Control sound = *bench_.control(std::nullopt, true);
    if (inquiry_.should_stop()) return Error{Reason::kCancelled, "it was stopped before the procedure had run once"};
    analysis_ = {.outline = bench_.outline(),
                 .unchanged = sound.course,
                 .reached = std::vector<bool>(bench_.outline().steps.size()),
                 .began = start_.time(),
                 .delay = bench_.delay(),
                 .until = request_.until};
    note(analysis_.weaknesses, {.harms = gravest(sound.course.harms)}, sound.course);
    confirm(analysis_.weaknesses, 0, sound);
    for (const Mistake& mistake : mistakes_in(bench_.outline(), bench_.delay())) {
      if (std::optional<Variant> variant = bench_.prepare(mistake)) variants_.push_back(std::move(*variant));
    }
    total_ = static_cast<int>(variants_.size() * (1 + faults->size()));
    try_mistakes(variants_, sound);
    try_mistakes(lesser_variants(sound), sound);
    const std::vector<Defect> defects = try_faults(*faults, sound);
    total_ = done_ + static_cast<int>(variants_.size() * defects.size());
    for (const Defect& defect : defects) {
      if (inquiry_.should_stop()) break;
      if (const std::optional<Control> control = bench_.control(defect, true)) try_mistakes(variants_, *control);
      if (!inquiry_.should_stop()) analysis_.defects.push_back(defect);
    }
    return conclude();
  }

 private:
  /// What a mistake, at any size, has been seen to do.
  struct Record {
    Harms with_no_fault;
    Harms under_this_fault;
  };

  /// A step may be safe at once and much later, but not in between.
  std::vector<Variant> lesser_variants(const Control& sound) {
    std::vector<Variant> lesser;
    for (const Variant& variant : variants_) {
      Mistake whole = variant.mistake;
      whole.seconds = amount_of(whole, sound.course);
      if (whole.seconds <= 0) continue;
      for (const double share : whole.kind == Mistake::Kind::kLate ? std::vector{0.0117, 0.107} : std::vector{0.5}) {
        const double seconds = std::stod(rounded(share * whole.seconds, 2));
        if (std::optional<Variant> one = bench_.prepare(lessened(whole, seconds))) lesser.push_back(std::move(*one));
      }
    }
    total_ += static_cast<int>(lesser.size());
    return lesser;
  }

  /// Runs the unchanged procedure under each size of each fault. It gives the sizes under which to make mistakes: the
  /// worst, and if the procedure does not get through that, the worst that it does.
  std::vector<Defect> try_faults(const std::vector<Severities>& faults, const Control& sound) {
    std::vector<std::vector<std::optional<Control>>> controls(faults.size());
    inquiry_.for_each(static_cast<int>(faults.size()), [&](int i) {
      for (const Defect& defect : faults[i]) {
        std::optional<Control> control = bench_.control(defect, false);
        if (inquiry_.should_stop()) return;
        controls[i].push_back(std::move(control));
      }
    });
    const std::size_t first = analysis_.weaknesses.size();
    std::vector<Defect> chosen;
    for (std::vector<std::optional<Control>>& sizes : controls) {
      std::erase_if(sizes, [](const auto& control) { return !control; });
      if (sizes.empty()) continue;
      const auto is_harmless = [&](const auto& control) { return beyond(sound, control->course.harms).empty(); };
      const auto passed = std::ranges::find_if(
          sizes, [&](const auto& control) { return is_harmless(control) && control->course.end == sound.course.end; });
      chosen.push_back(*sizes.front()->defect);
      if (passed != sizes.begin() && passed != sizes.end()) chosen.push_back(*(*passed)->defect);
      if (const Course& worst = sizes.front()->course;
          is_harmless(sizes.front()) && falls_short(worst) && !falls_short(sound.course))
        analysis_.catches.emplace_back(*sizes.front()->defect, worst.last_step);
      // Each harm is put down to the mildest size that does it.
      Harms seen;
      for (auto size = sizes.rbegin(); size != sizes.rend(); ++size) {
        const Control& control = **size;
        Harms harms = gravest(beyond(sound, control.course.harms));
        std::erase_if(harms, [&](const Harm& harm) { return has(seen, harm); });
        seen.insert(seen.end(), harms.begin(), harms.end());
        note(analysis_.weaknesses, {.defects = {*control.defect}, .harms = std::move(harms)}, control.course);
      }
    }
    confirm(analysis_.weaknesses, first, sound);
    return chosen;
  }

  void try_mistakes(const std::vector<Variant>& variants, const Control& control) {
    for (const auto& [id, passage] : control.course.passages) analysis_.reached[id] = true;
    std::vector<std::optional<Course>> courses(variants.size());
    inquiry_.for_each(static_cast<int>(variants.size()), [&](int i) {
      if (bears_on(variants[i].mistake, control.course) && !inquiry_.should_stop()) {
        Course course = bench_.run(variants[i], control);
        if (!inquiry_.should_stop()) courses[i] = std::move(course);
      }
      request_.on_progress(++done_, total_);
    });
    for (auto& [mistake, record] : records_) record.under_this_fault.clear();
    const std::size_t first = analysis_.findings.size();
    for (std::size_t i = 0; i < variants.size(); ++i) {
      if (courses[i]) judge(variants[i].mistake, *courses[i], control);
    }
    confirm(analysis_.findings, first, control);
  }

  void judge(Mistake mistake, const Course& course, const Control& control) {
    Harms harms = gravest(beyond(control, course.harms));
    const auto drop_those_of = [&](const Sequence& steps) {
      const Record& record = records_[{mistake.kind, steps}];
      std::erase_if(harms, [&](const Harm& harm) {
        return has(record.with_no_fault, harm) || has(record.under_this_fault, harm);
      });
    };
    drop_those_of(mistake.steps);
    if (mistake.kind == Mistake::Kind::kLeftOut) {
      for (const StepId id : mistake.steps) drop_those_of({id});
      if (!control.defect && mistake.steps.size() == 1) note_lapse(mistake.steps[0], course, control.course);
    }
    Record& record = records_[{mistake.kind, mistake.steps}];
    Harms& known = control.defect ? record.under_this_fault : record.with_no_fault;
    for (Harm& harm : beyond(control, course.harms)) known.push_back(std::move(harm));

    mistake.seconds = amount_of(mistake, control.course);
    Finding finding{.mistake = std::move(mistake), .harms = std::move(harms)};
    if (control.defect) finding.defects = {*control.defect};
    const Course least = narrow(finding, course, control);
    note(analysis_.findings, std::move(finding), least);
  }

  /// Of several steps that were left out together, puts back those that have nothing to do with the harm.
  Course narrow(Finding& finding, Course course, const Control& control) {
    if (finding.mistake.kind != Mistake::Kind::kLeftOut || finding.harms.empty()) return course;
    for (const StepId id : Sequence(finding.mistake.steps)) {
      Mistake fewer = finding.mistake;
      std::erase(fewer.steps, id);
      const std::optional<Variant> variant = fewer.steps.size() > 1 ? bench_.prepare(fewer) : std::nullopt;
      if (!variant || inquiry_.should_stop()) continue;
      Course tried = bench_.run(*variant, control);
      Harms harms = beyond(control, tried.harms);
      std::erase_if(harms, [&](const Harm& harm) { return !has(finding.harms, harm); });
      if (harms.size() < finding.harms.size()) continue;
      finding.mistake = std::move(fewer);
      finding.harms = gravest(std::move(harms));
      course = std::move(tried);
    }
    return course;
  }

  void note_lapse(StepId id, const Course& course, const Course& unchanged) {
    std::vector<std::pair<StepId, std::string>> missed;
    for (const auto& [goal, step] : unchanged.goals) {
      if (!course.goals.contains(goal)) missed.emplace_back(step, goal);
    }
    if (course.end == Course::End::kUndecided) {
      analysis_.lapses[id] = "the simulation cannot go on: " + course.reason;
    } else if (falls_short(course) && course.end != unchanged.end) {
      analysis_.lapses[id] = "the procedure " + stoppage(analysis_.outline, course);
    } else if (!missed.empty()) {
      analysis_.lapses[id] = fmt::format("the goal {} is not met", std::ranges::min(missed).second);
    }
  }

  /// Adds a finding, or its fault to one that is the same but for that.
  void note(std::vector<Finding>& findings, Finding finding, const Course& course) const {
    if (finding.harms.empty()) return;
    const auto same = std::ranges::find_if(findings, [&](const Finding& known) {
      return known.mistake.kind == finding.mistake.kind && known.mistake.steps == finding.mistake.steps &&
             !known.defects.empty() && are_alike(known.harms, finding.harms);
    });
    if (same != findings.end() && !finding.defects.empty()) {
      if (same->defects.back().path != finding.defects.front().path) same->defects.push_back(finding.defects.front());
      return;
    }
    if (const auto last = course.passages.find(course.last_step); last != course.passages.end()) {
      const bool is_through = last->second.ended && last->first == analysis_.outline.numbered.back();
      if (finding.harms.front().afterwards && falls_short(course) && !is_through) finding.stopped_at = last->first;
    }
    finding.script = bench_.replay_of(finding, course);
    findings.push_back(std::move(finding));
  }

  /// Keeps those from `first` on whose scripts do what they say.
  void confirm(std::vector<Finding>& findings, std::size_t first, const Control& control) {
    inquiry_.for_each(static_cast<int>(findings.size() - first), [&](int i) {
      Finding& finding = findings[first + i];
      if (!bench_.confirm(finding)) finding.script.clear();
      if (finding.mistake.seconds > 0) finding.margin = margin_of(finding, control);
    });
    const auto unconfirmed = std::erase_if(findings, [](const Finding& finding) { return finding.script.empty(); });
    if (!inquiry_.should_stop()) unconfirmed_ += static_cast<int>(unconfirmed);
  }

  std::optional<double> margin_of(const Finding& finding, const Control& control) {
    const std::vector<double> times = round_times_below(finding.mistake.seconds);
    const auto harmful = std::ranges::partition_point(times, [&](double seconds) {
      const Course course = bench_.run(*bench_.prepare(lessened(finding.mistake, seconds)), control);
      return course.watched && std::ranges::none_of(finding.harms, [&](const Harm& harm) {
               return has(beyond(control, course.harms), harm);
             });
    });
    return harmful == times.begin() ? std::nullopt : std::optional(*std::prev(harmful));
  }

  Analysis conclude() {
    analysis_.complete = !inquiry_.should_stop();
    analysis_.runs = bench_.runs();
    analysis_.undecided_runs = bench_.undecided_runs() + unconfirmed_;
    std::ranges::stable_sort(analysis_.findings, {}, [](const Finding& finding) {
      return std::tuple(!finding.is_grave(), finding.harms.front().kind, !finding.defects.empty(),
                        finding.mistake.kind);
    });
    for (std::vector<Finding>* findings : {&analysis_.findings, &analysis_.weaknesses}) {
      for (Finding& finding : *findings)
        finding.script = preamble_of(analysis_, finding) + request_.lead_in + finding.script;
    }
    return std::move(analysis_);
  }

  const Simulation& start_;
  const Request& request_;
  const Inquiry& inquiry_;
  Workbench bench_;
  Analysis analysis_;
  std::vector<Variant> variants_;
  std::map<std::pair<Mistake::Kind, Sequence>, Record> records_;
  std::atomic<int> done_ = 0;
  int total_ = 0;
  int unconfirmed_ = 0;
};

}  // namespace

std::vector<const Finding*> Analysis::findings_about(StepId step) const {
  std::vector<const Finding*> about;
  for (const Finding& finding : findings) {
    if (std::ranges::count(finding.mistake.steps, step) > 0) about.push_back(&finding);
  }
  return about;
}

std::vector<std::string> Analysis::guarded_by(StepId step) const {
  std::vector<std::string> names;
  for (const Finding* finding : findings_about(step)) {
    for (const Harm& harm : finding->harms) {
      const std::string name = harm.kind == Harm::Kind::kFailure ? "a failed exercise" : harm.name;
      if (finding->is_grave() && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string Analysis::failure() const {
  const bool is_cut_off = unchanged.end == Course::End::kStuck && until;
  return falls_short(unchanged) && !is_cut_off ? stoppage(outline, unchanged) : "";
}

bool Analysis::is_sound() const {
  return failure().empty() &&
         std::ranges::none_of(weaknesses, [](const Finding& one) { return one.defects.empty() && one.is_grave(); });
}

Result<Analysis> analyse(const Simulation& start, const Request& request, const Inquiry& inquiry) {
  if (request.delay && !(*request.delay > 0 && std::isfinite(*request.delay)))
    return Error{Reason::kInvalidArgument, fmt::format("the delay must be more than 0 s, not {} s", *request.delay)};
  if (request.until && !(*request.until >= start.time() && std::isfinite(*request.until))) {
    return Error{Reason::kInvalidArgument, fmt::format("the procedure begins at {} s, so its runs cannot end at {} s",
                                                       start.time(), *request.until)};
  }
  return Analyst(start, request, inquiry).analyse();
}

}  // namespace isqs::procedure

#include "procedure/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cognition/phrases.hpp"
#include "procedure/names.hpp"

namespace isqs::procedure {
namespace {

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string harm_phrase(const Harm& harm) {
  switch (harm.kind) {
    case Harm::Kind::kHazard:
      return harm.subject.empty() ? harm.name : fmt::format("{}({})", harm.name, harm.subject);
    case Harm::Kind::kProperty:
      return fmt::format("{} is violated", harm.name);
    case Harm::Kind::kFailure:
      return harm.name.empty() ? "the exercise is failed" : fmt::format("the exercise is failed ({})", harm.name);
    default:
      return harm.name.empty() ? "points are lost" : fmt::format("points are lost ({})", harm.name);
  }
}

/// `about` is the step under which it is told, if any.
std::string mistake_phrase(const Outline& outline, const Finding& finding, StepId about) {
  const Mistake& mistake = finding.mistake;
  Sequence others = mistake.steps;
  std::erase(others, about);
  if (mistake.kind == Mistake::Kind::kNone) return "as written";
  if (mistake.kind == Mistake::Kind::kSwapped && about != kNoStep)
    return fmt::format("swapped with {}, {}", steps_phrase(outline, others), statement_of(outline.steps[others[0]]));
  std::string phrase = about == kNoStep || !others.empty() ? steps_phrase(outline, mistake.steps) + " " : "";
  if (mistake.seconds > 0) phrase += span_phrase(mistake.seconds) + " ";
  phrase += kind_name(mistake.kind);
  return finding.margin ? fmt::format("{} ({} is safe)", phrase, span_phrase(*finding.margin)) : phrase;
}

std::string finding_phrase(const Outline& outline, const Finding& finding, StepId about) {
  std::vector<std::string> faults;
  faults.reserve(finding.defects.size());
  for (const Defect& defect : finding.defects) faults.push_back(defect.setting());
  std::vector<std::string> harms;
  harms.reserve(finding.harms.size());
  for (const Harm& harm : finding.harms) harms.push_back(harm_phrase(harm) + " at " + time_phrase(harm.time));
  return single_spaced(fmt::format(
      "{}{}{}: {}{}", mistake_phrase(outline, finding, about), faults.empty() ? "" : ", with ", listed(faults, "or"),
      list_phrase(harms),
      finding.stopped_at == kNoStep ? "" : ", after it stops at " + steps_phrase(outline, {finding.stopped_at})));
}

std::string line_for(const Analysis& analysis, const Finding& finding, StepId about, const std::string& folder) {
  const std::string file = folder.empty() ? "" : fmt::format(" [{}]", file_name_of(analysis, finding));
  return fmt::format("    {}{}\n", finding_phrase(analysis.outline, finding, about), file);
}

std::string standing_of(const Analysis& analysis, StepId id) {
  if (const std::vector<std::string> harms = analysis.guarded_by(id); !harms.empty())
    return "critical, guards against " + listed(harms);
  if (!analysis.reached[id]) return "not reached";
  if (const auto lapse = analysis.lapses.find(id); lapse != analysis.lapses.end()) return "needed, or " + lapse->second;
  return analysis.findings_about(id).empty() ? "no harm found" : "costs points if it goes wrong";
}

std::string totals_of(const Analysis& analysis, const std::string& folder) {
  const Sequence& steps = analysis.outline.numbered;
  const auto critical = std::ranges::count_if(steps, [&](StepId id) { return !analysis.guarded_by(id).empty(); });
  std::string text = fmt::format(
      "Critical steps: {} of {}. That is from {}, with no fault{}, and steps up to {} late. It is no proof.\n",
      critical, steps.size(), counted(analysis.runs, "run"),
      analysis.defects.empty() ? "" : " and with " + counted(analysis.defects.size(), "single fault"),
      span_phrase(analysis.delay));
  if (analysis.undecided_runs > 0) {
    text += fmt::format("{} told nothing: the world stopped, or the run took too much work or could not be repeated.\n",
                        counted(analysis.undecided_runs, "run"));
  }
  if (!analysis.complete) text += "It was stopped before all had been tried, so more steps may be critical.\n";
  if (!folder.empty() && analysis.findings.size() + analysis.weaknesses.size() > 0)
    text += fmt::format("The scripts are in {}, for `isqs run --script`.\n", folder);
  return text;
}

}  // namespace

std::string in_english(const Analysis& analysis, const std::string& folder) {
  const Outline& outline = analysis.outline;
  std::string text = single_spaced(outline.title) + "\n";
  for (const StepId id : outline.numbered) {
    const Step& step = outline.steps[id];
    text += fmt::format("step {}, {}: {}\n", step.number, statement_of(step), standing_of(analysis, id));
    for (const Finding* finding : analysis.findings_about(id)) text += line_for(analysis, *finding, id, folder);
  }
  if (const std::string failure = analysis.failure(); !failure.empty())
    text += fmt::format("As written, the procedure {}\n", failure);
  if (!analysis.weaknesses.empty()) text += "The procedure's own weaknesses, which no step is blamed for:\n";
  for (const Finding& weakness : analysis.weaknesses) text += line_for(analysis, weakness, kNoStep, folder);
  return text + totals_of(analysis, folder);
}

std::string file_name_of(const Analysis& analysis, const Finding& finding) {
  const auto stem_of = [&](const Finding& one) {
    if (one.mistake.steps.empty()) return std::string("weakness");
    std::string stem =
        fmt::format("{} {}", steps_phrase(analysis.outline, one.mistake.steps), kind_name(one.mistake.kind));
    std::erase(stem, ',');
    std::ranges::replace(stem, ' ', '-');
    return stem;
  };
  const std::vector<Finding>& all = finding.mistake.steps.empty() ? analysis.weaknesses : analysis.findings;
  const std::string stem = stem_of(finding);
  const auto earlier = std::count_if(all.data(), &finding, [&](const Finding& one) { return stem_of(one) == stem; });
  return earlier == 0 ? stem + ".isq" : fmt::format("{}-{}.isq", stem, earlier + 1);
}

std::string preamble_of(const Analysis& analysis, const Finding& finding) {
  const std::string text = fmt::format("{}\n{}\n{}", single_spaced(analysis.outline.title),
                                       sentence(finding_phrase(analysis.outline, finding, kNoStep)),
                                       finding.why ? isqs::in_english(*finding.why) : "");
  std::string comment;
  for (std::size_t from = 0; from < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", from), text.size());
    if (const std::string line = text.substr(from, end - from); !line.starts_with("There is more."))
      comment += "// " + line + "\n";
    from = end + 1;
  }
  return comment + "\n";
}

std::string steps_phrase(const Outline& outline, const Sequence& steps) {
  const std::string& first = outline.steps[steps.front()].number;
  if (steps.size() == 1) return "step " + first;
  std::vector<std::string> numbers;
  bool has_gap = false;
  for (const StepId id : outline.numbered) {
    const std::string& number = outline.steps[id].number;
    if (std::ranges::count(steps, id) > 0) numbers.push_back(number);
    if (!numbers.empty() && numbers.size() < steps.size()) has_gap |= !(number + ".").starts_with(numbers.back() + ".");
  }
  return "steps " + (has_gap || numbers.size() <= 2 ? listed(numbers) : first + " to " + numbers.back());
}

std::string stoppage(const Outline& outline, const Course& course) {
  const auto passage = course.passages.find(course.last_step);
  if (passage == course.passages.end()) return "cannot begin: " + course.reason;
  const bool is_over = passage->second.ended && passage->second.times == 1;
  return fmt::format("stops {} {}: {}", is_over ? "after" : "at", steps_phrase(outline, {course.last_step}),
                     course.reason);
}

}  // namespace isqs::procedure

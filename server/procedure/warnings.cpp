#include "procedure/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <set>

#include "cognition/phrases.hpp"
#include "language/property.hpp"
#include "procedure/report.hpp"

namespace isqs::procedure {
namespace {

constexpr std::size_t kMostReasons = 2;
constexpr std::size_t kMostFaultsNamed = 6;
// Of its own unit, no more than this is what rounding has left of a quantity.
constexpr double kRounding = 1e-13;

bool add_new(std::vector<std::string>& list, std::string text) {
  if (text.empty() || std::ranges::count(list, text) > 0) return false;
  list.push_back(std::move(text));
  return true;
}

std::string title_of(const Harm& harm) {
  if (harm.kind == Harm::Kind::kHazard) return spaced(harm.name);
  if (harm.kind == Harm::Kind::kProperty) return fmt::format("breach of the rule “{}”", spaced(harm.name));
  return harm.kind == Harm::Kind::kFailure ? "failed job" : "bad practice";
}

/// `a leak`, but `cavitation`.
std::string as_outcome(const Harm& harm) {
  std::string title = title_of(harm);
  constexpr auto kUncounted =
      std::to_array<std::string_view>({"ing", "ion", "ment", "ure", "age", "work", "ness", "ed", "s", "practice"});
  const bool is_counted =
      harm.kind == Harm::Kind::kProperty ||
      (title.find(" of ") == std::string::npos &&
       std::ranges::none_of(kUncounted, [&](std::string_view ending) { return title.ends_with(ending); }));
  return is_counted ? (title.find_first_of("aeiou") == 0 ? "an " : "a ") + title : title;
}

std::vector<std::string> participants_of(std::string_view subject) {
  std::vector<std::string> paths;
  while (!subject.empty()) {
    const std::size_t comma = std::min(subject.find(", "), subject.size());
    paths.emplace_back(subject.substr(0, comma));
    subject.remove_prefix(std::min(comma + 2, subject.size()));
  }
  return paths;
}

/// Whether a variable is of one of these parts, or of the part of one of these ports. With none, any is.
bool belongs_to(const std::string& variable, const std::vector<std::string>& participants) {
  const std::string holder = holder_and_name(variable).first + ".";
  return participants.empty() || std::ranges::any_of(participants, [&](const std::string& one) {
           return one.starts_with(holder) || holder.starts_with(one + ".");
         });
}

std::string to_three_digits(const std::string& quantity) {
  char* rest = nullptr;
  const double number = std::strtod(quantity.c_str(), &rest);
  return rest == quantity.c_str() ? quantity : rounded(std::fabs(number) < kRounding ? 0 : number, 3) + rest;
}

}  // namespace

std::string Warnings::doc_of(const Harm& harm) const {
  std::string doc;
  for (const Definition& definition : start_.program()->definitions) {
    if (harm.kind == Harm::Kind::kHazard && definition.hazard && definition.name == harm.name) doc = definition.doc;
  }
  for (const auto& property : start_.program()->scenario->properties) {
    if (harm.kind == Harm::Kind::kProperty && property->name == harm.name)
      doc = "The rule is" +
            (property->doc.empty() ? ": " + code_phrase(property->formula->location) : doc_phrase(property->doc));
  }
  return sentence(single_spaced(doc));
}

std::string Warnings::harm_phrase(const std::vector<Harm>& harms) const {
  std::vector<std::string> names;
  std::vector<std::string> phrases;
  for (const Harm& harm : harms) {
    if (!add_new(names, " " + harm.name)) continue;
    const std::vector<std::string> participants = participants_of(harm.subject);
    const bool has_reason = harm.kind > Harm::Kind::kProperty && !harm.name.empty();
    phrases.push_back(as_outcome(harm) + (has_reason             ? fmt::format(" (“{}”)", harm.name)
                                          : participants.empty() ? ""
                                                                 : " at " + names_.thing(participants.front())));
  }
  return listed(phrases);
}

std::string Warnings::size_phrase(const Defect& defect) const {
  if (defect.value == "true") return "";
  const VariableInfo* fault = names_.variable_at(defect.path);
  const bool is_share = fault != nullptr && fault->low == 0 && fault->high <= 1 &&
                        fault->declaration->type.unit.text.empty() &&
                        fault->declaration->type.kind == Type::Kind::kNumber;
  return fmt::format(" ({})", is_share ? rounded(100 * std::stod(defect.value), 3) + " %" : defect.value);
}

std::string Warnings::defect_phrase(const std::vector<Defect>& defects) const {
  std::vector<std::string> phrases;
  for (const Defect& defect : defects) {
    const auto [holder, name] = holder_and_name(defect.path);
    add_new(phrases, fmt::format("“{}”{}{}", spaced(name.ends_with("[1]") ? name.substr(0, name.size() - 3) : name),
                                 holder.empty() ? "" : " in " + names_.thing(holder), size_phrase(defect)));
  }
  if (const std::size_t count = phrases.size(); count > kMostFaultsNamed) {
    phrases.resize(kMostFaultsNamed - 1);
    phrases.push_back(fmt::format("any of {} others", count - phrases.size()));
  }
  return "the fault " + listed(phrases, "or");
}

std::string Warnings::mistake_phrase(const Mistake& mistake, StepId step) const {
  const Outline& outline = analysis_.outline;
  switch (mistake.kind) {
    case Mistake::Kind::kLeftOut:
      return (mistake.steps.size() == 1 ? "skipping this step" : "skipping " + steps_phrase(outline, mistake.steps));
    case Mistake::Kind::kSwapped:
      return mistake.steps[0] == step ? fmt::format("doing {} first", steps_phrase(outline, {mistake.steps[1]}))
                                      : "doing this before " + steps_phrase(outline, {mistake.steps[0]});
    case Mistake::Kind::kEarly:
      return fmt::format("doing this {} early", span_phrase(mistake.seconds));
    default:
      return fmt::format("doing this {} late", span_phrase(mistake.seconds));
  }
}

std::string Warnings::outcome(const Finding& finding, StepId step) const {
  const Harm& first = finding.harms.front();
  std::string when;
  if (finding.stopped_at != kNoStep) {
    when = ", once the work had come to a stop at " + steps_phrase(analysis_.outline, {finding.stopped_at});
  } else if (first.afterwards) {
    when = ", after the last step";
  } else if (first.step != kNoStep && first.step != step &&
             analysis_.outline.steps[first.step].kind != Step::Kind::kWait) {
    when = ", in " + steps_phrase(analysis_.outline, {first.step});
  }
  return fmt::format("{}{}.{}", harm_phrase(finding.harms), when, reason(finding));
}

std::string Warnings::reason(const Finding& finding) const {
  if (!finding.why) return "";
  std::vector<std::string> facts;
  std::vector<std::string> subjects;
  const std::vector<std::string> involved = participants_of(finding.harms.front().subject);
  // Each with whether the hazard's own condition names it. Further off, only those involved count.
  for (std::deque<std::pair<const Cause*, bool>> causes = {{&finding.why->effect, true}};
       !causes.empty() && facts.size() < kMostReasons; causes.pop_front()) {
    const Cause& cause = *causes.front().first;
    const bool is_near = causes.front().second;
    const VariableInfo* variable = cause.kind == Cause::Kind::kVariable ? names_.variable_at(cause.subject) : nullptr;
    // Nobody can see what passes a port.
    const bool is_telling = variable != nullptr && variable->declaration->kind != Member::Kind::kFlow &&
                            variable->declaration->kind != Member::Kind::kPotential &&
                            (is_near || belongs_to(cause.subject, involved));
    if (is_telling && variable->declaration->type.kind == Type::Kind::kNumber && cause.value.numbers.size() == 1) {
      if (!add_new(subjects, cause.subject)) continue;
      facts.push_back(fmt::format(
          "{} was {}", names_.quantity(cause.subject),
          to_three_digits(value_phrase(start_.world(), cause.value.numbers[0], variable->declaration->type))));
    } else {
      const bool stays_near = is_near && cause.kind != Cause::Kind::kVariable && cause.kind != Cause::Kind::kMode;
      for (const Cause& deeper : cause.causes) causes.emplace_back(&deeper, stays_near);
    }
  }
  return facts.empty() ? "" : " " + sentence(listed(facts));
}

std::string Warnings::avoidance(const std::vector<const Finding*>& findings, StepId step) const {
  const Outline& outline = analysis_.outline;
  const auto has = [&](Mistake::Kind kind) {
    return std::ranges::any_of(findings, [&](const Finding* one) { return one->mistake.kind == kind; });
  };
  std::vector<std::string> advice;
  if (has(Mistake::Kind::kLeftOut))
    advice.emplace_back(outline.steps[step].kind == Step::Kind::kWait ? "Do not cut this wait short."
                                                                      : "Do not skip this step.");
  std::optional<double> slack;
  std::set<StepId> earlier;
  for (const Finding* finding : findings) {
    const Mistake& mistake = finding->mistake;
    if (mistake.kind == Mistake::Kind::kLate)
      slack = std::min(slack.value_or(mistake.seconds), finding->margin.value_or(0));
    const StepId first = mistake.kind == Mistake::Kind::kSwapped ? mistake.steps[0] : mistake.previous;
    if (first == step) add_new(advice, fmt::format("Do it before {}.", steps_phrase(outline, {mistake.steps[1]})));
    if (first != step && first != kNoStep) earlier.insert(first);
  }
  if (!earlier.empty())
    advice.push_back(fmt::format("Do not begin it until you have finished {}.",
                                 steps_phrase(outline, {earlier.begin(), earlier.end()})));
  if (slack)
    advice.push_back(*slack > 0 ? fmt::format("Do not put it off for more than {}.", span_phrase(*slack))
                                : "Do it at once.");
  return fmt::to_string(fmt::join(advice, " "));
}

std::optional<Element> Warnings::before(StepId step) const {
  std::vector<const Finding*> findings = analysis_.findings_about(step);
  if (findings.empty()) return std::nullopt;
  const bool is_grave = findings.front()->is_grave();
  std::erase_if(findings, [&](const Finding* finding) { return finding->is_grave() != is_grave; });
  std::vector<std::string> titles;
  std::vector<Element::Item> items;
  std::vector<Element::Item> evidence;
  for (const Finding* finding : findings) {
    // One run is told for each harm, and one for a matter of order, which the plain reader would not suspect.
    bool is_news =
        finding->mistake.kind == Mistake::Kind::kSwapped && finding->defects.empty() && evidence.size() < kMostReasons;
    for (const Harm& harm : finding->harms) {
      if (!add_new(titles, title_of(harm))) continue;
      is_news = true;
      if (std::string doc = doc_of(harm); !doc.empty()) items.push_back({capitalised(titles.back()), std::move(doc)});
    }
    if (!is_news) continue;
    const std::string mistake = mistake_phrase(finding->mistake, step);
    evidence.push_back({"In simulation",
                        sentence(fmt::format(
                            "{}{} led to {}",
                            finding->defects.empty() ? "" : "with " + defect_phrase({finding->defects.front()}) + ", ",
                            mistake, outcome(*finding, step)))});
  }
  if (titles.size() == 1 && !items.empty()) items.front().label = "Risk";
  items.push_back({"To avoid it", avoidance(findings, step)});
  items.insert(items.end(), evidence.begin(), evidence.end());
  return Element{.kind = is_grave ? Element::Kind::kWarning : Element::Kind::kNotice,
                 .label = analysis_.outline.steps[step].number,
                 .text = capitalised(fmt::to_string(fmt::join(titles, "; "))),
                 .items = std::move(items)};
}

std::optional<Element> Warnings::against_procedure() const {
  if (analysis_.is_sound()) return std::nullopt;
  Element warning{.kind = Element::Kind::kWarning, .text = "Do not use this procedure until it has been corrected"};
  for (const Finding& weakness : analysis_.weaknesses) {
    if (weakness.defects.empty() && weakness.is_grave())
      warning.items.push_back(
          {"In simulation", "Done as written, with no fault, it led to " + outcome(weakness, kNoStep)});
  }
  if (const std::string failure = analysis_.failure(); !failure.empty())
    warning.items.push_back({"In simulation", sentence("done as written, with no fault, it " + failure)});
  return warning;
}

std::vector<Element::Item> Warnings::hazards() const {
  std::vector<std::string> titles;
  std::vector<Element::Item> items;
  for (const Finding& finding : analysis_.findings) {
    for (const Harm& harm : finding.harms) {
      if (!finding.is_grave() || !add_new(titles, title_of(harm))) continue;
      std::vector<std::string> numbers;
      for (const StepId id : analysis_.outline.numbered) {
        const auto leads_to_it = [&](const Finding* one) {
          return std::ranges::count(one->harms, titles.back(), title_of) > 0;
        };
        const std::string& number = analysis_.outline.steps[id].number;
        const bool is_covered = !numbers.empty() && number.starts_with(numbers.back() + ".");
        if (!is_covered && std::ranges::any_of(analysis_.findings_about(id), leads_to_it)) numbers.push_back(number);
      }
      const std::string doc = doc_of(harm);
      items.push_back({capitalised(titles.back()), fmt::format("{}{}See step{} {}.", doc, doc.empty() ? "" : " ",
                                                               numbers.size() == 1 ? "" : "s", listed(numbers))});
    }
  }
  return items;
}

std::vector<Element::Item> Warnings::weaknesses() const {
  std::vector<Element::Item> items;
  for (const Finding& weakness : analysis_.weaknesses) {
    if (weakness.defects.empty() || !weakness.is_grave()) continue;
    for (const Defect& defect : weakness.defects) {
      // What is known of the run is known for the first fault only.
      const std::string told =
          &defect == weakness.defects.data() ? outcome(weakness, kNoStep) : harm_phrase(weakness.harms) + ".";
      items.push_back({"", sentence(fmt::format("{} led to {}", defect_phrase({defect}), told))});
    }
  }
  return items;
}

std::string Warnings::catches(StepId step) const {
  std::vector<Defect> defects;
  for (const auto& [defect, where] : analysis_.catches) {
    if (where == step) defects.push_back({defect.path, "true"});
  }
  return defects.empty() ? "" : fmt::format("Stop, and look for {}.", defect_phrase(defects));
}

}  // namespace isqs::procedure

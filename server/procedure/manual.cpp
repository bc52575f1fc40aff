#include "procedure/manual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cognition/phrases.hpp"
#include "procedure/readings.hpp"
#include "procedure/report.hpp"
#include "procedure/warnings.hpp"
#include "schematic/schematic.hpp"

namespace isqs::procedure {
namespace {

using Kind = Element::Kind;
using Items = std::vector<Element::Item>;

/// A longer procedure has a picture after each stage, and not after each step.
constexpr std::size_t kMostStepsDrawn = 12;
constexpr std::size_t kMostPictureBytes = 8 << 20;
/// What takes less is not worth timing.
constexpr double kNotableDuration = 10;
constexpr Effort kUnlimited = std::numeric_limits<Effort>::max() / 2;

/// The plant as a step leaves it.
struct Moment {
  Panel panel;
  Panel soon;
  std::string picture;
};

Items as_items(const std::vector<std::string>& lines, std::string (*style)(std::string)) {
  Items items;
  items.reserve(lines.size());
  for (const std::string& line : lines) items.push_back({"", style(line)});
  return items;
}

class Author {
 public:
  Author(const Analysis& analysis, const Simulation& start, const Inquiry& inquiry)
      : analysis_(analysis), outline_(analysis.outline), start_(start), inquiry_(inquiry) {}

  Document write(const std::string& origin) && {
    observe();
    find_stages();
    document_ = {.title = outline_.title,
                 .subtitle = fmt::format("Maintenance manual, made from the model `{}`", origin)};
    if (!outline_.summary.empty()) add({.text = outline_.summary});
    if (std::optional<Element> warning = warnings_.against_procedure()) add(std::move(*warning));
    write_safety();
    write_conditions();
    add({.kind = Kind::kSection, .text = "Procedure"});
    if (outline_.numbered.empty()) add({.text = "There is nothing to do."});
    write_steps(outline_.top, 0);
    write_results();
    write_basis();
    return std::move(document_);
  }

 private:
  void add(Element element) { document_.elements.push_back(std::move(element)); }

  void add_list(const std::string& lead, Items items) {
    if (items.empty()) return;
    if (!lead.empty()) add({.text = lead});
    add({.kind = Kind::kList, .items = std::move(items)});
  }

  /// Whether the exercise finished during a step. The reader still carries it out to its end.
  bool is_cut_off(StepId id) const {
    return analysis_.unchanged.end == Course::End::kFinished && analysis_.unchanged.last_step == id;
  }

  /// The steps after which the plant is in one known state: none within a loop, or beside others.
  void gather_milestones(const Sequence& steps) {
    for (const StepId id : steps) {
      const Step& step = outline_.steps[id];
      const auto passage = analysis_.unchanged.passages.find(id);
      if (step.kind == Step::Kind::kSequence) {
        for (const Step::Branch& branch : step.branches) gather_milestones(branch.steps);
      } else if (passage != analysis_.unchanged.passages.end() && (passage->second.ended || is_cut_off(id))) {
        milestones_.push_back(id);
      }
    }
  }

  Moment moment_of(const Simulation& plant, double glance) const {
    const schematic::Drawing drawing = schematic::draw(*arrangement_, plant, nullptr);
    Moment moment{.panel = instruments_.read(plant),
                  .picture = drawing.figures.empty() ? "" : schematic::to_svg(drawing, plant, nullptr)};
    TrialRun idle(plant, inquiry_, kUnlimited);
    idle.run_to(plant.time() + glance);
    moment.soon = instruments_.read(idle.simulation());
    return moment;
  }

  void observe() {
    gather_milestones(outline_.top);
    first_ = moment_of(start_, 0);
    std::vector<Moment> moments(milestones_.size());
    inquiry_.for_each(static_cast<int>(milestones_.size()), [&](int i) {
      const auto script =
          start_.check({"procedure", script_of(outline_, {}, {.marked = true, .halt_after = milestones_[i]})});
      Trial trial(start_, inquiry_, kUnlimited);
      if (script) trial.perform(*script, analysis_.unchanged.ended + analysis_.delay, milestones_[i]);
      moments[i] = moment_of(trial.simulation(), (analysis_.unchanged.ended - analysis_.began) / 20);
    });
    instruments_.calibrate(first_.panel);
    for (std::size_t i = 0; i < moments.size(); ++i) {
      instruments_.calibrate(moments[i].panel);
      moments_[milestones_[i]] = std::move(moments[i]);
    }
    last_ = &first_;
    told_ = first_.panel;
  }

  /// A stage is the steps that lead up to a goal.
  void find_stages() {
    std::map<int, GoalInfo> by_end;
    for (const GoalInfo& goal : start_.goals()) {
      const auto met = analysis_.unchanged.goals.find(goal.name);
      if (met != analysis_.unchanged.goals.end() && met->second != kNoStep)
        by_end.emplace(outline_.steps[met->second].position, goal);
    }
    if (by_end.size() < 2) return;
    for (int from = 0; const auto& [end, goal] : by_end) {
      stages_[outline_.top[from]] = goal;
      stage_ends_.push_back(outline_.top[end]);
      from = std::min(end + 1, static_cast<int>(outline_.top.size()) - 1);
    }
  }

  void write_safety() {
    Items hazards = warnings_.hazards();
    Items weaknesses = warnings_.weaknesses();
    if (hazards.empty() && weaknesses.empty()) return;
    add({.kind = Kind::kSection, .text = "Safety summary"});
    add_list(
        "Do the steps in order. A warning stands before the step that it is for: read it first. These are the risks:",
        std::move(hazards));
    add_list(
        "The steps do not protect you from the faults below, even when done as written. If you suspect one, do not "
        "begin.",
        std::move(weaknesses));
  }

  void write_conditions() {
    add({.kind = Kind::kSection, .text = "Conditions before you start"});
    for (const StepId id : outline_.numbered) {
      const std::string& person = outline_.steps[id].actor_words;
      if (!person.empty() && std::ranges::count(people_, person) == 0) people_.push_back(person);
    }
    Items conditions = as_items(outline_.conditions, sentence);
    if (!people_.empty()) conditions.push_back({"People", sentence(listed(people_))});
    if (const double duration = analysis_.unchanged.ended - analysis_.began;
        duration > 0 && analysis_.failure().empty())
      conditions.push_back(
          {"Time", fmt::format("{} in simulation. Allow more for the work itself.", span_phrase(duration, 2))});
    Items readings = as_items(instruments_.overview(first_.panel), capitalised);
    if (conditions.empty() && readings.empty()) conditions.push_back({"", "The model sets no conditions."});
    add_list("", std::move(conditions));
    add_list("The readings in this manual are those of a plant that begins with these:", std::move(readings));
    draw(first_, "The plant before you start.");
  }

  void draw(const Moment& moment, std::string caption) {
    if (moment.picture.empty() || moment.picture == drawn_ || picture_bytes_ > kMostPictureBytes) return;
    drawn_ = moment.picture;
    picture_bytes_ += drawn_.size();
    undrawn_ = 0;
    add({.kind = Kind::kFigure, .text = std::move(caption), .svg = drawn_});
  }

  void write_steps(const Sequence& steps, int depth) {
    for (const StepId id : steps) {
      const Step& step = outline_.steps[id];
      if (const auto stage = stages_.find(id); stage != stages_.end()) {
        add({.kind = Kind::kStage, .text = fmt::format("Stage {}: {}", ++stage_count_, spaced(stage->second.name))});
        if (!stage->second.doc.empty()) add({.text = single_spaced(stage->second.doc)});
      }
      if (!step.number.empty()) write_step(id, depth);
      if (step.number.empty() && !step.words.empty()) add({.text = sentence(step.words), .depth = depth});
      const int inner = depth + (step.number.empty() ? 0 : 1);
      for (const Step::Branch& branch : step.branches) {
        if (!branch.words.empty())
          add({.label = capitalised(branch.words) + (branch.steps.empty() ? "." : ":"), .depth = inner});
        write_steps(branch.steps, inner);
      }
      conclude(id, depth);
    }
  }

  /// One that is given again and again is soon not read, so a repeat only points back.
  void warn(Element warning) {
    if (warning.text != warned_.text || warning.items != warned_.items) {
      warned_ = warning;
    } else {
      warning.items = {{"To avoid it", fmt::format("The warning for step {} holds for this step too.", warned_.label)}};
    }
    add(std::move(warning));
  }

  void write_step(StepId id, int depth) {
    const Step& step = outline_.steps[id];
    if (std::optional<Element> warning = warnings_.before(id)) warn(std::move(*warning));
    const bool is_simple = step.branches.empty();
    const std::string words = instruction_of(step) + (is_simple ? "" : ":");
    const bool is_named =
        people_.size() > 1 && is_simple && step.kind != Step::Kind::kWait && !step.actor_words.empty();
    Element element{.kind = Kind::kStep,
                    .label = step.number,
                    .text = sentence(is_named ? step.actor_words + ": " + words : words),
                    .depth = depth};
    if (!step.note.empty() && std::ranges::count(notes_, step.note) == 0)
      element.items.push_back({"", notes_.emplace_back(step.note)});
    if (const auto passage = analysis_.unchanged.passages.find(id);
        passage != analysis_.unchanged.passages.end() && is_simple) {
      const double duration = passage->second.ended.value_or(0) - passage->second.began;
      const bool is_stated = step.kind == Step::Kind::kWait && !step.code.starts_with("wait until");
      if (duration >= kNotableDuration && !is_stated)
        element.items.push_back({"Time", fmt::format("about {}.", span_phrase(duration, 2))});
    }
    if (const std::string readings = is_simple ? expectation(id) : ""; !readings.empty())
      element.items.push_back({"Expect", readings});
    if (std::string advice = warnings_.catches(id); !advice.empty())
      element.items.push_back({"If it fails", std::move(advice)});
    add(std::move(element));
  }

  /// The readings that differ from those that the reader was last given.
  std::string expectation(StepId id) {
    const auto moment = moments_.find(id);
    if (moment == moments_.end()) return "";
    const std::vector<std::string> readings = instruments_.changes(told_, moment->second.panel, moment->second.soon);
    return readings.empty() ? "" : fmt::format("{}.", fmt::join(readings, "; "));
  }

  /// What follows a step and all that is within it.
  void conclude(StepId id, int depth) {
    const Step& step = outline_.steps[id];
    if (const auto moment = moments_.find(id); moment != moments_.end()) {
      if (std::string readings = step.branches.empty() ? "" : expectation(id); !readings.empty())
        add({.label = fmt::format("After step {}, expect", step.number),
             .text = std::move(readings),
             .depth = depth + 1});
      last_ = &moment->second;
      last_number_ = step.number;
      ++undrawn_;
    }
    const bool is_short = milestones_.size() <= kMostStepsDrawn;
    const bool ends_stage =
        std::ranges::count(stage_ends_, id) > 0 || undrawn_ >= milestones_.size() / kMostStepsDrawn + 4;
    if (undrawn_ > 0 && (is_short || ends_stage || id == outline_.top.back()))
      draw(*last_, fmt::format("The plant after step {}.", last_number_));
  }

  void write_results() {
    if (!analysis_.failure().empty()) return;
    Items results = as_items(outline_.results, sentence);
    Items readings = as_items(instruments_.overview(last_->panel), capitalised);
    if (results.empty() && readings.empty()) return;
    add({.kind = Kind::kSection, .text = "When you have finished"});
    add_list("Check that:", std::move(results));
    add_list("Expect these readings:", std::move(readings));
  }

  void write_basis() {
    add({.kind = Kind::kSection, .text = "How this manual was made"});
    add({.text = fmt::format(
             "The procedure was simulated {} times: as written, and with each step skipped, swapped with its "
             "neighbour, "
             "early, and up to {} late{}. The warnings tell what happened in those runs. They cover only the hazards "
             "and "
             "faults that the model has, and one mistake at a time. The rules of your site still apply.",
             analysis_.runs, span_phrase(analysis_.delay),
             analysis_.defects.empty()
                 ? ", with no fault in the plant"
                 : fmt::format(", each with no fault and with {} single fault{}", analysis_.defects.size(),
                               analysis_.defects.size() == 1 ? "" : "s"))});
    if (analysis_.undecided_runs > 0)
      add({.text =
               fmt::format("The simulation could not follow {} of the runs to their end.", analysis_.undecided_runs)});
  }

  const Analysis& analysis_;
  const Outline& outline_;
  const Simulation& start_;
  const Inquiry& inquiry_;
  const Names names_{start_};
  const Warnings warnings_{analysis_, start_, names_};
  const std::shared_ptr<const schematic::Arrangement> arrangement_ = schematic::lay_out(start_);
  Instruments instruments_{names_};

  Sequence milestones_;
  Moment first_;
  std::map<StepId, Moment> moments_;
  std::map<StepId, GoalInfo> stages_;  ///< By their first step.
  Sequence stage_ends_;
  std::vector<std::string> people_;

  // What the reader has been given so far.
  Document document_;
  Element warned_;
  Panel told_;
  const Moment* last_ = nullptr;
  std::string last_number_;
  std::vector<std::string> notes_;
  std::string drawn_;
  std::size_t undrawn_ = 0;
  std::size_t picture_bytes_ = 0;
  int stage_count_ = 0;
};

}  // namespace

Document manual_of(const Analysis& analysis, const Simulation& start, const std::string& origin,
                   const Inquiry& inquiry) {
  return Author(analysis, start, inquiry).write(origin);
}

}  // namespace isqs::procedure

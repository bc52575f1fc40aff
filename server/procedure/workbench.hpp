#pragma once

#include <atomic>

#include "procedure/analysis.hpp"

namespace isqs::procedure {

/// A run of the unchanged procedure, against which mistakes are judged.
struct Control {
  std::optional<Defect> defect;
  Course course;
  std::vector<Harm> later_harms;  ///< With those that come if the plant is watched for as long as a late run takes.
  std::vector<Trial> forks;       ///< As it stood before each of the first outermost steps.
};

/// A mistake, checked and ready to be made.
struct Variant {
  Mistake mistake;
  int from = 0;  ///< The fork from which its script goes on.
  std::shared_ptr<const Script> script;
};

/// One procedure and its plant, with the limits that its runs keep to. Once it is set up, threads may share it.
class Workbench {
 public:
  Workbench(const Simulation& start, const Request& request, const Inquiry& inquiry)
      : start_(start), request_(request), inquiry_(inquiry) {}

  /// Finds the outline that does what the procedure does, and measures it.
  Result<void> set_up();

  const Outline& outline() const { return outline_; }
  double delay() const { return delay_; }
  int runs() const { return runs_; }
  int undecided_runs() const { return undecided_runs_; }

  /// Empty if the fault cannot be set.
  std::optional<Control> control(const std::optional<Defect>& defect, bool with_forks);
  /// Empty if the mistake makes no sense, as where it puts a name before its `let`.
  std::optional<Variant> prepare(const Mistake& mistake) const;
  Course run(const Variant& variant, const Control& control);
  /// The statements that bring a finding about from the start, given the course of the run in which it was found.
  std::string replay_of(const Finding& finding, const Course& course) const;
  /// Runs a finding's script, and notes the causes of its first harm. False if that harm does not come.
  bool confirm(Finding& finding) const;

 private:
  Result<std::shared_ptr<const Script>> statements() const;
  Result<std::shared_ptr<const Script>> check(std::string text) const;
  void choose_outline(const Block& statements, const Course& expected);
  void choose_delay(Trial ended);
  void cut_into_pieces();
  double deadline(const Mistake& mistake, const Course& unchanged) const;
  void conclude(Trial& trial);

  const Simulation& start_;
  const Request& request_;
  const Inquiry& inquiry_;
  Outline outline_;
  std::vector<std::shared_ptr<const Script>> pieces_;  ///< Marked: single outermost steps, and then all the rest.
  double duration_ = 0;
  double delay_ = 0;
  Effort allowance_ = 0;
  std::atomic<int> runs_ = 0;
  std::atomic<int> undecided_runs_ = 0;
};

}  // namespace isqs::procedure

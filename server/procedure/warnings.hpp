#pragma once

#include <optional>
#include <vector>

#include "procedure/analysis.hpp"
#include "procedure/document.hpp"
#include "procedure/names.hpp"

namespace isqs::procedure {

/// Tells a technician what an analysis has found: the hazard, what comes of it, and how to avoid it.
class Warnings {
 public:
  Warnings(const Analysis& analysis, const Simulation& start, const Names& names)
      : analysis_(analysis), start_(start), names_(names) {}

  /// Empty if no mistake in the step does harm.
  std::optional<Element> before(StepId step) const;
  /// Empty unless the procedure fails or does harm as it is written.
  std::optional<Element> against_procedure() const;
  /// Each grave harm, with the steps that guard against it.
  std::vector<Element::Item> hazards() const;
  /// The faults under which the procedure does harm as it is written.
  std::vector<Element::Item> weaknesses() const;
  /// The faults that bring the procedure to a stop at this step, as a sentence; empty if there are none.
  std::string catches(StepId step) const;

 private:
  std::string doc_of(const Harm& harm) const;
  std::string harm_phrase(const std::vector<Harm>& harms) const;
  std::string size_phrase(const Defect& defect) const;
  std::string defect_phrase(const std::vector<Defect>& defects) const;
  std::string mistake_phrase(const Mistake& mistake, StepId step) const;
  std::string outcome(const Finding& finding, StepId step) const;
  std::string reason(const Finding& finding) const;
  std::string avoidance(const std::vector<const Finding*>& findings, StepId step) const;

  const Analysis& analysis_;
  const Simulation& start_;
  const Names& names_;
};

}  // namespace isqs::procedure

#include "proof/prover.hpp"

#include <algorithm>
#include <deque>

#include "proof/inquest.hpp"
#include "proof/step.hpp"

namespace isqs {
namespace proof {
namespace {

using Box = std::map<int, Interval>;
using Kind = Finding::Kind;

constexpr std::size_t kMostBoxes = 256;

/// One box for each way of giving whole numbers to the ranges that take only those.
std::deque<Box> first_boxes(const Automaton& automaton) {
  std::deque<Box> boxes(1);
  for (const Automaton::Range& range : automaton.ranges()) {
    for (Box box : std::exchange(boxes, {})) {
      if (!range.whole) {
        box[range.slot] = {range.low, range.high};
        boxes.push_back(box);
      }
      for (Rational value = -(-range.low).floor(); range.whole && value <= range.high; value = value + 1) {
        box[range.slot] = {value, value};
        boxes.push_back(box);
        if (boxes.size() > kMostBoxes) throw Trouble{"`" + range.name + "` takes too many whole numbers"};
      }
    }
  }
  if (boxes.empty()) throw Trouble{"a range has no whole number in it"};
  return boxes;
}

/// Decides a plot over all the ranges. Where one acts nonlinearly it is cut up, until bounds are narrow enough for a
/// proof or one of its values gives a violation.
class Subdivision {
 public:
  Subdivision(const Conjecture& conjecture, const Automaton& automaton, const Plot& plot)
      : conjecture_(conjecture), automaton_(automaton), plot_(plot), outlook_{.ignored = ignorable_slots(automaton)} {}

  Finding run(const Budget& budget) {
    Finding all{Kind::kProved};
    std::deque<Box> boxes = first_boxes(automaton_);
    for (std::size_t count = 0; !boxes.empty(); ++count, boxes.pop_front()) {
      Conclusion found = decide(boxes.front(), boxes.size() > 1 ? budget.share(0.5) : budget);
      const std::optional<int> slot = found.suspect ? widest_bent(boxes.front()) : std::nullopt;
      if (slot && count < kMostBoxes && !budget.is_spent()) {
        if (std::optional<Finding> exact = try_values(boxes.front(), *found.suspect, budget)) return std::move(*exact);
        const Interval whole = boxes.front().at(*slot);
        const Rational middle = (*whole.low + *whole.high) / 2;
        boxes.emplace_back(boxes.front())[*slot].high = middle;
        boxes.emplace_back(boxes.front())[*slot].low = middle;
      } else if (found.finding.kind == Kind::kUndecided) {
        if (all.kind == Kind::kProved || found.finding.time < all.time) all = std::move(found.finding);
      } else if (found.finding.kind != Kind::kProved) {
        return std::move(found.finding);
      }
    }
    return all;
  }

 private:
  Conclusion decide(const Box& box, const Budget& budget) {
    outlook_.box = box;
    return hold_inquest(conjecture_, automaton_, plot_, outlook_, budget);
  }

  /// For its share of its range.
  std::optional<int> widest_bent(const Box& box) const {
    std::optional<int> widest;
    Rational most = 0;
    for (const Automaton::Range& range : automaton_.ranges()) {
      const Interval& part = box.at(range.slot);
      if (!outlook_.bent.contains(range.slot) || part.is_point()) continue;
      const Rational share = (*part.high - *part.low) / (range.high - range.low);
      if (share > most) widest = range.slot;
      most = std::max(most, share);
    }
    return widest;
  }

  /// What rules out a proof when the ranges that act nonlinearly are at the suspect's values, or at their ends.
  std::optional<Finding> try_values(const Box& box, const Witness& suspect, const Budget& budget) {
    for (const int end : {0, -1, 1}) {
      Box narrow = box;
      for (const int slot : outlook_.bent) {
        Interval& part = narrow.at(slot);
        const Rational value = end == 0 && suspect.start.contains(slot) ? suspect.start.at(slot)
                               : end < 0                                ? *part.low
                                                                        : *part.high;
        part = {value, value};
      }
      Conclusion found = decide(narrow, budget.share(0.2));
      const Kind kind = found.finding.kind;
      if (kind == Kind::kRefuted || (kind == Kind::kRefused && !found.suspect)) return std::move(found.finding);
      if (std::exchange(tried_ends_, end == 1 || tried_ends_)) break;
    }
    return std::nullopt;
  }

  const Conjecture& conjecture_;
  const Automaton& automaton_;
  const Plot& plot_;
  Outlook outlook_;
  bool tried_ends_ = false;
};

Finding decide(const Conjecture& conjecture, const Budget& budget) {
  const std::vector<Plot> plots = plots_against(*conjecture.formula);
  const Automaton automaton(conjecture);
  Finding all{Kind::kProved};
  for (std::size_t i = 0; i < plots.size(); ++i) {
    Finding found = Subdivision(conjecture, automaton, plots[i]).run(i + 1 < plots.size() ? budget.share(0.6) : budget);
    if (found.kind == Kind::kRefuted) return found;
    if (found.kind > all.kind || (found.kind == all.kind && found.time < all.time)) all = std::move(found);
  }
  return all;
}

}  // namespace
}  // namespace proof

Finding prove(const Conjecture& conjecture, const ProofLimits& limits) {
  try {
    return proof::decide(conjecture, proof::Budget(limits));
  } catch (const proof::Trouble& trouble) {
    return {.reason = trouble.reason};
  }
}

}  // namespace isqs

#pragma once

#include <optional>
#include <vector>

#include "solver/instant.hpp"

namespace isqs {

/// How one quantity answers to small changes that have stood for a time of about `1 / s`, from one adjoint solve with
/// dF/dx + s dF/dx'. What acts at once and what acts through stores are so measured on one scale.
struct Influence {
  /// By row, with a last for no row. Adding `r` to a row changes the quantity by `-weight * r`.
  std::vector<double> weights;
  /// By column: how much of a change in its earlier value would still show. Only stores and what is undetermined have
  /// any.
  std::vector<double> memory;
  /// By row: whether it both decides the quantity and depends on it.
  std::vector<bool> in_loop;
};

/// `gradient` is the quantity's, by column. Nothing if the rows cannot be made regular at the instant's point.
std::optional<Influence> find_influence(Instant& instant, bool is_singular, const SparseVector& gradient, double s);

/// What the rows of one part add to a quantity.
struct Contribution {
  bool touches = false;  ///< Some row of its has weight.
  double activity = 0;   ///< The size of its weighted terms.
  double injection = 0;  ///< What it would add with all unknowns at zero, to first order.
};

/// By lane.
std::vector<Contribution> contributions(const Instant& instant, const Batch& batch, const Influence& influence);
/// For each lane, the change in the quantity if its `known` had the value in `others`.
std::vector<double> effects(const Instant& instant, const Batch& batch, const Influence& influence, int known,
                            const std::vector<double>& others);

}  // namespace isqs

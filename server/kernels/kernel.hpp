#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "kernels/fragment.hpp"
#include "kernels/routine.hpp"

namespace isqs {

/// A compiled fragment. Its columns are the unknowns that elimination left; its rows are the equations that were
/// left, and then the terms. It never changes as far as a caller can tell, and threads may share it.
class Kernel {
 public:
  struct Entry {
    int row = 0;
    int column = 0;
    int order = 0;           ///< Of the column's derivative.
    bool constant = false;   ///< While time passes.
    bool nonlinear = false;  ///< It depends on that same derivative.
  };

  /// The rows, differentiated some number of times.
  struct Layer {
    std::vector<NodeId> rows;
    Routine residuals;
    std::vector<Entry> entries;
    Routine jacobian;  ///< One output for each entry.
  };

  /// A row that says no more than that one of the fragment's own variables equals a potential.
  struct Alias {
    int row = 0;
    int variable = 0;
    int potential = 0;
  };

  explicit Kernel(Fragment fragment);

  const Fragment& fragment() const { return fragment_; }
  int columns() const { return static_cast<int>(unknown_of_column_.size()); }
  int rows() const { return static_cast<int>(equation_of_row_.size() + fragment_.terms.size()); }
  int knowns() const { return fragment_.knowns; }
  int highest_order() const { return highest_order_; }

  const std::vector<int>& unknown_of_column() const { return unknown_of_column_; }
  const std::vector<int>& equation_of_row() const { return equation_of_row_; }
  const std::vector<Alias>& aliases() const { return aliases_; }

  /// The unknowns that were eliminated, and their values in terms of the columns.
  const std::vector<int>& eliminated() const { return eliminated_; }
  const Routine& eliminated_values() const { return eliminated_values_; }
  const Graph& graph() const { return graph_; }
  NodeId definition(int nth_eliminated) const { return definitions_[nth_eliminated]; }

  const Layer& layer(int order) const;

 private:
  Layer compile_layer(std::vector<NodeId> rows) const;
  void find_aliases(const std::vector<NodeId>& rows);

  Fragment fragment_;
  Graph graph_;
  std::vector<int> unknown_of_column_;
  std::vector<int> equation_of_row_;
  std::vector<Alias> aliases_;
  std::vector<int> eliminated_;
  std::vector<NodeId> definitions_;
  Routine eliminated_values_;
  int highest_order_ = 0;

  // Differentiated layers are compiled when an assembly first needs them.
  mutable std::mutex mutex_;
  mutable Graph layer_graph_;
  mutable std::deque<Layer> layers_;
};

/// Compiles each distinct fragment once. A world and its forks share one.
class KernelCache {
 public:
  std::shared_ptr<const Kernel> compile(Fragment fragment);
  int size() const;

 private:
  mutable std::mutex mutex_;
  std::unordered_multimap<std::uint64_t, std::shared_ptr<const Kernel>> kernels_;
  std::size_t sweep_at_ = 1024;
};

}  // namespace isqs

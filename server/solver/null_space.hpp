#pragma once

#include <functional>
#include <vector>

#include "solver/elimination.hpp"

namespace isqs {

/// A basis of null vectors in which each vector has an index of its own, where all the others are zero.
class NullSpace {
 public:
  /// `doubled` may be empty, or hold the same vectors of a matrix pencil at twice the value of its variable.
  explicit NullSpace(std::vector<SparseVector> vectors, std::vector<SparseVector> doubled = {});

  int size() const { return static_cast<int>(vectors_.size()); }
  const SparseVector& operator[](int vector) const { return vectors_[vector]; }
  /// The power of the pencil's variable in one component: how often it stands differentiated.
  int power(int vector, int index) const;

  /// Gives each vector the index for which `better(vector, index, best so far)` held last, and returns those.
  std::vector<int> separate(const std::function<bool(int, int, int)>& better);

 private:
  std::vector<SparseVector> vectors_;
  std::vector<SparseVector> doubled_;
};

/// `sum += factor * vector`, without what cancels.
void add_multiple(SparseVector& sum, double factor, const SparseVector& vector);

}  // namespace isqs

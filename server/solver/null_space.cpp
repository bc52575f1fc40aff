#include "solver/null_space.hpp"

#include <cmath>

namespace isqs {
namespace {

constexpr double kCancelled = 1e-11;

void clear_index(std::vector<SparseVector>& vectors, int owner, int index) {
  const auto pivot = vectors[owner].find(index);
  if (pivot == vectors[owner].end()) return;
  for (int other = 0; other < std::ssize(vectors); ++other) {
    const auto found = vectors[other].find(index);
    if (other == owner || found == vectors[other].end()) continue;
    add_multiple(vectors[other], -found->second / pivot->second, vectors[owner]);
  }
}

}  // namespace

void add_multiple(SparseVector& sum, double factor, const SparseVector& vector) {
  for (const auto& [index, value] : vector) {
    const double term = factor * value;
    sum[index] += term;
    if (std::fabs(sum[index]) <= kCancelled * std::fabs(term)) sum.erase(index);
  }
}

NullSpace::NullSpace(std::vector<SparseVector> vectors, std::vector<SparseVector> doubled)
    : vectors_(std::move(vectors)), doubled_(std::move(doubled)) {}

int NullSpace::power(int vector, int index) const {
  if (doubled_.empty()) return 0;
  const auto found = doubled_[vector].find(index);
  if (found == doubled_[vector].end()) return 0;
  return static_cast<int>(std::lround(std::log2(std::fabs(found->second / vectors_[vector].at(index)))));
}

std::vector<int> NullSpace::separate(const std::function<bool(int, int, int)>& better) {
  std::vector<int> chosen;
  for (int vector = 0; vector < size(); ++vector) {
    int best = -1;
    for (const auto& [index, value] : vectors_[vector]) {
      if (best < 0 || better(vector, index, best)) best = index;
    }
    chosen.push_back(best);
    clear_index(vectors_, vector, best);
    if (!doubled_.empty()) clear_index(doubled_, vector, best);
  }
  return chosen;
}

}  // namespace isqs

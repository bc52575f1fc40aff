#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "kernels/kernel.hpp"
#include "world/records.hpp"

namespace isqs {

/// What has been compiled for a program so far. A world shares it with its forks, across threads, and nothing in it
/// can change a result.
class Library {
 public:
  KernelCache& kernels() { return kernels_; }

  std::shared_ptr<const Layout> layout(const Definition& definition) const;
  void remember(std::shared_ptr<const Layout> layout);

  /// `situation` is all that makes one instance's equations differ from another's.
  std::shared_ptr<const Lowered> body(const Definition& definition, const std::vector<int>& situation) const;
  void remember(const Definition& definition, std::vector<int> situation, std::shared_ptr<const Lowered> body);

  /// The number that stands for a text, and back.
  double number_of(const std::string& text);
  std::string text_of(double number) const;

 private:
  KernelCache kernels_;
  mutable std::mutex mutex_;
  std::unordered_map<const Definition*, std::shared_ptr<const Layout>> layouts_;
  std::unordered_map<const Definition*, std::map<std::vector<int>, std::shared_ptr<const Lowered>>> bodies_;
  std::unordered_map<double, std::string> texts_;
};

}  // namespace isqs

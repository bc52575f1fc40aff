#pragma once

#include <map>
#include <string>
#include <vector>

#include "language/program.hpp"

namespace isqs::procedure {

/// The arguments and loop variables of one body that are known beforehand, and so can be written into its text.
class Bindings {
 public:
  Bindings() = default;
  explicit Bindings(const std::vector<const Block*>& bodies);

  void bind(int local, std::string code) { values_[local] = std::move(code); }
  void unbind(int local) { values_.erase(local); }
  /// Null if it is not known.
  const std::string* find(int local) const;

  /// The text at a place in the body, with what is known filled in.
  std::string code(Location location) const;
  /// Likewise, in a form that can stand for a name.
  std::string operand(const Expression& expression) const;
  /// Whether it has the same value whenever it is worked out.
  bool is_fixed(const Expression& expression) const;

 private:
  void note(const Block& block);
  void note(const ExpressionPtr& expression);

  std::map<std::pair<const SourceFile*, int>, const Expression*> uses_;  ///< Of locals, by file and offset.
  std::map<int, std::string> values_;
};

}  // namespace isqs::procedure

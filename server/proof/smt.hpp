#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "proof/path.hpp"

// Forms and proof obligations as SMT-LIB text.
namespace isqs::proof {

/// Writes forms, and remembers their variables.
class Writer {
 public:
  std::string text(const Form& form);
  std::string text(const Constraint& constraint);
  std::string conjunction(const std::vector<Constraint>& constraints);
  /// A predicate of the forms, in the order of their keys.
  std::string application(const std::string& predicate, const std::map<int, Form>& arguments);

  /// `(v1 Real) (v7 Real)`, for the variables so far.
  std::string parameters() const;
  /// A `declare-const` for each.
  std::string declarations() const;

 private:
  std::set<int> variables_;
};

/// All the ways through a step, with the premises that they share written once.
class Ways {
 public:
  /// `goal` has to hold at its end, unless it is empty.
  void add(const Path& path, std::string goal);
  /// A formula that has no solution just if each way reaches its goal, and no way was wrongly left out.
  std::string flaw(Writer& writer) const { return flaw(writer, 0); }

 private:
  struct Fork {
    Path::Premise premise;
    std::vector<std::size_t> next;
    std::set<std::string> goals;
  };

  std::string flaw(Writer& writer, std::size_t fork) const;

  std::vector<Fork> forks_{1};
};

/// Commands that print `unsat` if the formula has no solution.
std::string refutation_of(const std::string& formula);
/// Whether Z3 has answered `unsat` so many times, and nothing else.
bool is_all_unsat(const std::string& answers, std::size_t count);

}  // namespace isqs::proof

#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "language/error.hpp"
#include "language/source.hpp"

namespace isqs::language {

/// Thrown to abandon one member, statement or declaration. It never leaves this library.
struct Mistake : std::exception {
  /// The consequence of a mistake that has been reported already.
  Mistake() = default;
  Mistake(Location where, std::string problem, std::string remedy = {}, Reason kind = Reason::kInvalidStatement)
      : location(where), message(std::move(problem)), advice(std::move(remedy)), reason(kind) {}

  const char* what() const noexcept override { return message.c_str(); }

  Location location;
  std::string message;
  std::string advice;
  Reason reason = Reason::kInvalidStatement;
};

/// The mistakes found so far.
class Diagnostics {
 public:
  void report(const Mistake& mistake);

  /// Runs a step, and reports the mistake that ends it, if one does. Once the list is full, every step fails unrun.
  template <class Step>
  bool attempt(const Step& step) {
    if (full()) return false;
    try {
      step();
      return true;
    } catch (const Mistake& mistake) {
      report(mistake);
      return false;
    }
  }

  bool empty() const { return mistakes_.empty(); }
  /// Whether there are so many mistakes and consequences that costly advice is no longer worth finding.
  bool swamped() const;
  const Mistake& first() const { return mistakes_.front(); }
  std::vector<Mistake>& mistakes() { return mistakes_; }
  /// All of them in the order of the text, with the reason of the first.
  Error error() const;

 private:
  bool full() const;

  std::vector<Mistake> mistakes_;
  std::size_t reports_ = 0;
};

/// Finds, among the names offered, the one that a misspelt word most likely meant.
class Spelling {
 public:
  explicit Spelling(std::string_view word);

  void offer(std::string_view name);
  /// "Did you mean `level`?", or else the fallback.
  std::string advice(std::string fallback = {}) const;

 private:
  std::string word_;
  std::string best_;
  std::size_t best_distance_;
};

/// Gives a variable another value until the end of a block, however that ends.
template <class T>
class Override {
 public:
  Override(T& variable, std::type_identity_t<T> value)
      : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { variable_ = std::move(before_); }

 private:
  T& variable_;
  T before_;
};

/// From the start of one location to the end of another.
inline Location span(Location first, Location last) {
  return {first.file, first.offset, last.offset + last.length - first.offset};
}

/// The text at a location on one line, shortened if it is long, for quoting in a message.
std::string excerpt(Location location);

/// "1 equation", "2 equations".
std::string counted(std::size_t number, std::string_view noun);

}  // namespace isqs::language

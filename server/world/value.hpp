#pragma once

#include <memory>
#include <span>
#include <vector>

#include "kernels/graph.hpp"

namespace isqs {

struct Script;

/// A number, or a node of the graph that an evaluator is building. Truth values, texts and references to parts are
/// all numbers.
struct Term {
  double number = 0;
  NodeId node = -1;

  bool is_number() const { return node < 0; }
};

/// A scalar or a vector of terms.
class Value {
 public:
  Value() = default;
  Value(Term scalar) : scalar_(scalar) {}
  explicit Value(double number) : scalar_{number} {}
  explicit Value(std::vector<Term> elements) : elements_(std::move(elements)), is_vector_(true) {}

  bool is_vector() const { return is_vector_; }
  int size() const { return static_cast<int>(terms().size()); }
  std::span<const Term> terms() const { return is_vector_ ? std::span(elements_) : std::span(&scalar_, 1); }
  std::span<Term> terms() { return is_vector_ ? std::span(elements_) : std::span(&scalar_, 1); }
  /// A scalar stands for itself at every index.
  Term operator[](int index) const { return is_vector_ ? elements_[index] : scalar_; }
  Term scalar() const { return scalar_; }
  double number() const { return scalar_.number; }

 private:
  Term scalar_;
  std::vector<Term> elements_;
  bool is_vector_ = false;
};

/// Where an expression stands: whose members it names, and its locals.
struct Frame {
  int self = 0;
  std::vector<Value> locals;
  std::shared_ptr<const Script> script;  ///< Keeps the text alive, where it is not the program's.
  double actor = 0;                      ///< The reference of the part that acts, or 0 for none.
  bool as_actor = false;                 ///< It sees a sensor only while the sensor's `when` holds for the actor.

  void bind(int local, Value value) {
    if (local >= std::ssize(locals)) locals.resize(local + 1);
    locals[local] = std::move(value);
  }
};

}  // namespace isqs

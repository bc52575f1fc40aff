#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "proof/smt.hpp"
#include "proof/step.hpp"
#include "proof/witness.hpp"

namespace isqs::proof {

/// Finds the states that can be reached, as a union of polyhedra, exactly. Once no step leads out of them they are an
/// inductive invariant. A timed quest takes the earliest first, and any other the nearest.
class Reach {
 public:
  /// Is told of each violation, and of each trouble with its reason.
  using Report = std::function<void(const Ending&, const std::function<Witness()>&)>;

  explicit Reach(Quest quest);

  bool is_closed() const { return open_.empty(); }
  /// Takes one more set of states through a step. It may be called again after the outlook's `tick` has thrown.
  void step(const Report& report);

  std::size_t size() const { return nodes_.size(); }
  /// How many steps lead to the next set.
  int depth() const { return nodes_[open_.begin()->second].depth; }
  /// An execution that leads there.
  Witness lead() const { return witness_to(open_.begin()->second, nullptr); }
  /// Of a timed quest: all that can happen before then has been found.
  double time_covered() const { return open_.begin()->first.to_double(); }
  /// Whether its numbers have grown too long to go on with.
  bool is_overgrown() const { return overgrown_; }
  std::size_t bytes() const { return bytes_ + 2 * obligations_.size(); }
  /// The slots that have had many values in locations, as counters do.
  std::set<int> counters() const;

  /// Commands that make Z3 check every step so far, and how many times it has to answer `unsat`.
  std::pair<std::string, std::size_t> certificate() const;

 private:
  struct Node {
    State state;
    Polyhedron region;
    Point sample;
    std::size_t parent = 0;
    Link link;  ///< From the parent.
    int depth = 0;
    Rational rank;
  };

  void restart();
  /// The node that contains where an ending leads, which is added if there is none.
  std::size_t land(std::size_t from, Ending& ending);
  void add(Node node, const std::string& bucket);
  std::string membership(std::size_t node, const std::map<int, Form>& forms);
  void oblige(std::size_t node, const std::string& flaw);
  Witness witness_to(std::size_t node, const Link* last) const;

  Quest quest_;
  std::deque<Node> nodes_;
  std::unordered_map<std::string, std::vector<std::size_t>> buckets_;
  std::set<std::pair<Rational, std::size_t>> open_;
  Writer writer_;
  std::string obligations_;
  std::size_t checks_ = 0;
  std::size_t bytes_ = 0;
  bool overgrown_ = false;
};

}  // namespace isqs::proof

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "actions/simulation.hpp"
#include "cognition/happening.hpp"
#include "cognition/inquiry.hpp"

namespace isqs {

/// A value that ends up otherwise because of the statements.
struct Difference {
  std::string path;
  Reading value;  ///< With the statements. Empty for what does not exist.
  Reading otherwise;
  std::string shown;  ///< For people: `3 atm`.
  std::string shown_otherwise;
};

/// The course of one variable in one copy.
struct Course {
  std::string path;
  std::vector<double> times;
  std::vector<double> values;  ///< NaN where it does not exist.
};

/// What one alternative changes. Whatever happens with and without it alike is left out.
struct Alternative {
  std::string statements;
  std::optional<Error> failure;    ///< Why the statements were refused or failed. What they did before that stands.
  std::optional<Error> stopped;    ///< Why the world stops with them.
  double reached = 0;              ///< The time of the `differences`: the last that both copies reach.
  bool complete = true;            ///< False if the question was stopped first.
  std::vector<Happening> events;   ///< Those that happen only with the statements, or at another time.
  std::vector<Happening> averted;  ///< Those that happen only without them, or at another time.
  std::vector<Difference> differences;
  std::vector<Course> courses;
};

/// The answer to `what if`.
struct WhatIfAnswer {
  double time = 0;
  double duration = 0;
  std::optional<Error> stopped;           ///< Why the world stops within that time if nothing is done.
  std::vector<Alternative> alternatives;  ///< In the order asked.
  std::vector<Course> courses;            ///< If nothing is done.
};

/// Runs a copy with each text of statements, and one without, for `duration` seconds. A mistake in the only
/// alternative fails the question; among several, it is that alternative's `failure`. `traced` are the variables
/// whose courses it gives.
Result<WhatIfAnswer> what_if(const Simulation& simulation, const std::vector<std::string>& alternatives,
                             double duration, const Inquiry& inquiry, const std::vector<std::string>& traced = {});

/// Lines of text, each ended by a line feed.
std::string in_english(const WhatIfAnswer& answer);

}  // namespace isqs

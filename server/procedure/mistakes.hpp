#pragma once

#include <vector>

#include "procedure/script.hpp"
#include "procedure/trial.hpp"

namespace isqs::procedure {

/// Each step left out, each pair of neighbours swapped, and each step as early as can be and `delay` late. Then each
/// stretch left out as a whole.
std::vector<Mistake> mistakes_in(const Outline& outline, double delay);

/// Whether a mistake could make a difference to a run that otherwise takes this course.
bool bears_on(const Mistake& mistake, const Course& unchanged);
/// How early or late a mistake makes its step, in a run that otherwise takes this course.
double amount_of(const Mistake& mistake, const Course& unchanged);
/// The same mistake, made fewer seconds early or late.
Mistake lessened(Mistake mistake, double seconds);
/// Round times below `seconds`, rising.
std::vector<double> round_times_below(double seconds);

}  // namespace isqs::procedure

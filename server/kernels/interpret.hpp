#pragma once

#include "kernels/routine.hpp"
#include "kernels/tape.hpp"

namespace isqs {

/// Applies one operation to `count` values of each operand.
using OperationLoop = void (*)(int count, const double* a, const double* b, const double* c, double* out);

OperationLoop loop_for(Op op);

/// The portable reference for `Routine::store` and `Routine::accumulate`. Sums are taken instance by instance.
void interpret(const Tape& tape, const Lanes& lanes, const Point& point, double* out);
void interpret(const Tape& tape, const Lanes& lanes, const Point& point, const int* rows, int unwanted, double* out);
void interpret(const Tape& tape, const Lanes& lanes, const Points& points, const int* rows, int unwanted, Quad* out);

}  // namespace isqs

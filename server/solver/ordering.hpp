#pragma once

namespace isqs {

/// Orders a block of a sparse matrix for elimination, and estimates the entries of its lower factor; 0 on failure.
///
/// Minimum degree alone eats a chain from one end, so that each step of a solve waits for the one before. Taking every
/// other link first doubles a chain's fill, and lets the processor overlap the steps.
int order_block(int size, const int* column_starts, const int* rows, int* order);

}  // namespace isqs

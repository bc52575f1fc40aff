#pragma once

namespace isqs {

/// For a command that builds one world and ends: has the heap grow by huge pages, and never shrink.
/// Touching fresh memory a small page at a time is a third of what building a large plant costs.
void reserve_heap();

}  // namespace isqs

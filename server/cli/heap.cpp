#include "cli/heap.hpp"

#ifdef __linux__
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

#include <cstdlib>

namespace isqs {

// Only addresses are reserved. Each call is a hint, and all goes on as before where one is refused.
void reserve_heap() {
#ifdef __GLIBC__
  constexpr int kMegabyte = 1 << 20;
  mallopt(M_MMAP_THRESHOLD, 32 * kMegabyte);
  mallopt(M_TRIM_THRESHOLD, 512 * kMegabyte);
  mallopt(M_TOP_PAD, 256 * kMegabyte);
  char* const start = static_cast<char*>(sbrk(0));
  void* volatile beyond_the_end = std::malloc(kMegabyte);
  std::free(beyond_the_end);
  mallopt(M_TOP_PAD, kMegabyte);
  madvise(start, static_cast<char*>(sbrk(0)) - start, MADV_HUGEPAGE);
#endif
}

}  // namespace isqs

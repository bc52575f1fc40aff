#include "cli/exit_status.hpp"

#include <cstdio>

namespace isqs {

int report(const Error& error, int status) {
  std::fwrite(error.message.data(), 1, error.message.size(), stderr);
  if (!error.message.ends_with('\n')) std::fputc('\n', stderr);
  return status;
}

}  // namespace isqs

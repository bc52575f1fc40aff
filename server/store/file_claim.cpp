#include "store/file_claim.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <system_error>
#include <thread>

namespace isqs {
namespace {

/// Just past the bytes that SQLite locks. A lock on the file itself holds under any of its names.
constexpr off_t kClaimedByte = 0x40000000 + 512;
/// A server that was killed a moment ago may still be on its way out.
constexpr int kTries = 50;
constexpr std::chrono::milliseconds kPause{20};

Error cannot(std::string_view deed, const std::string& path) {
  return {Reason::kStorage,
          fmt::format("cannot {} the database {}: {}", deed, path, std::generic_category().message(errno))};
}

}  // namespace

Result<std::unique_ptr<FileClaim>> FileClaim::make(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644);
  if (descriptor < 0) return cannot("open", path);
  auto claim = std::make_unique<FileClaim>(descriptor);
  for (int tries = 0; tries < kTries; ++tries) {
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = kClaimedByte, .l_len = 1};
    if (fcntl(descriptor, F_OFD_SETLK, &lock) == 0) return claim;
    if (errno != EAGAIN && errno != EACCES) return cannot("lock", path);
    std::this_thread::sleep_for(kPause);
  }
  return Error{Reason::kStorage,
               fmt::format("the database {} is in use by another isqs server, and was left as it is. Stop that "
                           "server, or give this one a file of its own with --db",
                           path)};
}

FileClaim::~FileClaim() { close(descriptor_); }

}  // namespace isqs

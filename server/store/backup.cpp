// Copying a database that is in use.

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "store/database.hpp"
#include "store/store.hpp"

namespace isqs {
namespace {

namespace fs = std::filesystem;

Error cannot_write(const std::string& path) {
  if (errno == EEXIST) return {Reason::kStorage, fmt::format("{} exists already, and was left as it is", path)};
  return {Reason::kStorage, fmt::format("cannot write {}: {}", path, std::generic_category().message(errno))};
}

/// Takes no other file's place, also on a file system that cannot promise that.
bool give_name(const std::string& from, const std::string& to) {
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return true;
  return errno == EINVAL && access(to.c_str(), F_OK) != 0 && std::rename(from.c_str(), to.c_str()) == 0;
}

void sync_folder_of(const std::string& path) {
  std::error_code ignored;
  const int folder = ::open(fs::absolute(path, ignored).parent_path().c_str(), O_RDONLY | O_CLOEXEC);
  if (folder < 0) return;
  fsync(folder);
  close(folder);
}

}  // namespace

Result<void> Store::back_up(const std::string& path) const {
  // SQLite would take a log that was left under that name for the copy's own.
  for (const std::string& taken : {path, path + "-wal"}) {
    if (access(taken.c_str(), F_OK) != 0) continue;
    errno = EEXIST;
    return cannot_write(taken);
  }
  // The name is given last, so that a file which has it is whole.
  std::string partial = path + ".partial-XXXXXX";
  const int descriptor = mkstemp(partial.data());
  if (descriptor < 0) return cannot_write(path);
  if (struct stat original{}; stat(database_->path().c_str(), &original) == 0) {
    fchmod(descriptor, (original.st_mode & 0666U) | S_IWUSR);
  }
  close(descriptor);

  Result<void> done = database_->copy_to(partial, path);
  if (done && !give_name(partial, path)) done = cannot_write(path);
  for (const char* ending : {"", "-journal", "-wal", "-shm"}) unlink((partial + ending).c_str());
  if (done) sync_folder_of(path);
  return done;
}

}  // namespace isqs

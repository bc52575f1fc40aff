#include "net/server_token.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "formats/text_file.hpp"
#include "language/check.hpp"
#include "net/join_tokens.hpp"
#include "net/secret.hpp"

namespace isqs {
namespace {

constexpr std::size_t kShortest = 16;
constexpr std::size_t kLongest = 1024;
constexpr int kRandomBytes = 32;

/// The file appears whole or not at all, and if another server makes it meanwhile, that one's stays.
Result<void> make_token_file(const std::string& path) {
  const std::string line = "isqs_" + random_digits(kRandomBytes) + "\n";
  std::string draft = path + ".XXXXXX";
  const int file = mkstemp(draft.data());
  const bool made = file >= 0 && ::write(file, line.data(), line.size()) == std::ssize(line) && fsync(file) == 0 &&
                    (link(draft.c_str(), path.c_str()) == 0 || errno == EEXIST ||
                     rename(draft.c_str(), path.c_str()) == 0);  // Some file systems have no links.
  const int problem = errno;
  if (file >= 0) {
    close(file);
    unlink(draft.c_str());
  }
  if (made) return {};
  return Error{Reason::kStorage,
               fmt::format("cannot make the token file {}: {}", quote(path), std::generic_category().message(problem))};
}

}  // namespace

Result<std::string> check_server_token(std::string_view given) {
  constexpr std::string_view kSpace = " \t\r\n";
  if (given.starts_with("\xEF\xBB\xBF")) given.remove_prefix(3);
  given.remove_prefix(std::min(given.find_first_not_of(kSpace), given.size()));
  given = given.substr(0, given.find_last_not_of(kSpace) + 1);
  if (given.size() < kShortest || given.size() > kLongest ||
      std::ranges::any_of(given, [](unsigned char letter) { return letter <= ' ' || letter > '~'; })) {
    return Error{Reason::kInvalidArgument,
                 fmt::format("the server's token must be {} to {} ASCII characters with no spaces, such as "
                             "`openssl rand -hex 32` gives",
                             kShortest, kLongest)};
  }
  if (is_join_token(given)) return Error{Reason::kInvalidArgument, "a join token cannot be the server's token"};
  return std::string(given);
}

Result<std::string> server_token_in(const std::string& path) {
  if (struct stat file{}; stat(path.c_str(), &file) != 0 && errno == ENOENT) {
    if (auto made = make_token_file(path); !made) return made.error();
    spdlog::info("made a token for this server");
  } else if (S_ISREG(file.st_mode) && (file.st_mode & S_IROTH) != 0) {
    spdlog::warn("any user of this machine can read the token in {}; `chmod 600` prevents that", quote(path));
  }
  const Result<SourceFile> file = read_text_file(path);
  if (!file) return file.error();
  Result<std::string> token = check_server_token(file->text);
  if (!token) return Error{Reason::kInvalidArgument, fmt::format("{}: {}", path, token.error().message)};
  return token;
}

}  // namespace isqs

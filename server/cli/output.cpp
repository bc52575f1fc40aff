#include "cli/output.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "cli/exit_status.hpp"

namespace isqs {
namespace {

Error unwritable(const std::string& name, int problem) {
  return {Reason::kStorage, fmt::format("cannot write to {}: {}", name, std::strerror(problem))};
}

}  // namespace

Output::Output() : stream_(stdout, &std::fflush) {}

Result<Output> Output::open(const std::string& path) {
  std::FILE* stream = std::fopen(path.c_str(), "wb");
  if (stream == nullptr) return unwritable(path, errno);
  Output output;
  output.name_ = path;
  output.stream_ = {stream, &std::fclose};
  return output;
}

void Output::write(std::string_view text) {
  if (!failed() && std::fwrite(text.data(), 1, text.size(), stream_.get()) != text.size()) problem_ = errno;
}

Result<void> Output::flush() {
  if (!failed() && std::fflush(stream_.get()) != 0) problem_ = errno;
  if (failed()) return unwritable(name_, problem_);
  return {};
}

Result<void> write_file(const std::string& path, std::string_view text) {
  Result<Output> output = Output::open(path);
  if (!output) return output.error();
  output->write(text);
  return output->flush();
}

int print(std::string_view text) {
  Output output;
  output.write(text);
  const auto written = output.flush();
  return written ? kExitDone : report(written.error(), kExitFailed);
}

}  // namespace isqs

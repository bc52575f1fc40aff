#pragma once

#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

#include "language/error.hpp"

namespace isqs {

/// A file that a command writes, or standard output. It remembers the first write that failed.
class Output {
 public:
  /// Standard output.
  Output();
  /// Makes the file, or empties it.
  static Result<Output> open(const std::string& path);

  void write(std::string_view text);
  bool failed() const { return problem_ != 0; }
  /// Sends on what is buffered, and tells whether everything so far was written.
  Result<void> flush();

 private:
  std::string name_ = "standard output";
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  int problem_ = 0;
};

/// Makes a file with this text, or replaces the one that is there.
Result<void> write_file(const std::string& path, std::string_view text);

/// Writes text to standard output, and gives the exit status.
int print(std::string_view text);

}  // namespace isqs

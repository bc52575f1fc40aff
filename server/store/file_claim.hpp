#pragma once

#include <memory>
#include <string>

#include "language/error.hpp"

namespace isqs {

/// Marks a database as one server's, until it is dropped or the process ends, however that ends.
///
/// To close any descriptor of a file drops all of SQLite's locks on it, so it must outlast the connections.
class FileClaim {
 public:
  /// Makes the file if there is none.
  static Result<std::unique_ptr<FileClaim>> make(const std::string& path);

  explicit FileClaim(int descriptor) : descriptor_(descriptor) {}
  ~FileClaim();
  FileClaim(const FileClaim&) = delete;
  FileClaim& operator=(const FileClaim&) = delete;

 private:
  int descriptor_;
};

}  // namespace isqs

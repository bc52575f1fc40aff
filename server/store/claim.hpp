#pragma once

#include <memory>
#include <string>

#include "language/error.hpp"

namespace isqs {

/// Marks a database as one server's, until it is dropped or the process ends, however that ends.
///
/// To close any descriptor of a file drops all of SQLite's locks on it, so it must outlast the connections.
class Claim {
 public:
  /// Makes the file if there is none.
  static Result<std::unique_ptr<Claim>> make(const std::string& path);

  explicit Claim(int descriptor) : descriptor_(descriptor) {}
  ~Claim();
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;

 private:
  int descriptor_;
};

}  // namespace isqs

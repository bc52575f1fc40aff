#pragma once

#include <exception>
#include <string>
#include <utility>

#include "language/error.hpp"
#include "language/source.hpp"

namespace isqs {

/// Unwinds to the statement or the settling that will be undone. None leaves `Simulation`.
class Failure : public std::exception {
 public:
  explicit Failure(Error error) : error_(std::move(error)) {}
  Failure(Reason reason, std::string message) : error_{reason, std::move(message)} {}
  Failure(Reason reason, Location location, const std::string& message)
      : error_{reason, location.file == nullptr ? message : located(location, message)}, file_(location.file) {}

  const Error& error() const { return error_; }
  /// The text that it is about, if it is about one place.
  const SourceFile* file() const { return file_; }
  const char* what() const noexcept override { return error_.message.c_str(); }

 private:
  Error error_;
  const SourceFile* file_ = nullptr;
};

/// An expression names something that does not exist at this time.
class Missing : public Failure {
 public:
  Missing(Location location, const std::string& message) : Failure(Reason::kUnknownName, location, message) {}
};

}  // namespace isqs

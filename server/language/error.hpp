#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace isqs {

/// Why something was refused or went wrong. The names that `reason_name` gives are public and stable.
enum class Reason : std::uint8_t {
  kInvalidModel,          ///< Source text with a mistake in it.
  kInvalidStatement,      ///< A statement or expression with a mistake in it.
  kInvalidArgument,       ///< An option or field that makes no sense.
  kUnknownName,           ///< No such part, variable, action or mode.
  kOutOfRange,            ///< A value outside its declared range, or not a finite number.
  kNotAssignable,         ///< A computed value, a following input, or a parameter that decides structure.
  kLocked,                ///< An input whose `unless` holds.
  kPartRemoved,           ///< The part is not in the plant.
  kImpossibleConnection,  ///< Ports that cannot be joined.
  kNameTaken,             ///< `add` of a name that a present part has.
  kContradiction,         ///< The equations conflict.
  kNoSolution,            ///< The equations could not be solved or integrated.
  kInvariantBroken,       ///< A mode's invariant fails and no transition is taken.
  kNeverSettles,          ///< Modes or statements go on for ever within one instant.
  kRecursionLimit,        ///< Actions, functions or definitions nest too deeply.
  kActionFailed,          ///< `fail`, `assert`, `requires` or `ensures`.
  kTimedOut,              ///< `within` ran out.
  kCancelled,             ///< The action was cancelled.
  kWorldStopped,          ///< Time cannot pass until a statement repairs the world.
  kSessionNotFound,
  kActionNotFound,
  kStorage,  ///< The database or a file could not be read or written.
  kParticipantNotFound,
  kSessionEnded,  ///< Stored or deleted, and no longer running.
  kShuttingDown,
  kNotAllowed,       ///< It goes beyond the role of whoever asked.
  kUnclear,          ///< An instruction in English has no meaning, or several.
  kLimitExceeded,    ///< It is past one of the stated limits.
  kUnauthenticated,  ///< The server wants a token, and got none that is valid.
  kInternal,         ///< A fault of isqs itself.
};

/// The reason as clients see it, such as `OUT_OF_RANGE`.
std::string_view reason_name(Reason reason);

struct Error {
  Reason reason = Reason::kInvalidArgument;
  /// In the user's words. A message about a file begins `FILE:LINE:COLUMN:` and may have several lines.
  std::string message;
  /// What those who do not see everything may be told of a failure in the world. If empty, they learn only the reason.
  std::string open_message;
};

/// A value, or the error that stands in its place.
template <class T>
class [[nodiscard]] Result {
 public:
  Result(T value) : content_(std::move(value)) {}
  Result(Error error) : content_(std::move(error)) {}

  explicit operator bool() const { return content_.index() == 0; }
  T& operator*() { return std::get<0>(content_); }
  const T& operator*() const { return std::get<0>(content_); }
  T* operator->() { return &std::get<0>(content_); }
  const T* operator->() const { return &std::get<0>(content_); }
  const Error& error() const { return std::get<1>(content_); }

 private:
  std::variant<T, Error> content_;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Error error) : failed_(true), error_(std::move(error)) {}

  explicit operator bool() const { return !failed_; }
  const Error& error() const { return error_; }

 private:
  bool failed_ = false;
  Error error_;
};

}  // namespace isqs

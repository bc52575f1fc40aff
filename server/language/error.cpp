#include "language/error.hpp"

namespace isqs {

std::string_view reason_name(Reason reason) {
  switch (reason) {
    case Reason::kInvalidModel:
      return "INVALID_MODEL";
    case Reason::kInvalidStatement:
      return "INVALID_STATEMENT";
    case Reason::kInvalidArgument:
      return "INVALID_ARGUMENT";
    case Reason::kUnknownName:
      return "UNKNOWN_NAME";
    case Reason::kOutOfRange:
      return "OUT_OF_RANGE";
    case Reason::kNotAssignable:
      return "NOT_ASSIGNABLE";
    case Reason::kLocked:
      return "LOCKED";
    case Reason::kPartRemoved:
      return "PART_REMOVED";
    case Reason::kImpossibleConnection:
      return "IMPOSSIBLE_CONNECTION";
    case Reason::kNameTaken:
      return "NAME_TAKEN";
    case Reason::kContradiction:
      return "CONTRADICTION";
    case Reason::kNoSolution:
      return "NO_SOLUTION";
    case Reason::kInvariantBroken:
      return "INVARIANT_BROKEN";
    case Reason::kNeverSettles:
      return "NEVER_SETTLES";
    case Reason::kRecursionLimit:
      return "RECURSION_LIMIT";
    case Reason::kActionFailed:
      return "ACTION_FAILED";
    case Reason::kTimedOut:
      return "TIMED_OUT";
    case Reason::kCancelled:
      return "CANCELLED";
    case Reason::kWorldStopped:
      return "WORLD_STOPPED";
    case Reason::kSessionNotFound:
      return "SESSION_NOT_FOUND";
    case Reason::kActionNotFound:
      return "ACTION_NOT_FOUND";
    case Reason::kStorage:
      return "STORAGE";
    case Reason::kParticipantNotFound:
      return "PARTICIPANT_NOT_FOUND";
    case Reason::kSessionEnded:
      return "SESSION_ENDED";
    case Reason::kShuttingDown:
      return "SHUTTING_DOWN";
    case Reason::kNotAllowed:
      return "NOT_ALLOWED";
    case Reason::kLimitExceeded:
      return "LIMIT_EXCEEDED";
    case Reason::kUnauthenticated:
      return "UNAUTHENTICATED";
    case Reason::kUnclear:
      return "UNCLEAR";
    case Reason::kInternal:
      return "INTERNAL";
  }
  return "UNKNOWN";
}

}  // namespace isqs

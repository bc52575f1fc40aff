#pragma once

#include <string>
#include <string_view>

#include "language/error.hpp"

namespace isqs {

/// The terms on which a client joins a session.
struct Admission {
  std::string guest;  ///< The id of its join token, if it has one.
  int most_participants = 0;
};

/// A guest's id stands for its holders who have not joined. With a dot it begins the ids of those who have, so that
/// the tie needs no record.
inline bool belongs_to(std::string_view participant, std::string_view guest) {
  return participant.substr(0, participant.find('.')) == guest;
}

inline Error token_withdrawn() { return {Reason::kUnauthenticated, "the join token has expired or been revoked"}; }

}  // namespace isqs

#pragma once

#include <string>

namespace isqs {

struct DebriefOptions {
  std::string database;
  std::string session;
  std::string role = "instructor";
  std::string page;        ///< A file, or `-`. With none of these three, the page goes to standard output.
  std::string statements;  ///< A file, or `-`.
  std::string record_store;
  std::string home_page;
  bool pseudonyms = false;
};

/// `isqs debrief`: gives the account of a stored session, and returns the exit status.
int debrief_session(const DebriefOptions& options);

}  // namespace isqs

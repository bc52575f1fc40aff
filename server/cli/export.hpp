#pragma once

#include <limits>
#include <string>
#include <vector>

namespace isqs {

struct ExportOptions {
  std::string database;
  std::string session;
  std::string role = "instructor";
  std::string what = "values";    ///< Or `events` or `journal`.
  std::string format = "csv";     ///< Or `jsonl`.
  std::vector<std::string> vars;  ///< Lists, with commas between their items.
  double from = 0;
  double until = std::numeric_limits<double>::infinity();
};

/// `isqs export`: writes a stored session to standard output, and returns the exit status.
int export_session(const ExportOptions& options);

}  // namespace isqs

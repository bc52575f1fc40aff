#include "formats/columns.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace isqs {

bool is_traced(const VariableInfo& variable) {
  const Member::Kind kind = variable.declaration->kind;
  return variable.state || kind == Member::Kind::kInput || kind == Member::Kind::kSensor;
}

std::vector<std::string> column_names(const std::string& name, int size) {
  if (size == 0) return {name};
  std::vector<std::string> names;
  for (int element = 1; element <= size; ++element) names.push_back(fmt::format("{}[{}]", name, element));
  return names;
}

double sample_time(std::int64_t row, double interval) {
  double time = static_cast<double>(row) * interval;
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), time, std::chars_format::scientific, 14).ptr;
  std::from_chars(digits.begin(), end, time);
  return time;
}

}  // namespace isqs

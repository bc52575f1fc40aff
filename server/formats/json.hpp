#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "world/event.hpp"

namespace isqs {

// Each function gives one JSON object on one line, with its line feed. Bytes that are not UTF-8 become U+FFFD.

struct JsonField {
  std::string_view name;
  /// NaN, which stands for no value, becomes null.
  std::variant<bool, std::int64_t, double, std::string, std::vector<double>> value;
};

std::string json_line(const std::vector<JsonField>& fields);
std::string json_line(const Event& event);

}  // namespace isqs

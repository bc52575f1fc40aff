#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "isqs/v1/world.pb.h"
#include "language/error.hpp"

namespace isqs {

using Json = nlohmann::ordered_json;

/// Something that a language model can call. It only writes text, which then meets the role's checks as anybody's does.
struct Tool {
  enum class Kind : std::uint8_t { kStatements, kInstruction, kQuestion, kExpression, kLook, kDescribe };

  struct Argument {
    std::string name;
    Json schema;
    bool required = true;
    /// The value as the language writes it; empty if it does not fit the schema.
    std::function<std::string(const Json&)> write;
  };
  /// Those that were given, as the language writes them.
  using Given = std::map<std::string, std::string>;

  std::string name;
  std::string description;
  Kind kind = Kind::kStatements;
  std::vector<Argument> arguments;
  std::function<std::string(Given&)> compose;

  /// The statements, question or expression that a call comes to.
  Result<std::string> text_for(const Json& call) const;
};

/// Only those that the description's role can use.
std::vector<Tool> tools_for(const v1::Description& description);
/// As the Model Context Protocol lists them.
Json listing(const std::vector<Tool>& tools);

}  // namespace isqs

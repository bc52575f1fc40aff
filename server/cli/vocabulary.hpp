#pragma once

#include <string>
#include <vector>

#include "isqs/v1/world.pb.h"

namespace isqs {

// A role's description in words, for people and language models.

/// The role that the description is for.
const v1::RoleDefinition& own_role(const v1::Description& description);
/// The scenario's and the role's doc comments, and the goals.
std::string briefing(const v1::Description& description);
/// The briefing, and then the parts, variables, actions, statements and questions.
std::string vocabulary(const v1::Description& description);

/// Such as `bar`, `Bool`, `Valve` or `slowly | quickly`.
std::string type_text(const v1::Type& type);
/// An SI value in the type's unit.
std::string value_text(const v1::Value& value, const v1::Type& type);
/// Its type, and its range if it has one.
std::string domain_text(const v1::Variable& variable);

}  // namespace isqs

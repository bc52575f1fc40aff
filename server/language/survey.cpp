#include "language/survey.hpp"

#include <algorithm>

namespace isqs {
namespace {

bool has(const Block& statements, Statement::Kind kind) {
  return std::ranges::any_of(statements, [&](const Statement& statement) {
    return statement.kind == kind ||
           std::ranges::any_of(statement.blocks, [&](const Block& inner) { return has(inner, kind); });
  });
}

bool has(const Members& members, Statement::Kind kind) {
  return std::ranges::any_of(members, [&](const auto& member) {
    return has(member->block, kind) || has(member->members, kind) || has(member->otherwise, kind);
  });
}

}  // namespace

bool has_statement(const Program& program, Statement::Kind kind) {
  return std::ranges::any_of(program.actions, [&](const Action& action) { return has(action.body, kind); }) ||
         std::ranges::any_of(program.definitions,
                             [&](const Definition& type) { return has(type.members, kind) || has(type.setup, kind); });
}

}  // namespace isqs

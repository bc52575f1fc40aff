#include "language/survey.hpp"

#include <algorithm>

namespace isqs {
namespace {

using StatementTest = std::function<bool(const Statement&)>;

bool has(const Block& statements, const StatementTest& test) {
  return std::ranges::any_of(statements, [&](const Statement& statement) {
    return test(statement) ||
           std::ranges::any_of(statement.blocks, [&](const Block& inner) { return has(inner, test); });
  });
}

bool has(const Members& members, const StatementTest& test) {
  return std::ranges::any_of(members, [&](const auto& member) {
    return has(member->block, test) || has(member->members, test) || has(member->otherwise, test);
  });
}

}  // namespace

bool has_statement(const Program& program, const StatementTest& test) {
  return std::ranges::any_of(program.actions, [&](const Action& action) { return has(action.body, test); }) ||
         std::ranges::any_of(program.definitions,
                             [&](const Definition& type) { return has(type.members, test) || has(type.setup, test); });
}

}  // namespace isqs

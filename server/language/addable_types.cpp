#include "language/addable_types.hpp"

#include <algorithm>
#include <set>

#include "language/check.hpp"

namespace isqs {

std::vector<const Definition*> addable_types(const std::shared_ptr<const Program>& program) {
  std::set<const Definition*> bases;
  for (const Definition& type : program->definitions) {
    std::ranges::remove_copy(type.ancestors, std::inserter(bases, bases.end()), &type);
  }
  const auto is_required = [](const auto& member) {
    return member->kind == Member::Kind::kParameter && !member->value;
  };
  std::vector<const Definition*> types;
  for (const Definition& type : program->definitions) {
    if (type.kind != Definition::Kind::kPart) continue;
    const auto trial = check_statements(program, {"palette", "add trial_part: " + type.name}, {});
    if (trial ? (*trial)->statements.front().definition == &type
              : !bases.contains(&type) && std::ranges::any_of(type.members, is_required)) {
      types.push_back(&type);
    }
  }
  std::ranges::sort(types, {}, &Definition::name);
  return types;
}

}  // namespace isqs

#include "language/followers.hpp"

#include <algorithm>
#include <set>

#include "language/scope.hpp"

namespace isqs::language {
namespace {

/// Stands for the path of a part that lies too deep to list.
constexpr std::string_view kAnywhere = "?";
constexpr std::size_t kMostPaths = 20'000;

std::string joined(const std::string& holder, const std::string& name) {
  if (holder == kAnywhere) return holder;
  return holder.empty() ? name : holder + "." + name;
}

struct Binding {
  Role::Follower input;
  const Expression* value = nullptr;
  std::string self;  ///< The part in whose body the value stands.
};

/// Lists the inputs of the scenario's parts that are given a value which varies.
class Survey {
 public:
  explicit Survey(const Program& program) : names_(*program.names) {
    visit(*program.scenario, "");
    for (const Additions* additions : {&names_.body_of(*program.scenario).additions, &names_.additions}) {
      for (const auto& [name, types] : *additions) {
        for (const Definition* type : types) visit(*type, name);
      }
    }
  }

  const std::vector<Binding>& bindings() const { return bindings_; }

 private:
  void visit(const Definition& type, std::string path) {
    if (std::ranges::find(holders_, &type) != holders_.end() || visited_.size() > kMostPaths) path = kAnywhere;
    if (!visited_.emplace(&type, path).second) return;
    holders_.push_back(&type);
    for (const Argument& argument : type.arguments) bind(argument, 0, type, path, path);
    visit(type.members, path);
    holders_.pop_back();
  }

  void visit(const Members& members, const std::string& path) {
    for (const auto& member : members) {
      if (member->kind == Member::Kind::kInput && member->value)
        note(*member, joined(path, member->name.word), *member->value, path);
      if (member->kind == Member::Kind::kPart) {
        const std::string part = joined(path, member->name.word);
        for (const Argument& argument : member->arguments) bind(argument, 0, *member->type.definition, part, path);
        visit(*member->type.definition, part);
      }
      visit(member->members, path);
      visit(member->otherwise, path);
    }
  }

  void bind(const Argument& argument, std::size_t step, const Definition& type, const std::string& holder,
            const std::string& self) {
    if (argument.value->variability < Variability::kVarying) return;
    const Symbol* symbol = find_symbol(names_.body_of(type), argument.path[step].word);
    if (symbol == nullptr) return;
    const std::string path = joined(holder, argument.path[step].word);
    if (step + 1 == argument.path.size()) {
      for (const Declaration* declaration : symbol->declarations)
        note(*declaration->member, path, *argument.value, self);
      return;
    }
    for (const Definition* inner : std::set(symbol->types.begin(), symbol->types.end()))
      bind(argument, step + 1, *inner, path, self);
  }

  void note(const Member& member, const std::string& path, const Expression& value, const std::string& self) {
    if (member.kind == Member::Kind::kInput && value.variability >= Variability::kVarying)
      bindings_.push_back({{path == kAnywhere ? "" : path, &member}, &value, self});
  }

  const Namespaces& names_;
  Definitions holders_;
  std::set<std::pair<const Definition*, std::string>> visited_;
  std::vector<Binding> bindings_;
};

}  // namespace

void find_followers(const Program& program, std::span<Role> roles) {
  const Survey survey(program);
  for (Role& role : roles) {
    // An input may follow another that follows a secret.
    for (bool grew = role.has(Role::Right::kSeeInputs); std::exchange(grew, false);) {
      for (const Binding& binding : survey.bindings()) {
        if (std::ranges::find(role.followers, binding.input) != role.followers.end() ||
            sees_expression(&role, program, *binding.value, binding.self)) {
          continue;
        }
        role.followers.push_back(binding.input);
        grew = true;
      }
    }
  }
}

}  // namespace isqs::language

#include "language/discretion.hpp"

#include <algorithm>

namespace isqs::language {
namespace {

/// Whether the model has things of that name, and the role may know of none.
bool is_secret(const Role* role, const Program& program, std::string_view word) {
  bool named = false;
  bool open = false;
  const auto note = [&](bool seen) {
    named = true;
    open = open || seen;
  };
  for (const Body& body : program.names->bodies) {
    if (const auto found = body.symbols.find(word); found != body.symbols.end()) note(may_mention(role, found->second));
    if (body.modes.contains(word)) note(sees_modes(role, ""));
    if (body.goals.contains(word)) note(sees_goal(role, word));
    if (body.name.text == word && body.definition->kind == Definition::Kind::kProcess)
      note(sees_process(role, *body.definition));
  }
  for (const Relation& relation : program.relations) {
    if (relation.name == word) note(sees_fact(role, relation));
  }
  for (const Action& action : program.actions) {
    if (action.name == word) note(may_run(role, action));
  }
  return named && !open;
}

}  // namespace

bool may_mention(const Role* role, const Symbol& symbol) {
  if (sees_everything(role)) return true;
  const Member& member = *symbol.declarations.front()->member;
  if (member.kind == Member::Kind::kPart || member.kind == Member::Kind::kPort) return true;
  return sees_variable(role, "", member) || std::ranges::any_of(role->paths, [&](const std::string& path) {
           return path == member.name.word || path.ends_with("." + member.name.word);
         });
}

void censor(const Role* role, const Program& program, const SourceFile& text, Mistake& mistake) {
  if (mistake.location.file != &text) {
    mistake = {{&text, 0, 0}, "the model does not allow this", {}, mistake.reason};
    return;
  }
  // Advice quotes the names that it gives.
  const std::string_view advice = mistake.advice;
  for (std::size_t open = advice.find('`'); open != std::string_view::npos;) {
    const std::size_t close = advice.find('`', open + 1);
    if (close == std::string_view::npos) return;
    if (is_secret(role, program, advice.substr(open + 1, close - open - 1))) return mistake.advice.clear();
    open = advice.find('`', close + 1);
  }
}

}  // namespace isqs::language

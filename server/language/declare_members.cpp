#include <fmt/core.h>

#include <span>

#include "language/members.hpp"
#include "language/statements.hpp"
#include "language/types.hpp"

namespace isqs::language {
namespace {

using Kind = Member::Kind;

constexpr std::size_t kMaxAncestors = 100;
// A name that is declared in very many branches is compared only with the latest.
constexpr std::size_t kMaxCompared = 100;

template <class T>
void add_once(std::vector<T>& list, T item) {
  if (std::ranges::find(list, item) == list.end()) list.push_back(item);
}

/// Whether two places may never be in force together.
bool may_exclude(const std::vector<Branch>& a, const std::vector<Branch>& b) {
  std::size_t shared = 0;
  while (shared < a.size() && shared < b.size() && a[shared].arm == b[shared].arm) ++shared;
  if (shared == a.size() || shared == b.size()) return false;
  return a[shared].choice == b[shared].choice || (a[shared].condition != nullptr && b[shared].condition != nullptr);
}

Mistake declared_twice(Word name, std::string_view indices, Location first) {
  return {name.location, fmt::format("`{}{}` is already declared at {}", name.text, indices, position(first)),
          "Rename one of the two."};
}

class Declarer {
 public:
  Declarer(Checker& checker, Namespaces& names, Body& body)
      : checker_(checker), names_(names), body_(body), scope_(checker, *body.module, &body) {}

  void declare(const std::vector<MemberSyntax>& members) {
    for (const MemberSyntax& member : members) {
      body_.damaged |= !checker_.diagnostics.attempt([&] { declare_name(member); });
      collect_additions(scope_, member.block, scope_.in_scenario() ? body_.additions : names_.additions);
      declare_inside(member, &members);
    }
  }

  void note_arguments(const InstanceSyntax& instance) {
    for (const Term& argument : instance.arguments) {
      if (argument.operands[0].kind == Term::Kind::kMember) names_.set_from_afar.insert(argument.operands[0].word.text);
    }
  }

 private:
  void declare_name(const MemberSyntax& syntax) {
    const Word name = syntax.declared.name;
    if (is_declaration(syntax.kind)) {
      declare_value(syntax);
    } else if (syntax.kind == Kind::kMode && find_mode(body_, name.text) != nullptr) {
      throw Mistake(name.location, fmt::format("`{}` already has a mode `{}`", body_.name.text, name.text),
                    "Mode names are unique in a part, at any depth. Rename one.");
    } else if (syntax.kind == Kind::kGoal) {
      for (const Body* ancestor : body_.lineage) {
        if (const auto other = ancestor->goals.find(name.text); other != ancestor->goals.end())
          throw declared_twice(name, "", other->second);
      }
      body_.goals.emplace(name.text, name.location);
    }
  }

  void declare_inside(const MemberSyntax& syntax, const void* siblings) {
    if (syntax.kind == Kind::kIf) {
      declare_arm({&syntax, &syntax.members, syntax.condition.get()}, syntax.members);
      declare_arm({&syntax, &syntax.otherwise, syntax.condition.get()}, syntax.otherwise);
    } else if (syntax.kind == Kind::kMode) {
      const Override in_mode(in_mode_, true);
      std::vector<Branch> way = branches_;
      way.push_back({siblings, &syntax});
      body_.modes.emplace(syntax.declared.name.text, way);
      declare_arm(way.back(), syntax.members);
    } else if (syntax.kind == Kind::kFor) {
      const Override unguarded(guarded_, false);
      loops_.push_back(syntax.terms[0].word.text);
      declare(syntax.members);
      loops_.pop_back();
    } else {
      declare(syntax.members);
    }
  }

  void declare_arm(Branch branch, const std::vector<MemberSyntax>& members) {
    const Override guarded(guarded_, true);
    branches_.push_back(branch);
    declare(members);
    branches_.pop_back();
  }

  void expect_new(const MemberSyntax& syntax, const std::optional<std::string>& key) const {
    const Word name = syntax.declared.name;
    if (std::ranges::find(body_.definition->participants, name.text, &Parameter::name) !=
        body_.definition->participants.end()) {
      throw declared_twice(name, "", body_.name.location);
    }
    const Symbol* symbol = find_symbol(body_, name.text);
    if (symbol == nullptr) return;
    const Declaration& first = *symbol->declarations.front();
    if (first.body != &body_) {
      throw Mistake(
          name.location,
          fmt::format("`{}` already inherits `{}` from `{}`", body_.name.text, name.text, first.body->name.text),
          fmt::format("To give it another value, write `extends {}({} = ...)`.", first.body->name.text, name.text));
    }
    if (first.member->kind != syntax.kind || first.member->resource != syntax.resource ||
        symbol->arity != syntax.declared.indices.size()) {
      throw declared_twice(name, "", first.member->location);
    }
    const auto same = key ? symbol->by_indices.find(*key) : symbol->by_indices.end();
    if (same == symbol->by_indices.end()) return;
    for (const Declaration* other : std::span(same->second).last(std::min(same->second.size(), kMaxCompared))) {
      if (!may_exclude(other->branches, branches_)) throw declared_twice(name, *key, other->member->location);
    }
  }

  void declare_value(const MemberSyntax& syntax) {
    const Declarator& declared = syntax.declared;
    std::vector<const Term*> indices;
    indices.reserve(declared.indices.size());
    for (const Term& index : declared.indices) indices.push_back(&index);
    const std::optional<std::string> key = literal_indices(indices);
    expect_new(syntax, key);

    Declaration& declaration = names_.declarations.emplace_back(
        Declaration{std::make_shared<Member>(Member{.kind = syntax.kind,
                                                    .location = syntax.location,
                                                    .doc = syntax.doc,
                                                    .name = {std::string(declared.name.text)},
                                                    .optional = syntax.optional,
                                                    .resource = syntax.resource}),
                    &syntax, &body_, loops_, branches_, in_mode_});
    checker_.declarations.emplace(&syntax, &declaration);
    Symbol& symbol = body_.symbols[declared.name.text];
    symbol.arity = indices.size();
    symbol.declarations.push_back(&declaration);
    symbol.declarations.front()->member->sole = symbol.declarations.size() == 1 && indices.empty() && loops_.empty();
    symbol.has_computed |= !key;
    if (key) symbol.by_indices[*key].push_back(&declaration);
    for (const Declarator& landmark : syntax.landmarks) names_.landmarks.insert(landmark.name.text);
    if (syntax.kind == Kind::kParameter && !declared.value && indices.empty() && branches_.empty())
      body_.required.push_back(&declaration);

    if (syntax.kind == Kind::kPart || syntax.kind == Kind::kPort) {
      declaration.typing = declaration.progress = Progress::kFailed;
      const auto kind = syntax.kind == Kind::kPart ? Definition::Kind::kPart : Definition::Kind::kConnector;
      const Definition* type = expect_body(scope_, syntax.instance.type, kind).definition;
      declaration.member->type = instance_type({type});
      declaration.typing = declaration.progress = Progress::kDone;
      add_once(symbol.types, type);
      if (!key) add_once(symbol.computed_types, type);
      note_arguments(syntax.instance);
    }
    if (key && !loops_.empty() && !guarded_) {
      throw Mistake(declared.name.location,
                    fmt::format("this `for` would declare `{}{}` again and again", declared.name.text, *key),
                    fmt::format("Give each its own index, as in `{}[{}]`.", declared.name.text, loops_.back()));
    }
  }

  Checker& checker_;
  Namespaces& names_;
  Body& body_;
  Scope scope_;
  std::vector<std::string_view> loops_;
  std::vector<Branch> branches_;
  bool in_mode_ = false;
  bool guarded_ = false;  ///< An `if` stands between here and the innermost `for`.
};

void inherit(Checker& checker, Namespaces& names, Body& body, Word name) {
  const Scope scope(checker, *body.module);
  Body& base =
      names.bodies[static_cast<std::size_t>(expect_body(scope, name, body.definition->kind).definition->index)];
  if (base.inheritance == Progress::kBegun) {
    throw Mistake(name.location, fmt::format("`{}` extends itself, by way of `{}`", body.name.text, name.text),
                  "Remove one `extends` of the circle.");
  }
  const auto level = descend(checker, name.location);
  resolve_inheritance(checker, names, base);
  if (body.lineage.size() + base.lineage.size() > kMaxAncestors) {
    throw Mistake(name.location, fmt::format("`{}` has more than {} ancestors", body.name.text, kMaxAncestors),
                  "Use sub-parts for some of them.");
  }
  body.incomplete |= base.incomplete;
  for (Body* ancestor : base.lineage) add_once(body.lineage, ancestor);
}

/// Throws if two ancestors that know nothing of each other declare one name.
void expect_distinct_ancestors(const Body& body) {
  std::unordered_map<std::string_view, const Body*> values;
  std::unordered_map<std::string_view, const Body*> modes;
  const auto claim = [&](auto& owners, std::string_view name, const Body* ancestor) {
    const auto [owner, fresh] = owners.emplace(name, ancestor);
    if (fresh) return;
    throw Mistake(body.name.location,
                  fmt::format("`{}` inherits `{}` from both `{}` and `{}`", body.name.text, name,
                              owner->second->name.text, ancestor->name.text),
                  "Move it into a base that both extend, or rename one.");
  };
  for (const Body* ancestor : body.lineage) {
    for (const auto& [name, symbol] : ancestor->symbols) claim(values, name, ancestor);
    for (const auto& [name, way] : ancestor->modes) claim(modes, name, ancestor);
  }
}

void declare_participant(Checker& checker, Body& body, const Declarator& declared) {
  std::vector<Parameter>& participants = body.definition->participants;
  const bool repeated = std::ranges::find(participants, declared.name.text, &Parameter::name) != participants.end();
  participants.push_back({std::string(declared.name.text), plain_type(Type::Kind::kPart)});
  if (repeated) throw declared_twice(declared.name, "", body.name.location);
  Scope scope(checker, *body.module);
  const bool plain =
      declared.type && !declared.type->vector && !declared.value && !declared.low && declared.indices.empty();
  const Type type = plain ? resolve_type(scope, *declared.type, false) : Type{};
  if (type.definition == nullptr) {
    throw Mistake(declared.name.location,
                  fmt::format("the participant `{}` must be a part, port or process", declared.name.text),
                  "Name only its type, as in `tank: Tank`. A value is a `parameter` in the body.");
  }
  participants.back().type = type;
}

}  // namespace

void resolve_inheritance(Checker& checker, Namespaces& names, Body& body) {
  if (body.inheritance != Progress::kWaiting) return;
  body.inheritance = Progress::kBegun;
  for (const InstanceSyntax& base : body.syntax->bases) {
    body.incomplete |= !checker.diagnostics.attempt([&] { inherit(checker, names, body, base.type); });
    for (const Term& argument : base.arguments) body.set_for_bases.insert(argument.operands[0].word.text);
  }
  body.lineage.push_back(&body);
  for (auto ancestor = body.lineage.rbegin(); ancestor != body.lineage.rend(); ++ancestor) {
    body.definition->ancestors.push_back((*ancestor)->definition);
  }
  body.damaged |= body.incomplete;
  body.inheritance = Progress::kDone;
}

void declare_members(Checker& checker, Namespaces& names, Body& body) {
  const DefinitionSyntax& syntax = *body.syntax;
  if (syntax.bases.size() > 1) body.damaged |= !checker.diagnostics.attempt([&] { expect_distinct_ancestors(body); });
  for (const Declarator& participant : syntax.participants) {
    body.damaged |= !checker.diagnostics.attempt([&] { declare_participant(checker, body, participant); });
  }
  Declarer declarer(checker, names, body);
  for (const InstanceSyntax& base : syntax.bases) declarer.note_arguments(base);
  declarer.declare(syntax.members);

  const Scope scope(checker, *body.module);
  if (syntax.setup) collect_additions(scope, *syntax.setup, body.additions);
  if (syntax.script) collect_additions(scope, *syntax.script, body.additions);
  for (const RoutineSyntax& action : syntax.actions) collect_additions(scope, action.body, body.additions);
  for (auto ancestor = body.lineage.rbegin() + 1; ancestor != body.lineage.rend(); ++ancestor) {
    body.actions.insert((*ancestor)->actions.begin(), (*ancestor)->actions.end());
    for (const auto& [name, types] : (*ancestor)->additions) {
      for (const Definition* type : types) add_once(body.additions[name], type);
    }
  }
}

}  // namespace isqs::language

#include "language/equation_count.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

#include "language/balance.hpp"
#include "language/constant.hpp"

namespace isqs::language {
namespace {

using Kind = Member::Kind;
using Locals = Folder::Locals;

// What is larger or deeper than this goes uncounted. The world refuses it when it is built, if it is wrong.
constexpr int kBudget = 4'000'000;
constexpr std::size_t kMaxDepth = 100;
constexpr std::size_t kMaxRemembered = 16;

struct Instance;

/// An argument on its way to the member that it sets.
struct Binding {
  const Argument* argument = nullptr;
  std::size_t step = 0;        ///< Where in its path this instance stands.
  Instance* caller = nullptr;  ///< Null if a statement gave it.
  Locals locals;
};

using Values = std::map<const Member*, Known>;

/// As much of a part as its parameters decide.
struct Instance {
  const Definition* definition = nullptr;
  std::vector<Binding> bindings;  ///< A later one wins.
  Values values;                  ///< Those that were needed.
  std::map<const Member*, std::unique_ptr<Instance>> parts;
};

class Counter {
 public:
  Counter(const Namespaces& names, Diagnostics& diagnostics) : names_(names), diagnostics_(diagnostics) {}

  void count_root(const Instantiation& root) {
    const auto instance = make_instance(*root.definition, root.arguments, nullptr, {});
    count(*instance, root.maybe_base);
  }

 private:
  /// One instance's members, as they are gathered.
  struct Survey {
    Instance& instance;
    Folder folder;
    bool certain = true;
    std::set<std::string> passed;  ///< The ports that are passed on in every mode.
    std::map<std::string, Placed> ports;
  };

  /// Whether the members stand outside all modes and varying conditions, and outside all conditions and loops.
  struct Reach {
    bool always = true;
    bool plain = true;
  };

  static std::unique_ptr<Instance> make_instance(const Definition& definition, const std::vector<Argument>& arguments,
                                                 Instance* caller, const Locals& locals) {
    auto instance = std::make_unique<Instance>(Instance{&definition});
    for (const Argument& argument : definition.arguments) instance->bindings.push_back({&argument, 0, instance.get()});
    for (const Argument& argument : arguments) instance->bindings.push_back({&argument, 0, caller, locals});
    return instance;
  }

  std::unique_ptr<Instance> make_part(Instance& holder, const Member& part, const Locals& locals) {
    auto instance = make_instance(*part.type.definition, part.arguments, &holder, locals);
    for (const Binding& binding : holder.bindings) {
      const std::vector<Name>& path = binding.argument->path;
      if (binding.step + 1 == path.size() || path[binding.step].word != part.name.word) continue;
      if (instance_name(folder_of(binding.caller), part.name.word, path[binding.step].indices, binding.locals) !=
          instance_name(folder_of(&holder), part.name.word, part.name.indices, locals)) {
        continue;
      }
      instance->bindings.push_back({binding.argument, binding.step + 1, binding.caller, binding.locals});
    }
    return instance;
  }

  Folder folder_of(Instance* instance) {
    if (instance == nullptr) return {budget_, nullptr};
    return {budget_, [this, instance](const Expression& member) -> Known {
              Instance* holder = find_instance(*instance, *member.operands[0]);
              return holder != nullptr && member.declaration != nullptr ? value_of(*holder, *member.declaration)
                                                                        : std::nullopt;
            }};
  }

  Instance* find_instance(Instance& self, const Expression& path) {
    if (path.kind == Expression::Kind::kSelf) return &self;
    const Member* part = path.declaration;
    if (part == nullptr || part->kind != Kind::kPart || !part->sole) return nullptr;
    Instance* holder = find_instance(self, *path.operands[0]);
    if (holder == nullptr) return nullptr;
    std::unique_ptr<Instance>& instance = holder->parts[part];
    if (!instance) instance = make_part(*holder, *part, {});
    return instance.get();
  }

  Known value_of(Instance& instance, const Member& member) {
    if (!member.sole || (member.kind != Kind::kParameter && member.kind != Kind::kLet)) return std::nullopt;
    const auto [entry, fresh] = instance.values.emplace(&member, std::nullopt);
    if (!fresh) return entry->second;
    for (auto binding = instance.bindings.rbegin(); binding != instance.bindings.rend(); ++binding) {
      const std::vector<Name>& path = binding->argument->path;
      if (binding->step + 1 != path.size() || path.back().word != member.name.word) continue;
      return entry->second = folder_of(binding->caller).fold(*binding->argument->value, binding->locals);
    }
    if (member.value) entry->second = folder_of(&instance).fold(*member.value, {});
    return entry->second;
  }

  /// Whether an instance with the same structure has been counted. Values for its sub-parts rule that out.
  bool seen_before(Instance& instance) {
    const auto same = [&](const Values& values) {
      return std::ranges::all_of(values,
                                 [&](const auto& entry) { return value_of(instance, *entry.first) == entry.second; });
    };
    return is_self_contained(instance) && std::ranges::any_of(counted_[instance.definition], same);
  }

  static bool is_self_contained(const Instance& instance) {
    return std::ranges::all_of(instance.bindings, [&](const Binding& binding) {
      return binding.caller == &instance || binding.step + 1 == binding.argument->path.size();
    });
  }

  void count(Instance& instance, bool maybe_base = false) {
    const Definition& definition = *instance.definition;
    if (budget_.steps <= 0 || path_.size() >= kMaxDepth || seen_before(instance)) return;
    path_.push_back(&definition);
    Survey survey{instance, folder_of(&instance)};
    Fragment whole;
    gather(survey, definition.members, {}, {}, whole);
    path_.pop_back();
    if (survey.certain && budget_.steps > 0 && !names_.body_of(definition).damaged &&
        !reported_.contains(&definition)) {
      for (auto& [name, port] : survey.ports) {
        if (!survey.passed.contains(name)) whole.unknowns.push_back(port);
      }
      resolve_passed(survey, whole);
      if (const std::optional<Mistake> mistake = find_imbalance(definition, whole, survey.folder, maybe_base)) {
        diagnostics_.report(*mistake);
        reported_.insert(&definition);
      }
    }
    std::vector<Values>& counted = counted_[&definition];
    if (!maybe_base && is_self_contained(instance) && counted.size() < kMaxRemembered)
      counted.push_back(instance.values);
  }

  /// Turns the names of ports that are passed on only in some modes into the ports themselves.
  static void resolve_passed(const Survey& survey, Fragment& fragment) {
    for (const std::string& name : fragment.passed_names) {
      const auto port = survey.ports.find(name);
      if (port != survey.ports.end() && !survey.passed.contains(name)) fragment.passed.push_back(port->second);
    }
    for (Choice& choice : fragment.choices) {
      for (Alternative& alternative : choice.alternatives) resolve_passed(survey, alternative.fragment);
    }
  }

  void gather(Survey& survey, const Members& members, const Locals& locals, Reach reach, Fragment& fragment) {
    // Regions go first, so that conditions which test their modes find them.
    for (const auto& member : members) {
      if (member->kind == Kind::kRegion) gather_region(survey, *member, locals, fragment);
    }
    for (const auto& member : members) {
      if (--budget_.steps <= 0) return;
      switch (member->kind) {
        case Kind::kVariable:
          fragment.unknowns.push_back({member.get(), locals});
          break;
        case Kind::kEquation:
          fragment.equations.push_back({member.get(), locals});
          break;
        case Kind::kPort:
          gather_port(survey, *member, locals);
          break;
        case Kind::kConnect:
          gather_connection(survey, *member, locals, reach, fragment);
          break;
        case Kind::kPart:
          gather_part(survey, *member, locals, reach);
          break;
        case Kind::kIf:
          gather_condition(survey, *member, locals, reach, fragment);
          break;
        case Kind::kFor:
          gather_loop(survey, *member, locals, reach, fragment);
          break;

        default:
          break;
      }
    }
  }

  void gather_port(Survey& survey, const Member& port, const Locals& locals) {
    const std::optional<std::string> name = instance_name(survey.folder, port.name.word, port.name.indices, locals);
    survey.certain &= name && !names_.body_of(*port.type.definition).damaged;
    if (name) survey.ports.emplace(*name, Placed{&port, locals});
  }

  static void gather_connection(Survey& survey, const Member& connect, const Locals& locals, Reach reach,
                                Fragment& fragment) {
    // The ports of a process are connected from outside, also by its own `connect`.
    if (survey.instance.definition->kind == Definition::Kind::kProcess) return;
    for (const ExpressionPtr& port : connect.operands) {
      if (port->kind != Expression::Kind::kMember || port->operands[0]->kind != Expression::Kind::kSelf) continue;
      const auto name = instance_name(survey.folder, port->name, std::span(port->operands).subspan(1), locals);
      survey.certain &= name.has_value();
      if (name) (reach.always ? survey.passed : fragment.passed_names).insert(*name);
    }
  }

  void gather_part(Survey& survey, const Member& part, const Locals& locals, Reach reach) {
    const Definition* type = part.type.definition;
    const Override plain_from(plain_from_, reach.plain ? plain_from_ : path_.size());
    if (std::find(path_.begin() + static_cast<std::ptrdiff_t>(plain_from_), path_.end(), type) != path_.end()) {
      diagnostics_.report(
          {part.location,
           fmt::format("`{}` contains itself, as `{}` of `{}`", type->name, part.name.word, path_.back()->name),
           "It would never end. Put this under an `if` of parameters, or refer to another part with a `discrete`."});
      return;
    }
    // Where nothing is known that could end it, a part is not followed into itself.
    if (!survey.certain && std::ranges::find(path_, type) != path_.end()) return;
    count(*make_part(survey.instance, part, locals));
  }

  void gather_condition(Survey& survey, const Member& member, const Locals& locals, Reach reach, Fragment& fragment) {
    reach.plain = false;
    if (member.condition->variability <= Variability::kParameter) {
      if (const Known holds = survey.folder.fold(*member.condition, locals)) {
        gather(survey, holds->number != 0 ? member.members : member.otherwise, locals, reach, fragment);
        return;
      }
      survey.certain &= !member.structural;
    }
    reach.always = false;
    if (gather_mode_test(survey, member, locals, fragment)) return;
    const auto [key, negated] = condition_key(*member.condition, locals);
    auto choice = fragment.choices.end() - std::min(std::ssize(fragment.choices), kMaxMerged);
    choice = std::ranges::find(choice, fragment.choices.end(), key, &Choice::key);
    if (choice == fragment.choices.end()) {
      choice = fragment.choices.insert(choice, {key, {{&member, !negated}, {&member, negated}}});
    }
    gather(survey, member.members, locals, reach, choice->alternatives[negated ? 1 : 0].fragment);
    gather(survey, member.otherwise, locals, reach, choice->alternatives[negated ? 0 : 1].fragment);
  }

  /// Counts `if self is M` with the modes beside `M`. False for any other condition.
  bool gather_mode_test(Survey& survey, const Member& member, const Locals& locals, Fragment& fragment) {
    const bool negated =
        member.condition->kind == Expression::Kind::kOperator && member.condition->op == Operator::kNot;
    const Expression& test = negated ? *member.condition->operands[0] : *member.condition;
    if (test.kind != Expression::Kind::kIs || test.operands[0]->kind != Expression::Kind::kSelf) return false;
    const auto is_tested = [&](const Alternative& mode) { return mode.member->name.word == test.name; };
    for (Choice& region : fragment.choices) {
      if (std::ranges::none_of(region.alternatives, is_tested)) continue;
      for (Alternative& mode : region.alternatives) {
        gather(survey, is_tested(mode) != negated ? member.members : member.otherwise, locals, {false, false},
               mode.fragment);
      }
      return true;
    }
    return false;
  }

  /// A text that `if c` and `if not c` share, and so do `if a < b` and `if a >= b`; and which of the two this is.
  static std::pair<std::string, bool> condition_key(const Expression& condition, const Locals& locals) {
    const Operator op = condition.kind == Expression::Kind::kOperator ? condition.op : Operator::kIf;
    if (op == Operator::kNot) {
      auto [key, negated] = condition_key(*condition.operands[0], locals);
      return {std::move(key), !negated};
    }
    std::string key;
    for (const Known& local : locals) key += local ? fmt::format("{} ", local->number) : "";
    if (op < Operator::kEqual || op > Operator::kGreaterEqual)
      return {key.append(source_text(condition.location)), false};
    const bool swapped = op == Operator::kGreater || op == Operator::kLessEqual;
    key +=
        fmt::format("{} {} {}", source_text(condition.operands[swapped ? 1 : 0]->location),
                    op <= Operator::kNotEqual ? "==" : "<", source_text(condition.operands[swapped ? 0 : 1]->location));
    return {key, op == Operator::kNotEqual || op == Operator::kLessEqual || op == Operator::kGreaterEqual};
  }

  void gather_loop(Survey& survey, const Member& member, Locals locals, Reach reach, Fragment& fragment) {
    reach.plain = false;
    const Known from = survey.folder.fold(*member.iteration.from, locals);
    const Known to = survey.folder.fold(*member.iteration.to, locals);
    if (!from || !to || !(to->number - from->number < kBudget)) {
      survey.certain = false;
      gather(survey, member.members, locals, reach, fragment);
      return;
    }
    for (int step = 0; from->number + step <= to->number && --budget_.steps > 0; ++step) {
      bind_local(locals, member.iteration.local, Constant{from->number + step});
      gather(survey, member.members, locals, reach, fragment);
    }
  }

  void gather_region(Survey& survey, const Member& region, const Locals& locals, Fragment& fragment) {
    Choice choice;
    for (const auto& mode : region.members) {
      gather(survey, mode->members, locals, {false, false},
             choice.alternatives.emplace_back(Alternative{mode.get()}).fragment);
    }
    if (!choice.alternatives.empty()) fragment.choices.push_back(std::move(choice));
  }

  static constexpr std::ptrdiff_t kMaxMerged = 32;

  const Namespaces& names_;
  Diagnostics& diagnostics_;
  Folder::Budget budget_{kBudget};
  Definitions path_;
  std::size_t plain_from_ = 0;  ///< From here on in the path, each part holds the next whatever its parameters.
  std::map<const Definition*, std::vector<Values>> counted_;
  std::set<const Definition*> reported_;
};

}  // namespace

void count_equations(const Namespaces& names, const std::vector<Instantiation>& roots, Diagnostics& diagnostics) {
  Counter counter(names, diagnostics);
  for (const Instantiation& root : roots) counter.count_root(root);
}

}  // namespace isqs::language

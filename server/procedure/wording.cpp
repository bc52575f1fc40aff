#include "procedure/wording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "cognition/instruction.hpp"
#include "cognition/phrases.hpp"

namespace isqs::procedure {
namespace {

using Form = Expression::Kind;
using Kind = Statement::Kind;

constexpr int kDeepestLet = 2;

/// The verbs that bring a state about, and that end it.
struct Verbs {
  std::string_view state;
  std::string_view make;
  std::string_view undo;
};

constexpr auto kVerbs = std::to_array<Verbs>({
    {"on", "switch on", "switch off"},
    {"off", "switch off", "switch on"},
    {"powered", "switch on", "switch off"},
    {"open", "open", "close"},
    {"opened", "open", "close"},
    {"closed", "close", "open"},
    {"shut", "shut", "open"},
    {"locked", "lock", "unlock"},
    {"covered", "cover", "uncover"},
    {"running", "start", "stop"},
    {"enabled", "enable", "disable"},
    {"engaged", "engage", "disengage"},
    {"connected", "connect", "disconnect"},
    {"isolated", "isolate", "reconnect"},
    {"pressed", "press", "release"},
    {"up", "raise", "lower"},
    {"down", "lower", "raise"},
});

bool is_state(std::string_view word) {
  constexpr auto kOthers = std::to_array<std::string_view>(
      {"in",    "out",  "empty",  "full",    "ready", "live", "dead", "hot", "cold",   "safe",   "clear", "worn",
       "stuck", "busy", "active", "present", "dry",   "wet",  "done", "lit", "inside", "broken", "held"});
  return (word.size() > 4 && (word.ends_with("ed") || word.ends_with("ing")) && word != "speed") ||
         std::ranges::count(kVerbs, word, &Verbs::state) > 0 || std::ranges::count(kOthers, word) > 0;
}

std::string is(const std::string& subject, bool holds, std::string_view predicate) {
  return fmt::format("{} {}{} {}", subject, subject == "you" ? "are" : "is", holds ? "" : " not", predicate);
}

bool is_thing(const Type& type) { return type.kind == Type::Kind::kPart || type.kind == Type::Kind::kPort; }

bool is_junction(const Expression& expression) {
  return expression.kind == Form::kOperator && (expression.op == Operator::kAnd || expression.op == Operator::kOr);
}

/// `a and b are shut`, if all the clauses say the same of their subjects.
std::string joined(std::vector<std::string> clauses, bool all) {
  const std::string& first = clauses.front();
  const std::size_t verb = first.find(" is ");
  const std::string predicate = verb == std::string::npos ? "" : first.substr(verb);
  const auto is_alike = [&](const std::string& clause) {
    return clause.ends_with(predicate) && clause.find(" is ") == clause.size() - predicate.size();
  };
  if (predicate.empty() || !std::ranges::all_of(clauses, is_alike)) return listed(clauses, all ? "and" : "or");
  for (std::string& clause : clauses) clause.resize(clause.size() - predicate.size());
  const std::size_t of = first.find(" of ");
  const std::string owner = of == std::string::npos ? "" : first.substr(of);
  if (std::ranges::all_of(clauses, [&](const std::string& subject) { return subject.ends_with(owner); })) {
    for (std::string& subject : std::span(clauses).first(clauses.size() - 1))
      subject.resize(subject.size() - owner.size());
  }
  return listed(clauses, all ? "and" : "or") + (all ? " are" : " is") + predicate.substr(3);
}

/// English has words for the two ends of an opening.
bool is_opening(const Expression& expression) {
  return expression.kind == Form::kMember && expression.name == "opening" && expression.operands.size() == 1 &&
         expression.operands[0]->kind != Form::kSelf && expression.type.dimension == Dimension{};
}

std::string unbracketed(const std::string& code) {
  const bool is_bracketed = code.starts_with('(') && code.find_first_of("()", 1) == code.size() - 1;
  return is_bracketed ? code.substr(1, code.size() - 2) : code;
}

}  // namespace

std::string Wording::instruction(const Statement& statement) const {
  const std::vector<ExpressionPtr>& operands = statement.operands;
  switch (statement.kind) {
    case Kind::kCall:
      return call(statement);
    case Kind::kStart:
      return fmt::format("begin to {}, and go on without waiting", call(statement));
    case Kind::kAssign:
      return assignment(*operands[0], *operands[1]);
    case Kind::kConnect:
    case Kind::kDisconnect:
    case Kind::kReconnect:
    case Kind::kRemove:
    case Kind::kRestore:
      return structural_phrase(statement.kind, nouns(operands));
    case Kind::kAdd:
      return fmt::format("fetch a new {} (`{}`)",
                         statement.text.empty() ? spaced(statement.definition->name) : statement.text,
                         statement.name.word);
    case Kind::kTell:
    case Kind::kRetract:
      return "see to it that " + clause(*operands[0], statement.kind == Kind::kTell);
    case Kind::kWait:
      return "wait " + noun(*operands[0]);
    case Kind::kWaitUntil:
      return "wait until " + clause(*operands[0]) + deadline(operands[1]);
    case Kind::kRamp:
      if (is_opening(*operands[0]))
        return fmt::format("{}, slowly, over {}", assignment(*operands[0], *operands[1]), noun(*operands[2]));
      return fmt::format("bring {} steadily to {}, over {}", noun(*operands[0]), noun(*operands[1]),
                         noun(*operands[2]));
    case Kind::kHold:
      return fmt::format("hold {} at {} until {}, and then let go{}", noun(*operands[0]), noun(*operands[1]),
                         clause(*operands[2]), deadline(operands[3]));
    case Kind::kAssert:
      return fmt::format("check that {}. If not, stop{}", clause(*operands[0]),
                         statement.explained ? ": " + statement.text : "");
    case Kind::kFail:
      return statement.explained ? "stop: " + statement.text : "stop";
    case Kind::kReturn:
      return "leave out the rest of these steps";
    case Kind::kEmit:
      return fmt::format("signal “{}”", spaced(statement.text));
    case Kind::kAtomic: {
      std::vector<std::string> deeds;
      for (const Statement& inner : statement.blocks[0]) {
        if (std::string deed = instruction(inner); !deed.empty()) deeds.push_back(std::move(deed));
      }
      return deeds.size() < 2 ? listed(deeds) : fmt::format("in one go: {}", fmt::join(deeds, "; "));
    }
    case Kind::kScore:
    case Kind::kFinish:
    case Kind::kUses:
    case Kind::kAgent:
    case Kind::kTeach:
      return "";
    default:
      return "carry out " + verbatim(statement.location);
  }
}

std::string Wording::call(const Statement& statement) const {
  const Action& action = *statement.action;
  const std::vector<std::string> arguments = nouns(statement.operands);
  const std::string said = action.phrases.empty() ? "" : action.phrases.front();
  std::string phrase = said.empty() ? spaced(action.name) : phrase_with(action, arguments);
  std::vector<std::string> unsaid;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    if (statement.operands[i] == parameter.fallback || said.find("{" + parameter.name + "}") != std::string::npos)
      continue;
    if (i == 0 && said.empty() && is_thing(parameter.type)) {
      // `open_valve(inlet)` names its object twice.
      const std::size_t space = phrase.find(' ');
      const std::string rest = space == std::string::npos ? "" : phrase.substr(space + 1);
      if (!rest.empty() && arguments[0].find(rest) != std::string::npos && !is_state(rest)) phrase.resize(space);
      phrase += (phrase.find(' ') == std::string::npos || is_state(rest) ? " " : " at ") + arguments[0];
    } else {
      unsaid.push_back(fmt::format("{}: {}", spaced(parameter.name), arguments[i]));
    }
  }
  return unsaid.empty() ? phrase : fmt::format("{} ({})", phrase, fmt::join(unsaid, "; "));
}

std::string Wording::assignment(const Expression& target, const Expression& value) const {
  const std::string code = bindings_.code(value.location);
  if (is_opening(target) && (code == "0" || code == "1"))
    return fmt::format("{} {} fully", code == "0" ? "close" : "open", noun(*target.operands[0]));
  if (target.kind != Form::kMember || target.type.kind != Type::Kind::kBool || (code != "true" && code != "false"))
    return fmt::format("set {} to {}", noun(target), noun(value));
  const auto [subject, state] = subject_and_state(target);
  const auto* const verbs = std::ranges::find(kVerbs, state, &Verbs::state);
  if (verbs != kVerbs.end()) return fmt::format("{} {}", code == "true" ? verbs->make : verbs->undo, subject);
  return fmt::format("set {} to “{}{}”", subject, code == "true" ? "" : "not ", state);
}

std::string Wording::deadline(const ExpressionPtr& within) const {
  return within ? fmt::format(". If that takes more than {}, stop", noun(*within)) : "";
}

std::string Wording::clause(const Expression& condition, bool holds) const {
  std::string said;
  if (condition.kind == Form::kOperator) {
    said = operation(condition, holds);
  } else if (condition.kind == Form::kIs) {
    said = is(noun(*condition.operands[0]), holds, spaced(condition.name));
  } else if (condition.kind == Form::kMember) {
    said = flag(condition, holds);
  } else if (condition.kind == Form::kActive) {
    said = fmt::format("there is {}{}{}{}", holds ? "" : "no ", spaced(condition.process->name),
                       condition.operands.empty() ? "" : " at ", listed(nouns(condition.operands)));
  } else if (condition.kind == Form::kFact || (condition.kind == Form::kCall && !condition.operands.empty())) {
    const std::string name =
        spaced(condition.kind == Form::kFact ? condition.relation->name : condition.function->name);
    const std::vector<std::string> things = nouns(condition.operands);
    said = things.size() == 1 && is_state(name.substr(0, name.find(' ')))
               ? is(things[0], holds, name)
               : fmt::format("“{}” {}{}{}", name, holds ? "holds" : "does not hold", things.empty() ? "" : " for ",
                             listed(things));
  }
  return said.empty() ? is(verbatim(condition.location), true, holds ? "true" : "false") : said;
}

std::string Wording::operation(const Expression& condition, bool holds) const {
  const auto first = [&] { return noun(*condition.operands[0]); };
  switch (condition.op) {
    case Operator::kNot:
      return clause(*condition.operands[0], !holds);
    case Operator::kAnd:
    case Operator::kOr:
      return junction(condition, holds);
    case Operator::kLoose:
      return is(first(), true, holds ? "disconnected" : "connected");
    case Operator::kExposed:
      return is(first(), holds, "open to the outside");
    case Operator::kPresent:
      return is(first(), true, holds ? "in place" : "taken out");
    case Operator::kConnected:
      return is(first(), holds, "connected to " + noun(*condition.operands[1]));
    case Operator::kRising:
      return is(first(), holds, "rising");
    case Operator::kFalling:
      return is(first(), holds, "falling");
    case Operator::kSteady:
      return is(first(), holds, "steady");
    default:
      return condition.op >= Operator::kEqual && condition.op <= Operator::kGreaterEqual ? comparison(condition, holds)
                                                                                         : "";
  }
}

std::string Wording::junction(const Expression& condition, bool holds) const {
  std::vector<std::string> clauses;
  const auto gather = [&](const auto& again, const Expression& term) -> void {
    if (!is_junction(term)) return clauses.push_back(clause(term, holds));
    if (term.op != condition.op) return clauses.push_back("(" + junction(term, holds) + ")");
    for (const ExpressionPtr& operand : term.operands) again(again, *operand);
  };
  gather(gather, condition);
  return joined(std::move(clauses), (condition.op == Operator::kAnd) == holds);
}

std::string Wording::comparison(const Expression& condition, bool holds) const {
  // In the order of the operators, each with its opposite.
  constexpr auto kRelations = std::to_array<std::pair<std::string_view, std::string_view>>({{"", "not "},
                                                                                            {"not ", ""},
                                                                                            {"below ", "at least "},
                                                                                            {"at most ", "above "},
                                                                                            {"above ", "at most "},
                                                                                            {"at least ", "below "}});
  const auto& [relation, opposite] = kRelations.at(static_cast<int>(condition.op) - static_cast<int>(Operator::kEqual));
  const std::string_view said = holds ? relation : opposite;
  const Expression& left = *condition.operands[0];
  if (const std::string bound = std::string(said) + bindings_.code(condition.operands[1]->location); is_opening(left)) {
    if (bound == "above 0" || bound == "at most 0") return is(noun(*left.operands[0]), bound != "above 0", "shut");
    if (bound == "below 1" || bound == "at least 1")
      return is(noun(*left.operands[0]), bound != "below 1", "fully open");
  }
  if (condition.operands[1]->kind != Form::kNone)
    return is(noun(left), true, std::string(said) + noun(*condition.operands[1]));
  if (left.kind == Form::kActor) return said.empty() ? "nobody is there to do it" : "somebody is there to do it";
  return is(noun(left), true, said.empty() ? "missing" : "there");
}

std::string Wording::flag(const Expression& member, bool holds) const {
  const Member* declaration = member.declaration;
  if (declaration != nullptr && declaration->kind == Member::Kind::kLet) {
    std::string gloss = doc_phrase(declaration->doc);
    const std::size_t verb = gloss.find(" is ");
    const bool is_simple =
        gloss.starts_with(": the ") && verb != std::string::npos && gloss.find(" and ") == std::string::npos;
    if (is_simple) return (holds ? gloss : gloss.insert(verb + 3, " not")).substr(2);
    if (depth_ < kDeepestLet && member.operands.size() == 1) {
      const Bindings none;
      return Wording(names_, none, path(*member.operands[0]), depth_ + 1).clause(*declaration->value, holds);
    }
  }
  const auto [subject, state] = subject_and_state(member);
  return state == "on" ? is(subject, true, holds ? "on" : "off") : is(subject, holds, state);
}

std::pair<std::string, std::string> Wording::subject_and_state(const Expression& member) const {
  const std::string holder = path(*member.operands[0]);
  std::string words = spaced(member.name);
  if (words.starts_with("is ")) return {names_.thing(holder), words.substr(3)};
  if (member.operands.size() > 1) return {names_.quantity(path(member)), "on"};
  if (is_state(words.substr(0, words.find(' '))) && (!holder.empty() || words.find(' ') == std::string::npos))
    return {names_.thing(holder), words};
  const std::size_t last = words.rfind(' ');
  if (last == std::string::npos || !is_state(words.substr(last + 1))) return {names_.quantity(path(member)), "on"};
  return {fmt::format("the {}{}", words.substr(0, last), holder.empty() ? "" : " of " + names_.thing(holder)),
          words.substr(last + 1)};
}

std::string Wording::noun(const Expression& expression) const {
  const Type& type = expression.type;
  if (is_thing(type) && expression.kind != Form::kNone) return names_.thing(path(expression));
  std::string code = unbracketed(single_spaced(bindings_.code(expression.location)));
  if (expression.kind == Form::kMember) return names_.quantity(path(expression));
  if (expression.kind == Form::kTime) return "the time";
  if (expression.kind == Form::kLocal && bindings_.find(expression.index) == nullptr)
    return code.ends_with(')') ? "the result" : fmt::format("“{}”", spaced(code));
  if (type.kind == Type::Kind::kEnum && bindings_.is_fixed(expression)) return spaced(holder_and_name(code).second);
  if (expression.kind == Form::kLocal && names_.variable_at(code) != nullptr) return names_.quantity(code);
  if (expression.kind == Form::kNumber || expression.kind == Form::kText || expression.kind == Form::kLocal)
    return code;
  if (expression.kind != Form::kOperator || expression.op < Operator::kAdd || expression.op > Operator::kDivide)
    return verbatim(expression.location);
  // Words have no brackets.
  if (std::ranges::any_of(expression.operands, [](const ExpressionPtr& one) { return one->kind == Form::kOperator; }))
    return verbatim(expression.location);
  constexpr auto kSigns = std::to_array<std::string_view>({" plus ", " minus ", " times ", " divided by "});
  return fmt::to_string(fmt::join(nouns(expression.operands),
                                  kSigns.at(static_cast<int>(expression.op) - static_cast<int>(Operator::kAdd))));
}

std::string Wording::path(const Expression& expression) const {
  if (expression.kind == Form::kSelf) return self_;
  if (expression.kind == Form::kScenario) return "";
  if (expression.kind == Form::kActor) return "actor";
  if (expression.kind != Form::kMember) return bindings_.code(expression.location);
  std::string whole = path(*expression.operands[0]);
  whole += (whole.empty() ? "" : ".") + expression.name;
  for (const ExpressionPtr& index : std::span(expression.operands).subspan(1))
    whole += "[" + bindings_.code(index->location) + "]";
  return whole;
}

std::string Wording::verbatim(Location location) const { return "`" + single_spaced(bindings_.code(location)) + "`"; }

std::vector<std::string> Wording::nouns(std::span<const ExpressionPtr> expressions) const {
  std::vector<std::string> said;
  said.reserve(expressions.size());
  for (const ExpressionPtr& expression : expressions) said.push_back(noun(*expression));
  return said;
}

std::string note_from(const std::string& doc) {
  std::string note = single_spaced(doc);
  const std::string_view first = std::string_view(note).substr(0, note.find_first_of(" ,"));
  if (!first.ends_with('s') || first.ends_with("ss") || first.size() < 4 || first == "This" || first == "Always")
    return sentence(std::move(note));
  note.front() = static_cast<char>(std::tolower(static_cast<unsigned char>(note.front())));
  return sentence("this " + note);
}

}  // namespace isqs::procedure

#include <fmt/core.h>

#include <algorithm>

#include "language/artwork_syntax.hpp"
#include "language/parser.hpp"

namespace isqs::language {
namespace {

using Kind = Member::Kind;

/// What must follow a word for it to be a keyword, and not the first name of an equation.
enum class Follower : std::uint8_t { kName, kValue, kBrace, kAnything };

class MemberParser {
 public:
  MemberParser(Cursor& cursor, DefinitionSyntax& definition) : cursor_(cursor), definition_(definition) {}

  std::vector<MemberSyntax> parse_members() {
    const Override depth(depth_, depth_ + 1);
    std::vector<MemberSyntax> members;
    const bool sound = cursor_.items([&] {
      if (parse_symbol() || parse_definition_member()) return;
      MemberSyntax member = parse_member();
      cursor_.expect_item_end();
      members.push_back(std::move(member));
      for (MemberSyntax& implied : std::exchange(implied_, {})) members.push_back(std::move(implied));
    });
    definition_.damaged |= !sound;
    return members;
  }

 private:
  struct Form {
    std::string_view keyword;
    Follower follower;
    Kind kind;
    void (MemberParser::*parse)(MemberSyntax&);
  };

  static const auto& forms() {
    static constexpr auto kForms = std::to_array<Form>({
        {"parameter", Follower::kName, Kind::kParameter, &MemberParser::parse_declaration},
        {"var", Follower::kName, Kind::kVariable, &MemberParser::parse_declaration},
        {"input", Follower::kName, Kind::kInput, &MemberParser::parse_declaration},
        {"fault", Follower::kName, Kind::kFault, &MemberParser::parse_declaration},
        {"discrete", Follower::kName, Kind::kDiscrete, &MemberParser::parse_declaration},
        {"resource", Follower::kName, Kind::kDiscrete, &MemberParser::parse_resource},
        {"let", Follower::kName, Kind::kLet, &MemberParser::parse_declaration},
        {"sensor", Follower::kName, Kind::kSensor, &MemberParser::parse_declaration},
        {"total", Follower::kName, Kind::kTotal, &MemberParser::parse_declaration},
        {"potential", Follower::kName, Kind::kPotential, &MemberParser::parse_declaration},
        {"flow", Follower::kName, Kind::kFlow, &MemberParser::parse_declaration},
        {"port", Follower::kName, Kind::kPort, &MemberParser::parse_port},
        {"absent", Follower::kName, Kind::kPart, &MemberParser::parse_absent},
        {"initial", Follower::kValue, Kind::kInitial, &MemberParser::parse_equation},
        {"connect", Follower::kValue, Kind::kConnect, &MemberParser::parse_connect},
        {"tell", Follower::kName, Kind::kTell, &MemberParser::parse_tell},
        {"if", Follower::kAnything, Kind::kIf, &MemberParser::parse_if},
        {"for", Follower::kAnything, Kind::kFor, &MemberParser::parse_for},
        {"region", Follower::kName, Kind::kRegion, &MemberParser::parse_group},
        {"mode", Follower::kName, Kind::kMode, &MemberParser::parse_group},
        {"when", Follower::kAnything, Kind::kWhen, &MemberParser::parse_when},
        {"after", Follower::kValue, Kind::kTransition, &MemberParser::parse_after},
        {"may", Follower::kName, Kind::kTransition, &MemberParser::parse_may},
        {"entry", Follower::kBrace, Kind::kEntry, &MemberParser::parse_statements},
        {"exit", Follower::kBrace, Kind::kExit, &MemberParser::parse_statements},
        {"invariant", Follower::kValue, Kind::kInvariant, &MemberParser::parse_condition},
        {"every", Follower::kValue, Kind::kEvery, &MemberParser::parse_every},
        {"on", Follower::kName, Kind::kOn, &MemberParser::parse_on},
        {"goal", Follower::kName, Kind::kGoal, &MemberParser::parse_goal},
    });
    return kForms;
  }

  bool is_followed_by(Follower follower) const {
    const Token& next = cursor_.peek(1);
    if (follower == Follower::kAnything) return true;
    if (follower == Follower::kBrace) return next.text == "{";
    if (next.starts_line || next.kind == Token::Kind::kEnd) return false;
    if (next.kind != Token::Kind::kSymbol) return true;
    if (follower == Follower::kName) return false;
    // Spacing tells `invariant -x < 0` from `invariant - x = 0`.
    return next.text == "(" || (next.spaced && !cursor_.peek(2).spaced && (next.text == "-" || next.text == "["));
  }

  bool at_keyword(std::string_view keyword, Follower follower) const {
    return cursor_.at(keyword) && is_followed_by(follower);
  }

  bool parse_symbol() {
    if (!at_keyword("symbol", Follower::kBrace) && !at_keyword("solids", Follower::kBrace)) return false;
    const std::string_view name = definition_.name.text;
    if (depth_ > 1) {
      throw Mistake(cursor_.here(), fmt::format("`{}` cannot stand in a mode, `if` or `for`", cursor_.peek().text),
                    fmt::format("Put it directly in the body of `{}`. It can have an `if` of its own.", name));
    }
    parse_artwork(cursor_, definition_);
    return true;
  }

  PropertySyntax parse_property() {
    PropertySyntax property{.doc = doc_of(cursor_.advance())};
    property.name = cursor_.expect_name("the name of a property");
    cursor_.expect(":", "A property is written `property name: always c`.");
    property.formula = parse_formula(cursor_);
    return property;
  }

  /// Parses what belongs to the definition as a whole, if that is next.
  bool parse_definition_member() {
    const Location start = cursor_.here();
    const std::string_view word = cursor_.peek().text;
    const bool property = at_keyword("property", Follower::kName);
    const bool label = at_keyword("label", Follower::kName);
    const bool action = at_keyword("action", Follower::kName);
    const bool role = at_keyword("role", Follower::kName);
    if (!label && !action && !role && !property && !at_keyword("setup", Follower::kBrace) &&
        !at_keyword("script", Follower::kBrace)) {
      return false;
    }
    if (!label && definition_.kind != Definition::Kind::kScenario) {
      throw Mistake(
          start, fmt::format("`{}` cannot stand in `{}`, which is not a scenario", word, definition_.name.text),
          action ? "Move the action to the top of the file, and pass it the part." : "Move it to a scenario.");
    }
    if (depth_ > 1) {
      throw Mistake(start, fmt::format("`{}` cannot stand in a mode, `if` or `for`", word),
                    fmt::format("Put it directly in the body of `{}`.", definition_.name.text));
    }
    if (action) {
      definition_.actions.push_back(parse_action(cursor_));
      return true;
    }
    if (role) {
      definition_.roles.push_back(parse_role(cursor_));
      return true;
    }
    if (property) {
      definition_.properties.push_back(parse_property());
      return true;
    }
    cursor_.advance();
    std::optional<BlockSyntax>& block = word == "setup" ? definition_.setup : definition_.script;
    if (label ? !definition_.label.empty() : block.has_value()) {
      throw Mistake(start, fmt::format("`{}` already has a `{}`", definition_.name.text, word), "Keep only one.");
    }
    if (label) {
      definition_.label = cursor_.expect_text("a label");
    } else {
      const auto within = cursor_.within(word == "setup" ? word : "");
      block = parse_block(cursor_);
    }
    return true;
  }

  MemberSyntax parse_member() {
    MemberSyntax member{.location = cursor_.here(), .doc = doc_of(cursor_.peek())};
    const auto* const form = std::ranges::find_if(
        forms(), [&](const Form& candidate) { return at_keyword(candidate.keyword, candidate.follower); });
    if (cursor_.at("may") && cursor_.next_is("->", 1)) {
      cursor_.advance();
      parse_may(member);
    } else if (form != forms().end()) {
      cursor_.advance();
      member.kind = form->kind;
      (this->*form->parse)(member);
    } else if (at_part()) {
      parse_part(member);
    } else {
      refuse_unknown_keyword();
      parse_equation(member);
    }
    member.location = cursor_.since(member.location);
    return member;
  }

  bool at_part() const {
    std::size_t ahead = 1;
    while (cursor_.next_is("[", ahead)) ahead = cursor_.past_brackets(ahead);
    return cursor_.at_name() && cursor_.next_is(":", ahead);
  }

  void refuse_unknown_keyword() const {
    const Token& next = cursor_.peek(1);
    const bool word_like = cursor_.at_name(1) || next.kind == Token::Kind::kNumber || next.kind == Token::Kind::kText;
    if (!cursor_.at_name() || next.starts_line || !(word_like || next.text == "{")) return;
    const std::string_view word = cursor_.peek().text;
    Spelling spelling(word);
    for (const Form& form : forms()) spelling.offer(form.keyword);
    for (const std::string_view keyword : {"label", "action", "role", "setup", "script", "symbol", "solids"})
      spelling.offer(keyword);
    std::string advice = spelling.advice("A sub-part is declared as `name: Type`, and an unknown as `var name: unit`.");
    if (is_one_of(word, {"import", "const", "function", "enum", "relation", "rule", "part", "connector", "process"})) {
      advice = "Move it to the top level of the file.";
    } else if (is_one_of(word, {"wait", "ramp", "hold", "emit", "add", "remove", "disconnect", "assert", "retract"})) {
      advice = "Statements stand in a `script`, an action, or a block such as `when c { ... }`.";
    }
    throw Mistake(cursor_.here(), fmt::format("no member begins with `{}`", excerpt(cursor_.here())), advice);
  }

  void parse_declaration(MemberSyntax& member) {
    member.declared = parse_declarator(cursor_);
    const Kind kind = member.kind;
    const bool control = kind == Kind::kInput || kind == Kind::kFault;
    const bool ranged = control || kind == Kind::kParameter || kind == Kind::kDiscrete;
    const bool marked = kind == Kind::kVariable || kind == Kind::kLet || kind == Kind::kSensor;
    if (kind == Kind::kPotential && member.declared.value) {
      throw Mistake(member.declared.value->location, "a potential has no value of its own",
                    "Write `potential v: V`, or `potential v: V rests 0`.");
    }
    while (true) {
      if (take_clause("in", ranged, member.declared.low != nullptr, "a parameter, input, fault or discrete")) {
        parse_range(cursor_, member.declared);
      } else if (take_clause("nominal", kind == Kind::kVariable, member.nominal != nullptr, "a `var`")) {
        member.nominal = parse_optional(cursor_);
      } else if (take_clause("landmarks", marked, !member.landmarks.empty(), "a `var`, `let` or `sensor`")) {
        parse_landmarks(member);
      } else if (take_clause("unless", control, member.condition != nullptr, "an input or fault")) {
        member.condition = parse_optional(cursor_);
        if (cursor_.take_on_any_line("else")) member.text = cursor_.expect_text("the reason");
      } else if (take_clause("rests", kind == Kind::kPotential, member.declared.value != nullptr, "a potential")) {
        member.declared.value = parse_optional(cursor_);
      } else if (kind == Kind::kSensor && !member.condition && cursor_.next_is("when")) {
        cursor_.advance();
        parse_condition(member);
      } else {
        return;
      }
    }
  }

  void parse_resource(MemberSyntax& member) {
    member.resource = true;
    member.declared = parse_declared_name(cursor_);
    member.declared.value =
        std::make_unique<const Term>(Term{.kind = Term::Kind::kBool, .location = member.declared.name.location});
  }

  bool take_clause(std::string_view keyword, bool allowed, bool repeated, std::string_view owners) {
    // No member begins like a clause, so one may have a line of its own.
    if (!cursor_.at(keyword) || !(cursor_.continues() || is_followed_by(Follower::kName) || cursor_.at("{", 1))) {
      return false;
    }
    if (!allowed) throw Mistake(cursor_.here(), fmt::format("only {} can have `{}`", owners, keyword), "Leave it out.");
    if (repeated)
      throw Mistake(cursor_.here(), fmt::format("this declaration has `{}` twice", keyword), "Keep only one.");
    cursor_.advance();
    return true;
  }

  void parse_landmarks(MemberSyntax& member) {
    cursor_.expect("{");
    while (!cursor_.at("}")) {
      Declarator landmark{.name = cursor_.expect_name("the name of a landmark")};
      cursor_.expect("=");
      landmark.value = parse_optional(cursor_);
      member.landmarks.push_back(std::move(landmark));
      if (!cursor_.take(",") && !cursor_.take(";") && !cursor_.at_item_end()) cursor_.fail_expecting("`,` or `}`");
    }
    cursor_.advance();
  }

  void parse_port(MemberSyntax& member) {
    member.declared = parse_declared_name(cursor_);
    cursor_.expect(":", "A port names its connector, as in `port a: Fluid`.");
    member.instance.type = cursor_.expect_name("the name of a connector");
  }

  void parse_absent(MemberSyntax& member) {
    member.absent = true;
    parse_part(member);
  }

  void parse_part(MemberSyntax& member) {
    member.kind = Kind::kPart;
    member.declared = parse_declared_name(cursor_);
    cursor_.expect(":");
    const auto within = cursor_.within(member.declared.name.text);
    member.instance = parse_instance(cursor_);
    parse_label_and_place(cursor_, member.instance);
  }

  void parse_equation(MemberSyntax& member) {
    member.terms.push_back(parse_expression(cursor_));
    if (member.kind == Kind::kEquation && cursor_.next_is("in")) {
      implied_ = parse_open_rate(cursor_, member, loops_);
      return;
    }
    if (member.kind == Kind::kEquation && cursor_.take("+=")) {
      member.kind = Kind::kContribution;
    } else if (cursor_.next_is(":=")) {
      throw Mistake(cursor_.here(), "an assignment cannot stand among members",
                    "Write `=` for an equation, or put the assignment in a block such as `when c { ... }`.");
    } else if (!cursor_.take("=")) {
      const Term& left = member.terms.front();
      const bool compares = left.kind == Term::Kind::kOperator && left.op == Operator::kEqual;
      cursor_.fail_expecting("`=`", compares ? "An equation has a single `=`." : "");
    }
    member.terms.push_back(parse_expression(cursor_));
    if (cursor_.next_is("..")) {
      throw Mistake(cursor_.here(), "an equation cannot have a range", "A rate in a range is `der(x) in 1..2 m/s`.");
    }
  }

  void parse_connect(MemberSyntax& member) {
    if (cursor_.take("(")) {
      const auto bracket = cursor_.bracketed();
      parse_ports(member);
      cursor_.expect(")");
    } else {
      parse_ports(member);
    }
  }

  void parse_ports(MemberSyntax& member) {
    member.terms.push_back(parse_path(cursor_));
    while (cursor_.take(",")) member.terms.push_back(parse_path(cursor_));
    if (cursor_.at_name() && cursor_.continues()) cursor_.fail_expecting("`,`", "Put commas between the ports.");
  }

  void parse_tell(MemberSyntax& member) { member.terms.push_back(parse_path(cursor_)); }

  void parse_condition(MemberSyntax& member) {
    member.condition = parse_optional(cursor_);
    if (cursor_.next_is("=")) throw Mistake(cursor_.here(), "a condition cannot have `=`", "To compare, write `==`.");
  }

  void parse_if(MemberSyntax& member) {
    const auto level = cursor_.deeper();
    const std::size_t keyword = cursor_.mark() - 1;
    parse_condition(member);
    if (cursor_.at("then")) {
      cursor_.rewind(keyword);
      member.kind = Kind::kEquation;
      member.condition = nullptr;
      parse_equation(member);
      return;
    }
    member.members = parse_members();
    if (!cursor_.take_on_any_line("else")) return;
    if (cursor_.at("if")) {
      member.otherwise.push_back(parse_member());
    } else {
      member.otherwise = parse_members();
    }
  }

  void parse_for(MemberSyntax& member) {
    member.terms.push_back(parse_loop(cursor_));
    std::vector<Word> loops = loops_;
    loops.push_back(member.terms.front().word);
    const Override in_loop(loops_, std::move(loops));
    member.members = parse_members();
  }

  void parse_group(MemberSyntax& member) {
    member.declared.name = cursor_.expect_name("a name");
    const auto within = cursor_.within(member.declared.name.text);
    member.members = parse_members();
  }

  void parse_statements(MemberSyntax& member) { member.block = parse_block(cursor_); }

  void parse_target(MemberSyntax& member) {
    member.kind = Kind::kTransition;
    member.target = cursor_.expect_name("the name of a mode");
    if (cursor_.at("{")) parse_statements(member);
  }

  void parse_when(MemberSyntax& member) {
    parse_condition(member);
    if (cursor_.take_on_any_line("->")) {
      parse_target(member);
    } else {
      if (!cursor_.at("{")) cursor_.fail_expecting("`{` or `->`");
      parse_statements(member);
    }
  }

  void parse_may(MemberSyntax& member) {
    constexpr const char* kForm = "A transition that may be taken is `may when c -> Target`, or `may -> Target`.";
    member.optional = true;
    if (cursor_.at("->")) {
      member.condition =
          std::make_unique<const Term>(Term{.kind = Term::Kind::kBool, .location = member.location, .number = 1});
    } else {
      cursor_.expect("when", kForm);
      parse_condition(member);
    }
    member.declared.value = std::make_unique<const Term>(make_pause(cursor_, member.location, "may"));
    cursor_.expect("->", kForm);
    parse_target(member);
  }

  void parse_after(MemberSyntax& member) {
    member.declared.value = std::make_unique<const Term>(parse_value(cursor_, "after"));
    cursor_.expect("->", "`after` leads to a mode, as in `after 2 s -> Off`.");
    parse_target(member);
  }

  void parse_every(MemberSyntax& member) {
    member.declared.value = std::make_unique<const Term>(parse_value(cursor_, "every"));
    parse_statements(member);
  }

  void parse_on(MemberSyntax& member) {
    member.target = cursor_.expect_name("a kind of event");
    if (cursor_.at_name()) member.declared.name = cursor_.expect_name("the name of an event");
    if (cursor_.take("(")) {
      const auto bracket = cursor_.bracketed();
      while (!cursor_.at(")")) {
        member.subjects.push_back(cursor_.expect_name("a name for the event's subject"));
        if (!cursor_.take(",")) break;
      }
      cursor_.expect(")");
    }
    parse_statements(member);
  }

  void parse_goal(MemberSyntax& member) {
    member.declared.name = cursor_.expect_name("the name of a goal");
    if (cursor_.take("after")) member.target = cursor_.expect_name("the name of a goal");
    cursor_.expect(":", "A goal is written `goal name: condition`.");
    parse_condition(member);
  }

  Cursor& cursor_;
  DefinitionSyntax& definition_;
  int depth_ = 0;
  std::vector<Word> loops_;
  std::vector<MemberSyntax> implied_;  ///< By the member that has just been parsed.
};

}  // namespace

void parse_body(Cursor& cursor, DefinitionSyntax& definition) {
  const auto within = cursor.within("");
  definition.members = MemberParser(cursor, definition).parse_members();
}

}  // namespace isqs::language

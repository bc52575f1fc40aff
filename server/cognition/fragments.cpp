#include "cognition/fragments.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cognition/trimmed.hpp"
#include "language/lexer.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

constexpr auto kKindWords = std::to_array<std::pair<Kind, std::string_view>>({{Kind::kPart, "part"},
                                                                              {Kind::kEquation, "equation"},
                                                                              {Kind::kContribution, "contribution"},
                                                                              {Kind::kTransition, "transition"},
                                                                              {Kind::kRegion, "region"}});

/// The first word of a member, for those that begin with a keyword. The program keeps its text alive.
std::string_view kind_of(const Member& member) {
  const auto named = std::ranges::find(kKindWords, member.kind, &std::pair<Kind, std::string_view>::first);
  if (named != kKindWords.end()) return named->second;
  const std::string_view text = source_text(member.location);
  return text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
}

std::string head_of(const Member& member) {
  if (member.kind == Kind::kRegion) return "region " + member.name.word;
  if (member.kind != Kind::kIf && member.kind != Kind::kFor && member.kind != Kind::kMode) {
    return std::string(source_text(member.location));
  }
  const std::string_view text = source_text(member.location);
  return std::string(trimmed(text.substr(0, text.find('{'))));
}

std::vector<MemberText> texts_of(const Members& members) {
  std::vector<MemberText> texts;
  for (const auto& member : members) {
    if (member->kind == Kind::kRegion && member->name.word.empty()) {
      std::ranges::move(texts_of(member->members), std::back_inserter(texts));
      continue;
    }
    texts.push_back({kind_of(*member), member->name.word, head_of(*member), member->doc, texts_of(member->members),
                     texts_of(member->otherwise)});
  }
  return texts;
}

std::string_view kind_of(const Definition& definition) {
  if (definition.kind == Definition::Kind::kProcess) return definition.hazard ? "hazard" : "process";
  if (definition.kind == Definition::Kind::kConnector) return "connector";
  return definition.kind == Definition::Kind::kPart ? "part" : "scenario";
}

void tell(const std::vector<MemberText>& members, const std::string& indent, std::string& text) {
  for (const MemberText& member : members) {
    text += indent + member.text;
    if (member.kind == "if" || member.kind == "for" || member.kind == "mode" || member.kind == "region") {
      text += " {\n";
      tell(member.members, indent + "  ", text);
      if (!member.otherwise.empty()) text += indent + "} else {\n";
      tell(member.otherwise, indent + "  ", text);
      text += indent + '}';
    }
    text += '\n';
  }
}

}  // namespace

FragmentText fragment_text(const Definition& definition) {
  FragmentText fragment{.kind = kind_of(definition),
                        .name = definition.name,
                        .head = fmt::format("{} {}", kind_of(definition), definition.name),
                        .doc = definition.doc,
                        .position = position(definition.location),
                        .members = texts_of(definition.members)};
  for (const Definition* ancestor : definition.ancestors) {
    if (ancestor != &definition) fragment.extends.push_back(ancestor->name);
  }
  if (definition.kind != Definition::Kind::kProcess) return fragment;
  std::vector<std::string> participants;
  participants.reserve(definition.participants.size());
  for (const Parameter& participant : definition.participants) {
    const Definition* type = participant.type.definition;
    participants.push_back(type != nullptr ? fmt::format("{}: {}", participant.name, type->name) : participant.name);
  }
  fragment.head += fmt::format("({})", fmt::join(participants, ", "));
  if (definition.when) fragment.head += " when " + on_one_line(definition.when->location);
  if (definition.until) fragment.head += " until " + on_one_line(definition.until->location);
  return fragment;
}

std::string in_english(const FragmentText& fragment) {
  if (fragment.members.empty()) return fragment.head + '\n';
  std::string text = fragment.head + " {\n";
  tell(fragment.members, "  ", text);
  return text + "}\n";
}

std::string on_one_line(Location location) {
  const SourceFile file{"", std::string(source_text(location))};
  language::Diagnostics ignored;
  std::string line;
  for (const language::Token& token : language::tokenize(file, ignored)) {
    if (token.kind != language::Token::Kind::kEnd && (token.spaced || token.starts_line) && !line.empty()) line += ' ';
    line += token.text;
  }
  return line;
}

}  // namespace isqs

// Commands in a row, and side by side.

#include <fmt/format.h>

#include <algorithm>

#include "english/reader.hpp"

namespace isqs::english {
namespace {

/// So that a long instruction with a doubt in each step stays quick. Two are enough to ask which.
constexpr std::size_t kMostMeanings = 8;

void keep(Meanings& kept, Meaning meaning) {
  if (std::ranges::count(kept, meaning.items, &Meaning::items) > 0) return;
  kept.insert(std::ranges::upper_bound(kept, meaning.strain, {}, &Meaning::strain), std::move(meaning));
  if (kept.size() > kMostMeanings) kept.pop_back();
}

Meaning joined(const Meaning& first, Meaning second, std::vector<std::string> items) {
  return {std::move(items), std::move(second.after), first.strain + second.strain};
}

}  // namespace

Meanings Reader::sequence(Tokens tokens, const Setting& setting) {
  Meanings found;
  if (++work_ > kMostWork) return found;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    Tokens rest = tokens.subspan(at);
    const bool comma = take(rest, {","});
    const bool joint = take(rest, {"and then", "and after that", "after that", "and", "then"});
    if (joint) take(rest, {","});
    if ((!comma && !joint) || rest.empty() || is_any_of(tokens[at - 1], {",", "and"})) continue;
    const Meanings firsts = step(tokens.first(at), setting);
    for (const Meaning& first : firsts) {
      if (first.strain > firsts.front().strain) break;
      for (Meaning& second : sequence(rest, first.after)) {
        std::vector<std::string> items = first.items;
        items.insert(items.end(), second.items.begin(), second.items.end());
        keep(found, joined(first, std::move(second), std::move(items)));
      }
    }
  }
  for (Meaning& whole : step(tokens, setting)) keep(found, std::move(whole));
  return found;
}

Meanings Reader::step(Tokens tokens, const Setting& setting) {
  Meanings found;
  for (Meaning& whole : clause(tokens, setting)) keep(found, std::move(whole));
  // A phrase may have "until" or "for" in it, and then those are its own.
  if (!found.empty() || tokens.empty()) return found;

  const bool leads = is_any_of(tokens[0], {"while", "until", "once", "after", "if"});
  for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
    Tokens head = tokens.first(at);
    Tokens tail = tokens.subspan(at);
    if (leads) {
      if (!take(tail, {", then", ",", "then"})) continue;
      std::swap(head, tail);
    } else if (!is_any_of(tail[0], {"while", "until", "till", "once", "after", "if", "for"})) {
      continue;
    }
    for (Meaning& meaning : modified(head, tail, setting)) keep(found, std::move(meaning));
  }
  return found;
}

/// `tail` begins with the word that joins it to the command. Whichever of the two was said first is read first.
Meanings Reader::modified(Tokens head, Tokens tail, const Setting& setting) {
  const std::string& word = tail[0].word;
  tail = tail.subspan(1);
  const auto read_tail = [&](const Setting& before) {
    Meanings tails;
    const auto add = [&](Meanings some, std::string_view form) {
      for (Meaning& one : some) {
        one.items = {std::string(form), as_one(one.items)};
        tails.push_back(std::move(one));
      }
    };
    if (word == "for" || word == "after") {
      add(value(tail, {.dimension = {0, 0, 1}}, before), word == "for" ? "race {{ wait {1}; {0} }}" : "wait {1}; {0}");
    }
    if (word == "while") add(step(tail, before), "together {{ {0}; {1} }}");
    if (word == "for" || !tails.empty()) return tails;
    add(condition(tail, before), word == "while"                     ? "race {{ wait until not ({1}); {0} }}"
                                 : word == "if"                      ? "if {1} {{ {0} }}"
                                 : word == "once" || word == "after" ? "wait until {1}; {0}"
                                                                     : "race {{ wait until {1}; {0} }}");
    return tails;
  };
  Meanings found;
  const auto add = [&](const Meaning& command, const Meaning& modifier, const Meaning& later) {
    const std::string text = fmt::format(fmt::runtime(modifier.items[0]), as_one(command.items), modifier.items[1]);
    found.push_back({{text}, later.after, command.strain + modifier.strain});
  };
  if (tail.data() < head.data()) {
    for (const Meaning& modifier : read_tail(setting)) {
      for (const Meaning& command : word == "if" ? sequence(head, modifier.after) : step(head, modifier.after))
        add(command, modifier, command);
    }
    // "If it is full, close the valve and go" is about both.
    for (Meaning& meaning : found) meaning.strain -= word == "if" ? static_cast<int>(head.size()) : 0;
  } else {
    for (const Meaning& command : step(head, setting)) {
      for (const Meaning& modifier : read_tail(command.after)) add(command, modifier, modifier);
    }
  }
  return found;
}

std::string as_one(const std::vector<std::string>& statements) {
  const bool alone =
      statements.size() == 1 && (!statements[0].starts_with("wait") || statements[0].find(';') == std::string::npos);
  return alone ? statements[0] : fmt::format("{{ {} }}", fmt::join(statements, "; "));
}

}  // namespace isqs::english

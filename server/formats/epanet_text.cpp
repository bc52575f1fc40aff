#include "formats/epanet_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "formats/epanet_network.hpp"
#include "language/encoding.hpp"

namespace isqs::epanet {
namespace {

constexpr std::size_t kMostMistakesShown = 20;
/// No quantity of a network comes near this, and products of a few such numbers stay finite.
constexpr double kLargestNumber = 1e30;

constexpr std::array<std::string_view, 30> kSections{
    "TITLE",    "JUNCTIONS", "RESERVOIRS", "TANKS",       "PIPES",    "PUMPS",    "VALVES",  "CONTROLS",
    "RULES",    "DEMANDS",   "SOURCES",    "EMITTERS",    "PATTERNS", "CURVES",   "QUALITY", "STATUS",
    "ENERGY",   "REACTIONS", "MIXING",     "REPORT",      "TIMES",    "TAGS",     "OPTIONS", "LEAKAGE",
    "VERTICES", "LABELS",    "BACKDROP",   "COORDINATES", "END",      "ROUGHNESS"};

bool begins_with(std::string_view word, std::string_view capitals) {
  const auto same = [](char letter, char capital) {
    return letter == capital || (letter >= 'a' && letter <= 'z' && letter - 'a' + 'A' == capital);
  };
  return word.size() >= capitals.size() && std::ranges::equal(word.substr(0, capitals.size()), capitals, same);
}

/// The text with what word processors and web pages leave in it made plain.
std::string plain(std::string_view text) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kReplacements{{
      {"\uFEFF", ""},
      {"\u200B", ""},
      {"\u00A0", " "},
      {"\u202F", " "},
      {"\u201C", "\""},
      {"\u201D", "\""},
      {"\u2212", "-"},
  }};
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto* found = std::ranges::find_if(kReplacements, [&](auto& each) { return text.starts_with(each.first); });
    const bool replaced = found != kReplacements.end();
    result += replaced ? found->second : text.substr(0, 1);
    text.remove_prefix(replaced ? found->first.size() : 1);
  }
  return result;
}

/// Control characters too, since old files end in Ctrl-Z or are padded with zeros.
bool is_space(char byte) { return static_cast<unsigned char>(byte) <= ' ' || byte == '\x7F'; }

std::vector<Location> words_between(const SourceFile& file, std::size_t begin, std::size_t end) {
  const std::string_view text = std::string_view(file.text).substr(0, end);
  end = std::min(end, text.find(';', begin));
  std::vector<Location> words;
  for (std::size_t first = begin; first < end; ++first) {
    if (is_space(text[first])) continue;
    const bool quoted = text[first] == '"';
    if (quoted) ++first;
    std::size_t last = first;
    while (last < end && (quoted ? text[last] != '"' : !is_space(text[last]))) ++last;
    words.push_back({.file = &file, .offset = static_cast<int>(first), .length = static_cast<int>(last - first)});
    first = last;
  }
  return words;
}

std::optional<std::string_view> section_named(std::string_view heading) {
  const auto* found = std::ranges::find_if(kSections, [&](std::string_view name) {
    return begins_with(heading.substr(1), name) && heading.substr(name.size() + 1).starts_with(']');
  });
  return found == kSections.end() ? std::nullopt : std::optional(*found);
}

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, problem] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (problem != std::errc() || end != word.data() + word.size() || !(std::abs(value) < kLargestNumber)) return {};
  return value;
}

/// Hours from `h`, `h:mm` or `h:mm:ss`.
std::optional<double> parse_hours(std::string_view word) {
  double hours = 0;
  for (const double per_hour : {1, 60, 3600}) {
    const std::size_t colon = word.find(':');
    const std::optional<double> field = parse_number(word.substr(0, colon));
    if (!field || *field < 0) return {};
    hours += *field / per_hour;
    if (colon == std::string_view::npos) return hours;
    word.remove_prefix(colon + 1);
  }
  return {};
}

}  // namespace

std::string_view Line::word(std::size_t index) const { return source_text(at(index)); }

Location Line::at(std::size_t index) const {
  if (index < size()) return words_[index];
  return {.file = words_.back().file, .offset = words_.back().offset + words_.back().length};
}

std::string Line::text() const {
  std::string joined(word(0));
  for (std::size_t index = 1; index < size(); ++index) joined.append(" ").append(word(index));
  return joined;
}

bool Line::is(std::size_t index, std::string_view prefix) const { return begins_with(word(index), prefix); }

bool Line::is_any(std::size_t index, std::initializer_list<std::string_view> prefixes) const {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return is(index, prefix); });
}

bool Line::is_number(std::size_t index) const { return parse_number(word(index)).has_value(); }

Mistake Line::unexpected(std::size_t index, std::string_view what, std::string advice) const {
  if (word(index).empty()) return {at(index), fmt::format("this line lacks {}", what), std::move(advice)};
  return {at(index), fmt::format("expected {}, not '{}'", what, word(index)), std::move(advice)};
}

std::string_view Line::required(std::size_t index, std::string_view what) const {
  if (word(index).empty()) throw unexpected(index, what);
  return word(index);
}

double Line::number(std::size_t index, std::string_view what) const {
  if (const auto value = parse_number(required(index, what))) return *value;
  const bool has_comma = word(index).find(',') != std::string_view::npos;
  throw unexpected(index, fmt::format("a number for {}", what),
                   has_comma ? "Write numbers with a decimal point and no commas, as in 1234.5." : "");
}

double Line::positive(std::size_t index, std::string_view what) const {
  const double value = number(index, what);
  if (value <= 0) throw Mistake(at(index), fmt::format("{} must be more than 0", what));
  return value;
}

double Line::not_negative(std::size_t index, std::string_view what) const {
  const double value = number(index, what);
  if (value < 0) throw Mistake(at(index), fmt::format("{} cannot be negative", what));
  return value;
}

double Line::time(std::size_t index, std::string_view what) const {
  const std::optional<double> value = parse_hours(required(index, what));
  if (!value) throw unexpected(index, what, "Write a time as 1.5 (hours), 1:30, 90 MIN or 1:30 PM.");

  const std::size_t unit = index + 1;
  if (unit >= size() || is_any(unit, {"HOU", "HR", "DISABLED"})) return std::round(*value * kHour);
  if (is(unit, "SEC")) return std::round(*value);
  if (is(unit, "MIN")) return std::round(*value * 60);
  if (is(unit, "DAY")) return std::round(*value * kDay);
  if (!is_any(unit, {"AM", "PM"})) throw unexpected(unit, "SEC, MIN, HOURS, DAYS, AM or PM");
  if (*value >= 13) throw Mistake(at(index), "a time with AM or PM must be before 13:00");
  return std::round((std::fmod(*value, 12) + (is(unit, "PM") ? 12 : 0)) * kHour);
}

Document::Document(const SourceFile& file) : file_{.name = file.name, .text = plain(language::normalize(file.text))} {
  cut_into_sections();
}

void Document::cut_into_sections() {
  // As in EPANET, whatever stands before the first section is a remark.
  std::string_view section;
  for (std::size_t begin = 0; begin < file_.text.size() && section != "END";) {
    const std::size_t end = std::min(file_.text.find('\n', begin), file_.text.size());
    std::vector<Location> words = words_between(file_, begin, end);
    begin = end + 1;
    if (words.empty()) continue;

    Line line(std::move(words));
    const bool heading = line.word(0).starts_with('[');
    if (const auto name = heading ? section_named(line.word(0)) : std::nullopt) {
      section = *name;
      sections_.try_emplace(section);
    } else if (heading && (section != "TITLE" || line.size() == 1)) {
      report({line.at(0), fmt::format("{} is not a section of an EPANET file", line.word(0)),
              "Correct its name, or delete the section if it has no bearing on the hydraulics."});
      section = {};
    } else {
      sections_[section].push_back(std::move(line));
    }
  }
}

void Document::each(std::string_view section, const std::function<void(const Line&)>& read) {
  for (const Line& line : sections_[section]) {
    try {
      read(line);
    } catch (const Mistake& mistake) {
      report(mistake);
    }
  }
}

Result<void> Document::verdict() const {
  if (mistakes_.empty()) return {};
  std::multimap<int, const Mistake*> in_order;
  for (const Mistake& mistake : mistakes_) in_order.emplace(mistake.location.offset, &mistake);

  std::string message;
  std::size_t shown = 0;
  for (const auto& [offset, mistake] : in_order) {
    if (shown > 0) message += '\n';
    if (shown == kMostMistakesShown) {
      message += fmt::format("{}: and {} more", file_.name, mistakes_.size() - shown);
      break;
    }
    message += located(mistake->location, mistake->what(), mistake->advice);
    ++shown;
  }
  return Error{Reason::kInvalidModel, message};
}

}  // namespace isqs::epanet

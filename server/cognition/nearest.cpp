#include "cognition/nearest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "actions/sight.hpp"
#include "cognition/question.hpp"
#include "language/edit_distance.hpp"

namespace isqs {
namespace {

using Kind = Question::Kind;
using Words = std::vector<std::string>;

constexpr std::size_t kMostWords = 24;
constexpr std::size_t kLongestWord = 40;
constexpr std::size_t kMostQuestions = 3;
/// What a word of a name counts for if the text has nothing like it. One that it has counts for up to 1.
constexpr double kUnmatched = -0.3;

/// `SuddenDecompression` and `pipe_disconnected` have two each.
Words words_of(std::string_view text) {
  Words words(1);
  unsigned char last = ' ';
  for (const unsigned char letter : text) {
    const bool in_word = letter >= 0x80 || std::isalnum(letter) != 0;
    const bool parts = !in_word || (std::isupper(letter) != 0 && std::islower(last) != 0);
    if (parts && !words.back().empty()) {
      if (words.size() == kMostWords) break;
      words.emplace_back();
    }
    if (in_word && words.back().size() < kLongestWord) words.back() += static_cast<char>(std::tolower(letter));
    last = letter;
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

struct Topic {
  enum class Sort : std::uint8_t { kPart, kNumber, kCondition, kGoal };

  Sort sort = Sort::kPart;
  std::string text;
  double likeness = 0;
};

void add_modes(const Members& members, const std::string& part, std::vector<Topic>& topics) {
  for (const auto& member : members) {
    if (member->kind == Member::Kind::kMode) {
      topics.push_back({Topic::Sort::kCondition, fmt::format("{} is {}", part, member->name.word)});
    }
    add_modes(member->members, part, topics);
  }
}

std::vector<Topic> topics_in_sight(const Simulation& simulation, const Role* role) {
  std::vector<Topic> topics;
  for (const GoalInfo& goal : goals_seen_by(role, simulation)) topics.push_back({Topic::Sort::kGoal, goal.name});
  for (const Definition& type : simulation.program()->definitions) {
    if (type.kind != Definition::Kind::kProcess || !sees_process(role, type)) continue;
    topics.push_back({Topic::Sort::kCondition, type.name});
  }
  for (const PartInfo& part : parts_seen_by(role, simulation)) {
    if (!part.path.empty()) topics.push_back({Topic::Sort::kPart, part.path});
    for (const VariableInfo& variable : part.variables) topics.push_back({Topic::Sort::kNumber, variable.path});
    if (!part.path.empty() && sees_modes(role, part.path)) add_modes(part.definition->members, part.path, topics);
  }
  return topics;
}

class Likeness {
 public:
  explicit Likeness(Words asked) : asked_(std::move(asked)) {}

  double of(const Topic& topic) {
    double sum = 0;
    for (const std::string& word : words_of(topic.text)) {
      if (word == "is") continue;
      const auto [known, is_new] = words_.try_emplace(word);
      if (is_new) known->second = of(word);
      sum += known->second;
    }
    return sum;
  }

 private:
  double of(const std::string& word) const {
    double best = kUnmatched;
    for (const std::string& asked : asked_) {
      const double longer = static_cast<double>(std::max(asked.size(), word.size()));
      const double share = 1 - static_cast<double>(language::edit_distance(asked, word)) / longer;
      const bool is_stem =
          std::min(asked.size(), word.size()) > 3 && (asked.starts_with(word) || word.starts_with(asked));
      if (share > 0.6 || is_stem) best = std::max(best, share);
    }
    return best;
  }

  Words asked_;
  std::map<std::string, double> words_;
};

bool suits(Kind kind, Topic::Sort sort) {
  switch (kind) {
    case Kind::kState:
    case Kind::kEquations:
      return sort == Topic::Sort::kPart || sort == Topic::Sort::kNumber;
    case Kind::kWhy:
      return sort != Topic::Sort::kPart;
    case Kind::kWhyNot:
      return sort == Topic::Sort::kCondition || sort == Topic::Sort::kGoal;
    case Kind::kHowTo:
      return sort == Topic::Sort::kGoal;
    default:
      return false;
  }
}

/// The kinds that the words suggest, and that the role may ask. The first word says least if it is `what`.
std::vector<Kind> kinds_meant(const Words& words, const Role* role) {
  std::vector<Kind> kinds = words.empty() ? std::vector<Kind>() : kinds_suggested_by(words.front());
  if (kinds.size() != 1) {
    for (const std::string& word : words) {
      const std::vector<Kind> own = kinds_suggested_by(word);
      if (own.size() != 1 || (word.size() < 4 && word != "if" && word != "why" && word != "how")) continue;
      kinds = own;
      break;
    }
  }
  if (std::ranges::count(words, "not") + std::ranges::count(words, "t") > 0 && kinds == std::vector{Kind::kWhy}) {
    kinds.insert(kinds.begin(), Kind::kWhyNot);
  }
  std::erase_if(kinds, [&](Kind kind) { return !may_ask(role, form_of(kind).words); });
  return kinds;
}

}  // namespace

std::vector<std::string> nearest_questions(const Simulation& simulation, std::string_view text, const Role* role) {
  const Words words = words_of(text);
  std::vector<Topic> topics = topics_in_sight(simulation, role);
  Likeness likeness(words);
  for (Topic& topic : topics) topic.likeness = likeness.of(topic);
  std::ranges::sort(topics, [](const Topic& a, const Topic& b) {
    return std::tie(b.likeness, a.sort, a.text) < std::tie(a.likeness, b.sort, b.text);
  });

  std::vector<std::string> questions;
  const std::vector<Kind> kinds = kinds_meant(words, role);
  for (const Kind kind : kinds) {
    const std::size_t before = questions.size();
    double least = 0;
    for (const Topic& topic : topics) {
      // Goals are few, and worth naming whatever was asked.
      const bool is_near = topic.likeness > least || kind == Kind::kHowTo;
      if (questions.size() >= kMostQuestions || !is_near || !suits(kind, topic.sort)) continue;
      questions.push_back(fmt::format("{} {}", form_of(kind).words, topic.text));
      least = std::max(least, topic.likeness / 2);
    }
    if (questions.size() == before && before < kMostQuestions) questions.emplace_back(form_of(kind).usage);
  }
  if (!kinds.empty()) return questions;

  for (const QuestionForm& form : kQuestionForms) {
    if (!may_ask(role, form.words)) continue;
    const bool fits = !topics.empty() && topics.front().likeness > 0 && suits(form.kind, topics.front().sort);
    questions.push_back(fits ? fmt::format("{} {}", form.words, topics.front().text) : std::string(form.usage));
  }
  return questions;
}

}  // namespace isqs

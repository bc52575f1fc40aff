// Whole instructions: to whom they are said, and whether they are for now or for whenever.

#include "english/understand.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "english/reader.hpp"

namespace isqs::english {
namespace {

constexpr std::size_t kMostBytes = 2000;
constexpr std::size_t kMostTokens = 120;
/// A standing order interrupts routine work, and an urgent one interrupts both.
constexpr int kStandingPriority = 1;
constexpr int kUrgentPriority = 2;

bool take_urgency(Tokens& tokens) {
  const std::initializer_list<std::string_view> words = {"at once", "right now", "right away", "immediately", "now"};
  const bool urgent = take_last(tokens, words) || take(tokens, {"at once", "immediately"});
  take(tokens, {"now", ","});
  take_last(tokens, {","});
  return urgent;
}

bool is_dismissal(Tokens tokens) {
  if (take(tokens, {"stop everything", "stand down", "stop"})) return tokens.empty();
  if (!take(tokens, {"forget", "cancel", "drop"})) return false;
  while (take(tokens, {"all", "of", "your", "the", "standing"})) {
  }
  return take(tokens, {"orders", "order"}) && tokens.empty();
}

class Listener {
 public:
  Listener(const Lexicon& lexicon, const Discourse& discourse) : lexicon_(lexicon), addressees_(discourse.addressees) {
    setting_.mentions = discourse.mentions;
    for (const Mention& mention : setting_.mentions) setting_.clause = std::max(setting_.clause, mention.clause);
    first_clause_ = setting_.clause + 1;
    std::erase_if(addressees_, [&](const std::string& path) { return lexicon.at(path) == nullptr; });
  }

  /// False if it is unclear.
  bool hear(Tokens sentence) {
    while (take(sentence, {"please", "and", "then", ","}) || take_last(sentence, {"please", ","})) {
    }
    if (sentence.empty()) return true;
    if (!take_addressees(sentence)) return false;
    const Setting before = setting_;
    for (const Thing* agent : agents()) {
      Setting own = before;
      own.agent = agent;
      if (!obey(sentence, own)) return false;
    }
    return true;
  }

  const std::vector<std::string>& statements() const { return statements_; }
  const Doubt& doubt() const { return doubt_; }

  void remember(Discourse& discourse) const {
    std::vector<Mention> mentions = setting_.mentions;
    std::erase_if(mentions, [&](const Mention& one) { return one.clause < first_clause_; });
    discourse = {mentions.empty() ? discourse.mentions : mentions, addressees_};
  }

 private:
  /// "Ann, ...", "tell the guards to ...".
  bool take_addressees(Tokens& sentence) {
    Tokens rest = sentence;
    const bool told = take(rest, {"tell", "ask", "order"});
    for (std::size_t at = rest.size(); at-- > 1;) {
      if (told ? rest[at].word != "to" : !is_any_of(rest[at], {",", ":"})) continue;
      Reader reader(lexicon_);
      Setting next = setting_;
      ++next.clause;
      const Meanings named = reader.things(rest.first(at), nullptr, next);
      if (named.empty() && !told && reader.doubt() && reader.doubt()->depth == Doubt::Depth::kWhich &&
          reader.doubt()->about.size() == at) {
        doubt_ = *reader.doubt();
        return false;
      }
      const auto can_act = [&](const std::string& path) { return lexicon_.is_agent(*lexicon_.at(path)); };
      if (named.empty() || !std::ranges::all_of(named[0].items, can_act)) continue;
      addressees_ = named[0].items;
      sentence = rest.subspan(at + 1);
      take(sentence, {"please"});
      break;
    }
    return true;
  }

  /// Whoever was last spoken to; or else the speaker's body; or else the only one there is; or else nobody.
  std::vector<const Thing*> agents() const {
    std::vector<const Thing*> found;
    found.reserve(addressees_.size());
    for (const std::string& path : addressees_) found.push_back(lexicon_.at(path));
    if (!found.empty()) return found;
    if (const Thing* body = lexicon_.at(body_of(lexicon_.role()))) return {body};
    for (const Thing& thing : lexicon_.things()) {
      if (lexicon_.is_agent(thing) && may_do(lexicon_.role(), Statement::Kind::kOrder)) found.push_back(&thing);
    }
    if (found.size() != 1) found = {nullptr};
    return found;
  }

  bool obey(Tokens sentence, const Setting& setting) {
    Reader reader(lexicon_);
    const bool is_own = setting.agent == nullptr || setting.agent->path == body_of(lexicon_.role());
    const std::string agent = is_own ? "actor" : setting.agent->path;
    const bool urgent = take_urgency(sentence);
    Meanings meanings = standing_orders(reader, sentence, setting, agent, urgent ? kUrgentPriority : kStandingPriority);
    if (meanings.empty() && !sentence.empty() && !is_any_of(sentence[0], {"when", "whenever"})) {
      meanings = reader.sequence(sentence, setting);
      for (Meaning& meaning : meanings) {
        const std::string work = fmt::to_string(fmt::join(meaning.items, "; "));
        const std::string priority = urgent ? fmt::format(" priority {}", kUrgentPriority) : "";
        meaning.items = {is_own ? work : fmt::format("order {}{} {{ {} }}", agent, priority, work)};
      }
    }
    if (meanings.empty() && is_dismissal(sentence)) meanings = {{{"dismiss " + agent}, setting}};
    if (reader.exhausted()) return fail("That is too much at once. Say it in shorter sentences.");
    if (meanings.empty() && !reader.doubt()) return fail("What is to be done?");
    if (meanings.empty()) {
      doubt_ = *reader.doubt();
      return false;
    }
    return choose(std::move(meanings));
  }

  static Meanings standing_orders(Reader& reader, Tokens sentence, const Setting& setting, const std::string& agent,
                                  int priority) {
    const std::initializer_list<std::string_view> openers = {"whenever", "when", "every time", "each time"};
    Meanings found;
    const auto read = [&](Tokens trigger, Tokens work) {
      Setting ranging = setting;
      ranging.may_range = true;
      // "Fill the glass when it is empty" has its pronoun in the condition.
      if (const Meanings ahead = work.data() < trigger.data() ? Reader(reader).sequence(work, setting) : Meanings();
          !ahead.empty()) {
        ranging.mentions = ahead[0].after.mentions;
        ranging.clause = ahead[0].after.clause;
      }
      for (Meaning& condition : reader.condition(trigger, ranging)) {
        condition.after.may_range = false;
        const auto any =
            std::ranges::find_if(condition.after.mentions, [](const Mention& one) { return one.type != nullptr; });
        const std::string loop =
            any == condition.after.mentions.end() ? "" : fmt::format(" for {} in {}", any->paths[0], any->type->name);
        for (Meaning& job : reader.sequence(work, condition.after)) {
          job.items = {fmt::format("order {} priority {}{} when {} {{ {} }}", agent, priority, loop, condition.items[0],
                                   fmt::join(job.items, "; "))};
          std::erase_if(job.after.mentions, [](const Mention& one) { return one.type != nullptr; });
          found.push_back(std::move(job));
        }
      }
    };
    Tokens rest = sentence;
    const bool leads = take(rest, openers);
    const bool has_mark = std::ranges::any_of(rest, [](const Token& token) { return is_any_of(token, {",", "then"}); });
    for (std::size_t at = 1; at < rest.size(); ++at) {
      Tokens first = rest.first(at);
      Tokens second = rest.subspan(at);
      if (leads && (take(second, {", then", ",", "then"}) || !has_mark)) read(first, second);
      take_last(first, {","});
      if (!leads && take(second, openers)) read(second, first);
    }
    return found;
  }

  bool choose(Meanings meanings) {
    const int least = std::ranges::min(meanings, {}, &Meaning::strain).strain;
    std::erase_if(meanings, [&](const Meaning& meaning) { return meaning.strain > least; });
    std::vector<std::string> texts;
    for (const Meaning& meaning : meanings) {
      if (const std::string text = "`" + meaning.items[0] + "`"; std::ranges::count(texts, text) == 0)
        texts.push_back(text);
    }
    if (texts.size() > 1) return fail(fmt::format("That has several meanings. Do you mean {}?", either(texts)));
    statements_.push_back(meanings[0].items[0]);
    setting_ = meanings[0].after;
    return true;
  }

  bool fail(std::string message) {
    doubt_ = {.message = std::move(message)};
    return false;
  }

  const Lexicon& lexicon_;
  std::vector<std::string> addressees_;
  Setting setting_;
  int first_clause_ = 0;
  std::vector<std::string> statements_;
  Doubt doubt_;
};

Result<std::string> listen(std::string_view text, const Lexicon& lexicon, Discourse& discourse) {
  const std::vector<Token> tokens = tokenize(text);
  discourse.doubtful.clear();
  if (text.size() > kMostBytes || tokens.size() > kMostTokens) {
    return Error{Reason::kUnclear, fmt::format("That is too much at once. Keep to {} words.", kMostTokens)};
  }
  Listener listener(lexicon, discourse);
  for (Tokens rest = tokens; !rest.empty();) {
    const auto end = std::ranges::find_if(rest, [](const Token& token) { return is_any_of(token, {".", ";", "!"}); });
    if (!listener.hear({rest.begin(), end})) {
      const Doubt& doubt = listener.doubt();
      if (doubt.depth >= Doubt::Depth::kNoSuchThing && doubt.message.find('?') != std::string::npos) {
        // A doubt about no words is about who is to act, whose name goes in front.
        const std::string_view words = doubt.about.empty() ? rest[0].written.substr(0, 0) : written(doubt.about);
        discourse.doubtful = text;
        discourse.doubt_from = words.data() - text.data();
        discourse.doubt_to = discourse.doubt_from + words.size();
      }
      return Error{Reason::kUnclear, doubt.message};
    }
    rest = {end == rest.end() ? end : end + 1, rest.end()};
  }
  if (listener.statements().empty()) return Error{Reason::kUnclear, "What is to be done?"};
  listener.remember(discourse);
  return fmt::to_string(fmt::join(listener.statements(), "; "));
}

/// The doubtful instruction with the text in its place, if the text only names something.
std::optional<std::string> as_answer(std::string_view text, const Lexicon& lexicon, const Discourse& discourse) {
  if (discourse.doubtful.empty() || text.size() > kMostBytes) return std::nullopt;
  const std::vector<Token> tokens = tokenize(text);
  Tokens answer = tokens;
  take(answer, {"i mean"});
  take_last(answer, {".", "!"});
  if (answer.size() > 1) take_last(answer, {"one"});
  if (answer.empty()) return std::nullopt;
  const auto is_in_phrase = [&](const Phrase& phrase) { return stem(phrase.pieces[0].word) == stem(answer[0].word); };
  if (std::ranges::any_of(lexicon.phrases(), is_in_phrase) && lexicon.called(answer, nullptr).empty())
    return std::nullopt;
  const std::string_view doubtful = discourse.doubtful;
  return fmt::format("{}{}{}{}", doubtful.substr(0, discourse.doubt_from), written(answer),
                     discourse.doubt_from == discourse.doubt_to ? ", " : "", doubtful.substr(discourse.doubt_to));
}

}  // namespace

Result<std::string> understand(std::string_view text, const Simulation& simulation, const Role* role,
                               Discourse& discourse) {
  if (!does_anything(role)) return not_allowed(role, "act");
  const Lexicon lexicon(simulation, role);
  const std::optional<std::string> completed = as_answer(text, lexicon, discourse);
  Discourse answered = discourse;
  const std::size_t asked_at = discourse.doubt_from;
  Result<std::string> alone = listen(text, lexicon, discourse);
  if (alone || !completed) return alone;
  Result<std::string> whole = listen(*completed, lexicon, answered);
  // An answer may leave a further question, but text that is no answer has its own doubt.
  if (!whole && (answered.doubtful.empty() || answered.doubt_from == asked_at)) return alone;
  discourse = std::move(answered);
  return whole;
}

}  // namespace isqs::english

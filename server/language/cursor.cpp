#include "language/cursor.hpp"

#include <fmt/core.h>

namespace isqs::language {
namespace {

constexpr int kMaxNesting = 200;

bool leads_on(const Token& token) {
  return is_one_of(token.text, {"+",  "-", "*",  "/", "^", ",",   "=",  ":=",  "+=",      "==",   "!=",  "<",
                                "<=", ">", ">=", "(", "[", "and", "or", "not", "implies", "then", "else"});
}

/// Whether a line that begins so can only be the rest of the line before.
bool trails(const Token& token) {
  return (token.kind == Token::Kind::kSymbol && token.text != "}") ||
         is_one_of(token.text, {"else", "then", "and", "or"});
}

}  // namespace

Cursor::Cursor(const SourceFile& file, Diagnostics& diagnostics)
    : file_(file), diagnostics_(diagnostics), tokens_(tokenize(file, diagnostics)) {}

const Token& Cursor::advance() {
  const Token& token = peek();
  if (!at_end()) ++at_;
  return token;
}

Location Cursor::location(const Token& token) const {
  return {&file_, token.offset, static_cast<int>(token.text.size())};
}

Location Cursor::since(Location start) const { return at_ == 0 ? start : span(start, location(tokens_[at_ - 1])); }

bool Cursor::at_name(std::size_t ahead) const {
  return peek(ahead).kind == Token::Kind::kWord && !is_reserved(peek(ahead).text);
}

bool Cursor::at_item_end(std::size_t ahead) const {
  return peek(ahead).starts_line || peek(ahead).kind == Token::Kind::kEnd || at(";", ahead) || at("}", ahead);
}

bool Cursor::at_file_declaration() const {
  return peek().starts_line && at_name(1) && !peek(1).starts_line &&
         is_one_of(peek().text, {"part", "scenario", "connector", "process", "hazard"}) &&
         is_one_of(peek(2).text, {"{", "(", "extends", "when"});
}

bool Cursor::at_declaration() const {
  return at_name(1) && !peek(1).starts_line &&
         !is_one_of(peek(1).text,
                    {"implies", "to", "over", "until", "within", "by", "unless", "nominal", "landmarks"}) &&
         is_one_of(peek().text, {"parameter", "var", "input", "fault", "discrete", "let", "sensor", "total", "port",
                                 "mode", "connect", "const", "function", "action", "part", "scenario"});
}

std::size_t Cursor::past_brackets(std::size_t ahead) const {
  for (int open = 0; peek(ahead).kind != Token::Kind::kEnd && !at("{", ahead) && !at("}", ahead); ++ahead) {
    if (at("(", ahead) || at("[", ahead)) ++open;
    if (at(")", ahead) || at("]", ahead)) --open;
    if (open <= 0) return ahead + 1;
    if (open > kMaxNesting) break;
  }
  return ahead;
}

bool Cursor::take(std::string_view text) { return continues() && take_on_any_line(text); }

bool Cursor::take_on_any_line(std::string_view text) {
  if (!at(text)) return false;
  advance();
  return true;
}

void Cursor::expect(std::string_view text, std::string advice) {
  if (!take_on_any_line(text)) fail_expecting(fmt::format("`{}`", text), std::move(advice));
}

void Cursor::expect_item_end() const {
  const bool after_block = at_ > 0 && tokens_[at_ - 1].text == "}" && peek().kind == Token::Kind::kWord && !at("else");
  if (!at_item_end() && !after_block) fail_expecting("the end of the line");
}

Word Cursor::expect_name(std::string_view what) {
  if (!at_name()) {
    const bool reserved = peek().kind == Token::Kind::kWord && !peek().starts_line;
    fail_expecting(what, reserved ? fmt::format("`{}` is reserved. Choose another name.", peek().text) : "");
  }
  const Token& token = advance();
  return {token.text, location(token)};
}

std::string Cursor::expect_text(std::string_view what) {
  if (peek().kind != Token::Kind::kText) fail_expecting(fmt::format("{} in double quotes", what));
  return text_of(advance());
}

bool Cursor::is_decimal_comma(std::size_t index) const {
  return index > 0 && index + 1 < tokens_.size() && tokens_[index].text == "," && !tokens_[index].spaced &&
         tokens_[index - 1].kind == Token::Kind::kNumber && tokens_[index + 1].kind == Token::Kind::kNumber &&
         !tokens_[index + 1].spaced;
}

void Cursor::fail_expecting(std::string_view what, std::string advice) const {
  if (peek().kind == Token::Kind::kInvalid) throw Mistake();
  for (const std::size_t comma : {at_, at_ - 1}) {
    if (comma >= tokens_.size() || !is_decimal_comma(comma)) continue;
    const Token& whole = tokens_[comma - 1];
    const Token& fraction = tokens_[comma + 1];
    throw Mistake(span(location(whole), location(fraction)), "this number has a decimal comma",
                  fmt::format("Write it with a point, `{}.{}`, and with nothing between the thousands.", whole.text,
                              fraction.text));
  }
  // What is missing at the end of a line is missed there, and not on the line that happens to follow.
  if (at_ > 0 && at_ != item_start_ && (at_end() || peek().starts_line)) {
    const Token& last = tokens_[at_ - 1];
    throw Mistake(location(last), fmt::format("expected {} after `{}`", what, excerpt(location(last))),
                  std::move(advice));
  }
  if (advice.empty() && (at(")") || at("]")) && brackets_ == 0) advice = "No bracket is open here. Remove this one.";
  if (advice.empty() && peek().starts_line && leads_on(peek())) {
    advice = "To go on with a line, put the operator at its end, or put the whole in parentheses.";
  }
  const std::string found = at_end() ? "nothing" : fmt::format("`{}`", excerpt(here()));
  throw Mistake(here(), fmt::format("expected {}, but found {}", what, found), std::move(advice));
}

Override<int> Cursor::deeper() {
  if (depth_ >= kMaxNesting) {
    throw Mistake(here(), fmt::format("this nests more than {} levels deep", kMaxNesting),
                  "Give some of the inner pieces names of their own.");
  }
  return {depth_, depth_ + 1};
}

void Cursor::skip_item(std::size_t start) {
  const std::size_t failed_at = std::max(at_, start + 1);
  int braces = 0;
  int words_on_line = 0;
  for (at_ = start; !at_end(); ++at_) {
    if (at_ >= failed_at) {
      const bool new_line = peek().starts_line && !trails(peek()) && !leads_on(tokens_[at_ - 1]);
      if (at_file_declaration() ||
          (braces <= 0 && (new_line || (peek().starts_line && at_declaration()) || at(";") || (at("}") && depth_ > 0))))
        return;
    }
    if (at("{")) ++braces;
    if (at("}")) --braces;
    if (peek().starts_line || at("{") || at(";")) words_on_line = 0;
    // A declaration has its name among its first two words, and an enum has one after each comma.
    if (at_name() && (words_on_line++ < 2 || tokens_[start].text == "enum")) lost_names_.insert(peek().text);
  }
  unclosed_at_ = at_;
}

bool Cursor::close_brace(Location opening) {
  if (take_on_any_line("}")) return true;
  // The braces around this one run out at the same place, for the same reason.
  if (std::exchange(unclosed_at_, at_) != at_) {
    diagnostics_.report({opening, "this `{` is never closed", "Add a `}` where its block ends."});
  }
  return false;
}

std::string Cursor::name_choice(std::string_view word) {
  const std::string name = fmt::format("{}{}{}", locality_.name, locality_.name.empty() ? "" : ".", word);
  const int count = ++locality_.choices[name];
  return count == 1 ? name : name + std::to_string(count);
}

}  // namespace isqs::language

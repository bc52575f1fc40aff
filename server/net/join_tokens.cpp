#include "net/join_tokens.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <tuple>

#include "net/secret.hpp"

namespace isqs {
namespace {

constexpr std::string_view kMark = ".join_";
constexpr int kSecretBytes = 20;
constexpr int kIdBytes = 6;
constexpr std::size_t kMostInSession = 10'000;

bool has_expired(const JoinToken& token) { return token.expires && *token.expires <= std::chrono::system_clock::now(); }

}  // namespace

bool is_join_token(std::string_view text) { return text.find(kMark) != std::string_view::npos; }

Result<void> JoinTokens::start() {
  // They are not read in any case, and a full disk is no reason not to start.
  static_cast<void>(table_.remove_orphans());
  const auto stored = table_.all();
  if (!stored) return stored.error();
  for (const JoinToken& token : *stored) {
    const auto pass = by_hash_[token.hash] = std::make_shared<Pass>(Pass{token});
    if (token.expires) expiries_.emplace(*token.expires, pass);
  }
  expirer_ = std::jthread([this](const std::stop_token& stop) { expire(stop); });
  return {};
}

Result<std::string> JoinTokens::issue(JoinToken& terms) {
  if (those([&](const JoinToken& one) { return one.session == terms.session; }).size() >= kMostInSession) {
    return Error{Reason::kLimitExceeded, fmt::format("a session has at most {} join tokens", kMostInSession)};
  }
  std::string token = fmt::format("{}{}{}", terms.session, kMark, random_digits(kSecretBytes));
  terms.id = random_digits(kIdBytes);
  terms.hash = hash_of(token);
  if (auto added = table_.add(terms); !added) return added.error();
  spdlog::info("session {}: made join token {} for the role {}", terms.session, terms.id, quote(terms.role));

  const std::scoped_lock lock(mutex_);
  const auto pass = by_hash_[terms.hash] = std::make_shared<Pass>(Pass{terms});
  if (terms.expires) expiries_.emplace(*terms.expires, pass);
  issued_.notify_all();
  return token;
}

std::shared_ptr<const Pass> JoinTokens::find(std::string_view token) const {
  const std::string hash = hash_of(token);
  const std::scoped_lock lock(mutex_);
  const auto found = by_hash_.find(hash);
  if (found == by_hash_.end()) return nullptr;
  const std::shared_ptr<Pass>& pass = found->second;
  return pass->withdrawal.stop_requested() || has_expired(pass->token) ? nullptr : pass;
}

std::vector<JoinToken> JoinTokens::of_session(std::string_view session) const {
  std::vector<JoinToken> tokens;
  for (const auto& pass : those([&](const JoinToken& one) { return one.session == session; })) {
    if (!has_expired(pass->token)) tokens.push_back(pass->token);
  }
  std::ranges::sort(tokens, {}, [](const JoinToken& token) { return std::tie(token.created, token.id); });
  return tokens;
}

Result<void> JoinTokens::revoke(std::string_view session, std::string_view id) {
  const auto found = those([&](const JoinToken& one) { return one.session == session && one.id == id; });
  // What was given is not repeated, since it may be the token itself.
  if (found.empty()) return Error{Reason::kUnknownName, "the session has no join token with that id"};
  spdlog::info("session {}: join token {} is revoked", session, id);
  const Result<void> erased = withdraw(*found.front());
  if (erased) return {};
  return Error{Reason::kStorage, "the token is revoked only until the server restarts: " + erased.error().message};
}

void JoinTokens::forget(std::string_view session) {
  // One that stays on disk is dropped at the next start.
  for (const auto& pass : those([&](const JoinToken& one) { return one.session == session; })) {
    static_cast<void>(erase(pass->token));
  }
}

std::vector<std::shared_ptr<Pass>> JoinTokens::those(const std::function<bool(const JoinToken&)>& wanted) const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Pass>> found;
  for (const auto& [hash, pass] : by_hash_) {
    if (wanted(pass->token)) found.push_back(pass);
  }
  return found;
}

Result<void> JoinTokens::withdraw(Pass& pass) {
  if (pass.withdrawal.request_stop()) on_withdrawal_(pass.token);
  return erase(pass.token);
}

Result<void> JoinTokens::erase(const JoinToken& token) {
  if (auto removed = table_.remove(token.id); !removed) return removed;
  const std::scoped_lock lock(mutex_);
  by_hash_.erase(token.hash);
  return {};
}

void JoinTokens::expire(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (issued_.wait(lock, stop, [this] { return !expiries_.empty(); }) && !stop.stop_requested()) {
    if (const JoinToken::Time due = expiries_.begin()->first; due > std::chrono::system_clock::now()) {
      issued_.wait_until(lock, stop, due, [&] { return expiries_.begin()->first < due; });
    } else if (const auto pass = expiries_.extract(expiries_.begin()).mapped().lock()) {
      lock.unlock();
      spdlog::info("session {}: join token {} has expired", pass->token.session, pass->token.id);
      // One that stays on disk has expired there too.
      static_cast<void>(withdraw(*pass));
      lock.lock();
    }
  }
}

}  // namespace isqs

#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "isqs/v1/simulator.pb.h"
#include "net/join_tokens.hpp"
#include "net/limits.hpp"
#include "net/methods.hpp"
#include "net/quota.hpp"
#include "session/admission.hpp"

namespace isqs {

class Cluster;
class Sessions;
class Vitals;

/// A client that has been let in.
struct Caller {
  std::shared_ptr<const Pass> pass;  ///< Null for one that may do everything.
  std::string name;                  ///< What its use is counted under: its join token's id, or else its address.
};

/// Stands between every way in and the sessions. It decides who a client is, what it may do, and how much.
///
/// Any thread may call it. Stop it before its sessions are destroyed, and destroy it after them.
class Guard {
 public:
  /// With no `token`, a client that has none may do everything.
  Guard(Sessions& sessions, Cluster& cluster, Vitals& vitals, Store store, std::string_view token,
        const ServerLimits& limits);

  Result<void> start() { return tokens_.start(); }
  void stop() { tokens_.stop(); }

  Sessions& sessions() const { return sessions_; }
  Cluster& cluster() const { return cluster_; }
  Vitals& vitals() const { return vitals_; }
  JoinTokens& tokens() { return tokens_; }
  const ServerLimits& limits() const { return limits_; }
  bool requires_token() const { return !token_hash_.empty(); }

  /// `authorization` is that header, if there is one. `address` has no port.
  Result<Caller> identify(std::string_view authorization, std::string address) const;

  /// Makes a call that has one reply, unless it is refused. It gives what `Method::begin` does.
  Job call(const Method& method, const Caller& caller, const Method::Message& request, Method::Message& response,
           Method::Done done);

  // The steps of a call, for streams to take one by one.

  Result<Lease> open_call(const Caller& caller, Audience audience);
  /// For each request, as it arrives.
  Result<void> count(const Caller& caller, std::size_t bytes);
  /// Keeps a request within the caller's session, participants, role and body, and fills in those that it leaves out.
  /// It knows these fields by their names, which are the same throughout the protocol.
  Result<void> confine(const Caller& caller, Method::Message& request);

  Admission admission(const Caller& caller) const;
  /// For sessions that are being made, and for the worlds of an environment.
  Result<Lease> take_worlds(int count);
  Result<Lease> take_watcher(const std::string& session);
  Result<void> check_conditions(const v1::WatchRequest& request) const;
  /// It gives the question the limits that it lacks.
  Result<Lease> take_question(const std::string& session, v1::CognitiveAction& question);

  Error too_large() const;

 private:
  Sessions& sessions_;
  Cluster& cluster_;
  Vitals& vitals_;
  const std::string token_hash_;
  const ServerLimits limits_;
  JoinTokens tokens_;
  RateLimit rate_;
  Quota calls_;
  Quota worlds_;
  Quota watchers_;
  Quota questions_;
};

}  // namespace isqs

#include "net/cluster.hpp"

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <spdlog/spdlog.h>

#include <condition_variable>
#include <set>

#include "isqs/v1/simulator.grpc.pb.h"
#include "session/sessions.hpp"
#include "session/trace_pages.hpp"

namespace isqs {
namespace {

using Page = v1::ListSessionsResponse;

constexpr std::chrono::seconds kPatience{5};
/// A node that has restarted, perhaps at another address, is found within about this.
constexpr int kRetryMs = 1000;

/// Gathers a page from each node, and replies with the first of them all when the last node has let go of it.
class Merger {
 public:
  Merger(int size, Reply<Page> reply) : size_(size), reply_(std::move(reply)) {}
  Merger(const Merger&) = delete;
  Merger& operator=(const Merger&) = delete;
  ~Merger() { reply_(failure_ ? Result<Page>(*failure_) : merged()); }

  void add(Result<Page> page) {
    const std::scoped_lock lock(mutex_);
    if (!page) {
      failure_ = page.error();
      return;
    }
    more_ |= !page->next_page_token().empty();
    for (const v1::Session& session : page->sessions()) sessions_.emplace(page_token_after(session), session);
  }

  void miss(const std::string& node) {
    const std::scoped_lock lock(mutex_);
    unreachable_.insert(node);
  }

 private:
  Page merged() {
    Page page;
    auto next = sessions_.begin();
    for (; next != sessions_.end() && page.sessions_size() < size_; ++next) *page.add_sessions() = next->second;
    if (!sessions_.empty() && (more_ || next != sessions_.end())) page.set_next_page_token(std::prev(next)->first);
    page.mutable_unreachable()->Add(unreachable_.begin(), unreachable_.end());
    return page;
  }

  const int size_;
  const Reply<Page> reply_;
  std::mutex mutex_;
  std::map<std::string, v1::Session> sessions_;  ///< By the token of the page after each.
  std::set<std::string> unreachable_;
  std::optional<Error> failure_;
  bool more_ = false;
};

struct Peer {
  std::string name;
  std::unique_ptr<v1::Simulator::Stub> stub;
  bool answered = true;  ///< The last time.
};

struct Inquiry {
  grpc::ClientContext context;
  v1::ListSessionsRequest request;
  Page page;
  std::shared_ptr<Merger> merger;
};

std::shared_ptr<grpc::Channel> channel_to(const std::string& address, bool tls, const std::string& authorities) {
  grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  for (const char* span : {GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, GRPC_ARG_MAX_RECONNECT_BACKOFF_MS,
                           GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS}) {
    arguments.SetInt(span, kRetryMs);
  }
  const auto credentials =
      tls ? grpc::SslCredentials({.pem_root_certs = authorities}) : grpc::InsecureChannelCredentials();
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

}  // namespace

struct Cluster::State {
  void ask(Peer& peer, const v1::ListSessionsRequest& request, const std::shared_ptr<Merger>& merger);
  void hear(Peer& peer, Inquiry& inquiry, const grpc::Status& status);

  Sessions& sessions;
  std::string token;
  std::vector<Peer> peers;
  std::mutex mutex;
  std::condition_variable ended;
  std::map<Inquiry*, std::shared_ptr<Inquiry>> open;
  bool stopped = false;
};

void Cluster::State::ask(Peer& peer, const v1::ListSessionsRequest& request, const std::shared_ptr<Merger>& merger) {
  const auto made = std::make_shared<Inquiry>();
  Inquiry& inquiry = *made;
  inquiry.request = request;
  inquiry.merger = merger;
  inquiry.context.set_deadline(std::chrono::system_clock::now() + kPatience);
  if (!token.empty()) inquiry.context.AddMetadata("authorization", "Bearer " + token);
  {
    const std::scoped_lock lock(mutex);
    if (stopped) return merger->miss(peer.name);
    open.emplace(&inquiry, made);
  }
  peer.stub->async()->ListSessions(
      &inquiry.context, &inquiry.request, &inquiry.page,
      [this, &peer, &inquiry](const grpc::Status& status) { hear(peer, inquiry, status); });
}

void Cluster::State::hear(Peer& peer, Inquiry& inquiry, const grpc::Status& status) {
  status.ok() ? inquiry.merger->add(std::move(inquiry.page)) : inquiry.merger->miss(peer.name);
  inquiry.merger.reset();

  const std::scoped_lock lock(mutex);
  // A page token that is bad is the client's fault.
  const bool answered = status.ok() || status.error_code() == grpc::INVALID_ARGUMENT;
  if (!stopped && std::exchange(peer.answered, answered) != answered) {
    answered ? spdlog::info("node {} answers again", peer.name)
             : spdlog::warn("node {} does not list its sessions: {}", peer.name, quote(status.error_message()));
  }
  open.erase(&inquiry);
  ended.notify_all();
}

Cluster::Cluster(Sessions& sessions, const std::string& node, const NodeOptions& options, const Protection& protection)
    : state_(new State{.sessions = sessions, .token = protection.token}) {
  for (const auto& [name, address] : options.peers) {
    if (name == node) continue;
    const auto channel = channel_to(address, protection.certificate.has_value(), options.authorities);
    state_->peers.push_back({name, v1::Simulator::NewStub(channel)});
  }
}

Cluster::~Cluster() { stop(); }

void Cluster::list(const v1::ListSessionsRequest& request, const Reply<Page>& reply) {
  if (request.local() || state_->peers.empty()) return state_->sessions.list(request, reply);
  const Result<int> size = page_size(request.page_size(), kUsualSessionPage, kLargestSessionPage);
  if (!size) return reply(size.error());

  v1::ListSessionsRequest local = request;
  local.set_local(true);
  local.set_page_size(*size);
  const auto merger = std::make_shared<Merger>(*size, reply);
  for (Peer& peer : state_->peers) state_->ask(peer, local, merger);
  state_->sessions.list(local, [merger](Result<Page> page) { merger->add(std::move(page)); });
}

void Cluster::stop() {
  std::unique_lock lock(state_->mutex);
  state_->stopped = true;
  const auto open = state_->open;
  // A call that is cancelled may end on this thread.
  lock.unlock();
  for (const auto& [inquiry, kept] : open) inquiry->context.TryCancel();
  lock.lock();
  state_->ended.wait(lock, [this] { return state_->open.empty(); });
}

}  // namespace isqs

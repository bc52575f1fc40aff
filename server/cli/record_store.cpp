#include "cli/record_store.hpp"

#include <curl/curl.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <thread>

#include "debrief/xapi.hpp"

namespace isqs {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kBatch = 50;
constexpr int kMostTries = 5;
constexpr auto kFirstPause = 250ms;
constexpr auto kLongestPause = 30s;
constexpr std::size_t kMostQuoted = 300;

/// Loading libcurl with its thirty libraries would slow the start of every command, so only this one does.
struct Curl {
  void* library = dlopen("libcurl.so.4", RTLD_NOW);

  template <class Function>
  Function* find(const char* name) const {
    return library == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(library, name));
  }

  decltype(curl_easy_init)* init = find<decltype(curl_easy_init)>("curl_easy_init");
  decltype(curl_easy_setopt)* set = find<decltype(curl_easy_setopt)>("curl_easy_setopt");
  decltype(curl_easy_perform)* perform = find<decltype(curl_easy_perform)>("curl_easy_perform");
  decltype(curl_easy_getinfo)* get = find<decltype(curl_easy_getinfo)>("curl_easy_getinfo");
  decltype(curl_easy_strerror)* explain = find<decltype(curl_easy_strerror)>("curl_easy_strerror");
  decltype(curl_easy_cleanup)* cleanup = find<decltype(curl_easy_cleanup)>("curl_easy_cleanup");
  decltype(curl_slist_append)* append = find<decltype(curl_slist_append)>("curl_slist_append");
  decltype(curl_slist_free_all)* free_list = find<decltype(curl_slist_free_all)>("curl_slist_free_all");
};

struct Reply {
  long status = 0;   ///< 0 if there was none.
  std::string text;  ///< The start of the body, or why there was none.
  std::chrono::seconds retry_after{0};

  bool may_pass() const { return status == 0 || status == 408 || status == 429 || status >= 500; }
};

std::size_t keep_start(char* bytes, std::size_t, std::size_t count, void* text) {
  std::string& kept = *static_cast<std::string*>(text);
  for (std::size_t at = 0; at < count && kept.size() < kMostQuoted; ++at) {
    kept += static_cast<unsigned char>(bytes[at]) < ' ' ? ' ' : bytes[at];
  }
  return count;
}

Reply post(const Curl& curl, const RecordStore& store, const std::string& body) {
  const std::unique_ptr<CURL, void (*)(CURL*)> owner(curl.init(), curl.cleanup);
  const std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(
      curl.append(nullptr, "X-Experience-API-Version: 1.0.3"), curl.free_list);
  curl.append(headers.get(), "Content-Type: application/json");
  curl.append(headers.get(), "Expect:");
  std::string url = store.url.substr(0, store.url.find_last_not_of('/') + 1);
  if (!url.ends_with("/statements")) url += "/statements";

  Reply reply;
  CURL* const call = owner.get();
  curl.set(call, CURLOPT_URL, url.c_str());
  curl.set(call, CURLOPT_HTTPHEADER, headers.get());
  curl.set(call, CURLOPT_POSTFIELDS, body.c_str());
  curl.set(call, CURLOPT_CONNECTTIMEOUT, 10L);
  curl.set(call, CURLOPT_TIMEOUT, 60L);
  curl.set(call, CURLOPT_WRITEFUNCTION, keep_start);
  curl.set(call, CURLOPT_WRITEDATA, &reply.text);
  if (!store.credentials.empty()) curl.set(call, CURLOPT_USERPWD, store.credentials.c_str());
  if (const CURLcode outcome = curl.perform(call); outcome != CURLE_OK) return {.text = curl.explain(outcome)};

  curl_off_t seconds = 0;
  curl.get(call, CURLINFO_RESPONSE_CODE, &reply.status);
  curl.get(call, CURLINFO_RETRY_AFTER, &seconds);
  reply.retry_after = std::chrono::seconds(seconds);
  return reply;
}

Reply post_patiently(const Curl& curl, const RecordStore& store, const std::string& body) {
  for (int tries = 1;; ++tries) {
    Reply reply = post(curl, store, body);
    if (!reply.may_pass() || tries == kMostTries) return reply;
    const std::chrono::milliseconds asked = std::min(reply.retry_after, kLongestPause);
    std::this_thread::sleep_for(std::max(asked, kFirstPause * (1 << (tries - 1))));
  }
}

Result<void> send_batch(const Curl& curl, const RecordStore& store, std::span<const std::string> batch) {
  const Reply reply = post_patiently(curl, store, debrief::as_array(batch));
  if (reply.status == 200 || reply.status == 204) return {};
  // Some stores refuse a whole batch for one id that they know.
  if (reply.status == 409) {
    for (std::size_t at = 0; at < batch.size() && batch.size() > 1; ++at) {
      if (auto sent = send_batch(curl, store, batch.subspan(at, 1)); !sent) return sent;
    }
    return {};
  }
  const std::string what = reply.status == 0 ? "cannot be reached" : fmt::format("answered {}", reply.status);
  const bool unknown = reply.status == 401 || reply.status == 403;
  return Error{
      Reason::kStorage,
      fmt::format("the record store at {} {}{}{}\n{}", store.url, what, reply.text.empty() ? "" : ": ", reply.text,
                  unknown ? "Set ISQS_LRS_CREDENTIALS to USER:PASSWORD."
                          : "It is safe to run this again: no statement will be kept twice.")};
}

}  // namespace

Result<void> check_record_store(const RecordStore& store) {
  const std::string& url = store.url;
  if (!url.starts_with("http://") && !url.starts_with("https://")) {
    return Error{.message = "--lrs needs an address that begins with https:// or http://"};
  }
  if (url.find('@') < url.find('/', url.find("//") + 2)) {
    return Error{.message = "--lrs takes no password, which others could see; set ISQS_LRS_CREDENTIALS instead"};
  }
  return {};
}

Result<void> send_statements(const RecordStore& store, std::span<const std::string> statements) {
  const Curl curl;
  if (curl.library == nullptr) return Error{Reason::kStorage, "--lrs needs libcurl (on Debian, the package libcurl4)"};
  for (std::size_t from = 0; from < statements.size(); from += kBatch) {
    const auto batch = statements.subspan(from, std::min(kBatch, statements.size() - from));
    if (auto sent = send_batch(curl, store, batch); !sent) return sent;
  }
  return {};
}

}  // namespace isqs

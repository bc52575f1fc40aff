#include "net/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "net/encoding.hpp"
#include "net/methods.hpp"
#include "net/sites.hpp"
#include "net/viewer_files.hpp"
#include "net/vitals.hpp"
#include "session/messages.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

using Respond = std::function<void(HttpResponse)>;

constexpr std::string_view kServicePath = "/isqs.v1.";
constexpr std::string_view kPicturePage = "/schematic.svg";
constexpr std::string_view kAlivePath = "/healthz";
constexpr std::string_view kReadyPath = "/readyz";
constexpr std::string_view kMetricsPath = "/metrics";
constexpr std::string_view kJson = "application/json";
constexpr std::string_view kBinary = "application/proto";
constexpr std::string_view kHtml = "text/html; charset=utf-8";

constexpr std::string_view kViewerPolicy =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// For all that holds users' text: nothing in it can run or fetch.
constexpr std::string_view kInertPolicy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'";

HttpResponse response_of(std::string_view type, std::string body, std::string_view policy = kInertPolicy,
                         std::string_view caching = "no-store") {
  return {.headers = {{"Content-Type", std::string(type)},
                      {"Cache-Control", std::string(caching)},
                      {"Content-Security-Policy", std::string(policy)},
                      {"X-Content-Type-Options", "nosniff"},
                      {"X-Frame-Options", policy == kViewerPolicy ? "DENY" : "SAMEORIGIN"},
                      {"Cross-Origin-Resource-Policy", "same-origin"},
                      {"Referrer-Policy", "same-origin"}},
          .body = std::move(body)};
}

HttpResponse wrong_method(std::string_view allowed) {
  HttpResponse response = refusal({.message = fmt::format("this path takes only {}", allowed)}, 405);
  response.headers.emplace_back("Allow", allowed);
  return response;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned byte = static_cast<unsigned char>(text[at]);
    if (text[at] == '%' && at + 2 < text.size()) {
      const char* digits = text.data() + at + 1;
      if (unsigned value = 0; std::from_chars(digits, digits + 2, value, 16).ptr == digits + 2) {
        byte = value;
        at += 2;
      }
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

/// Empty if the query lacks it.
std::string parameter(std::string_view query, std::string_view name) {
  while (!query.empty()) {
    const std::string_view pair = query.substr(0, query.find('&'));
    query.remove_prefix(std::min(pair.size() + 1, query.size()));
    if (pair.starts_with(name) && pair.substr(name.size()).starts_with('=')) {
      return percent_decoded(pair.substr(name.size() + 1));
    }
  }
  return {};
}

Job call(Guard& guard, std::string_view name, const HttpRequest& http, const Respond& respond) {
  const auto refuse = [&](HttpResponse response) {
    respond(std::move(response));
    return Job();
  };
  if (!http.caller) return refuse(refusal(http.caller.error()));
  if (name == "Simulator/Watch" || name == "Simulator/Interact") {
    return refuse(refusal({.message = fmt::format("a stream needs a WebSocket, at {}", kInteractPath)}));
  }
  const Method* method = find_method(name);
  if (method == nullptr) return refuse(refusal({Reason::kUnknownName, "the service has no such method"}));
  if (http.method != "POST") return refuse(wrong_method("POST"));
  // A form on another site can send neither of these types.
  const std::string type = lower_case(http.content_type.substr(0, http.content_type.find_first_of("; ")));
  if (type != kJson && type != kBinary) {
    return refuse(refusal({.message = fmt::format("the Content-Type must be {} or {}", kJson, kBinary)}, 415));
  }
  const Encoding encoding = type == kJson ? Encoding::kJson : Encoding::kBinary;
  const std::unique_ptr<Method::Message> request(method->request->New());
  if (auto read = decode(http.body, encoding, *request); !read) return refuse(refusal(read.error()));

  const std::shared_ptr<Method::Message> response(method->response->New());
  return guard.call(*method, *http.caller, *request, *response,
                    [response, type, encoding, respond](const Result<void>& done) {
                      respond(done ? response_of(type, encode(*response, encoding)) : refusal(done.error()));
                    });
}

Reply<std::string> as_picture(const Respond& respond) {
  return [respond](Result<std::string> svg) {
    respond(svg ? response_of("image/svg+xml", std::move(*svg)) : refusal(svg.error()));
  };
}

/// What a page is made from.
struct Visit {
  Guard& guard;
  const Caller& caller;
  std::string_view path;  ///< What follows the page's prefix.
  std::string_view query;
  Respond respond;
};

/// The path is `ID/PAGE`.
void show_session(const Visit& visit) {
  const std::string_view page = visit.path.substr(std::min(visit.path.find('/'), visit.path.size()));
  v1::GetDebriefRequest request;
  request.set_session_id(percent_decoded(visit.path.substr(0, visit.path.find('/'))));
  request.set_role(parameter(visit.query, "role"));
  if (auto within = visit.guard.confine(visit.caller, request); !within) return visit.respond(refusal(within.error()));
  Sessions& sessions = visit.guard.sessions();
  if (page == "/debrief") {
    return sessions.debrief(request, [respond = visit.respond](Result<v1::Debrief> debrief) {
      respond(debrief ? response_of(kHtml, std::move(*debrief->mutable_html())) : refusal(debrief.error()));
    });
  }
  if (page == kPicturePage) return sessions.picture(request.session_id(), request.role(), as_picture(visit.respond));
  visit.respond(refusal({Reason::kUnknownName, "a session has the pages `debrief` and `schematic.svg`"}));
}

/// The path is `NAME/schematic.svg`.
void show_scenario(const Visit& visit) {
  if (!visit.path.ends_with(kPicturePage)) {
    return visit.respond(refusal({Reason::kUnknownName, "a scenario has the page `schematic.svg`"}));
  }
  visit.guard.sessions().scenario_picture(percent_decoded(visit.path.substr(0, visit.path.rfind('/'))),
                                          as_picture(visit.respond));
}

/// One that is open to join tokens must confine what it shows.
struct Page {
  std::string_view prefix;
  void (*show)(const Visit&);
  Audience audience = Audience::kOwner;
};

constexpr std::array kPages = {Page{"/sessions/", show_session, Audience::kGuests}, Page{"/scenarios/", show_scenario}};

void show(const Page& page, Guard& guard, const HttpRequest& request, const Respond& respond) {
  if (!request.caller) return respond(refusal(request.caller.error()));
  if (auto counted = guard.count(*request.caller, 0); !counted) return respond(refusal(counted.error()));
  Result<Lease> opened = guard.open_call(*request.caller, page.audience);
  if (!opened) return respond(refusal(opened.error()));
  const std::string_view target = request.target;
  page.show({.guard = guard,
             .caller = *request.caller,
             .path = request.path().substr(page.prefix.size()),
             .query = target.substr(std::min(request.path().size() + 1, target.size())),
             .respond = holding(std::move(*opened), respond)});
}

HttpResponse probe(const Vitals& vitals, std::string_view path) {
  const Result<void> well = path == kReadyPath ? vitals.readiness() : Result<void>{};
  return well ? response_of("text/plain; charset=utf-8", "ok\n") : refusal(well.error());
}

HttpResponse metrics(const Guard& guard, const Result<Caller>& caller) {
  if (!guard.vitals().is_public()) {
    if (!caller) return refusal(caller.error());
    if (caller->pass) return refusal({Reason::kNotAllowed, "metrics need the server's token"});
  }
  return response_of("text/plain; version=0.0.4; charset=utf-8", guard.vitals().metrics(guard.sessions().census()));
}

/// These need no token, since they hold the page that asks for one.
HttpResponse viewer_file(std::string_view path) {
  struct Kind {
    std::string_view ending;
    std::string_view type;
    bool named_by_content;
  };
  static constexpr std::array<Kind, 6> kKinds = {{{".html", kHtml, false},
                                                  {".js", "text/javascript; charset=utf-8", true},
                                                  {".css", "text/css; charset=utf-8", true},
                                                  {".woff2", "font/woff2", true},
                                                  {".svg", "image/svg+xml", false},
                                                  {"", "text/plain; charset=utf-8", false}}};
  const std::string_view name = path == "/" ? "index.html" : path.substr(1);
  const auto files = viewer_files();
  const auto file = std::ranges::find(files, name, &ViewerFile::name);
  if (file == files.end()) return refusal({Reason::kUnknownName, "there is no such page"});
  const Kind& kind = *std::ranges::find_if(kKinds, [&](const Kind& one) { return name.ends_with(one.ending); });
  return response_of(kind.type, std::string(file->content), kViewerPolicy,
                     kind.named_by_content ? "max-age=31536000, immutable" : "no-cache");
}

}  // namespace

HttpResponse refusal(const Error& error, unsigned status) {
  // By canonical code.
  static const std::map<int, unsigned> kStatuses = {{1, 499}, {5, 404},  {6, 409},  {7, 403},
                                                    {8, 429}, {13, 500}, {14, 503}, {16, 401}};
  const v1::Error message = to_message(error);
  HttpResponse response = response_of(kJson, encode(message, Encoding::kJson));
  const auto usual = kStatuses.find(message.code());
  response.status = status != 0 ? status : usual != kStatuses.end() ? usual->second : 400;
  if (response.status == 401) response.headers.emplace_back("WWW-Authenticate", "Bearer realm=\"isqs\"");
  if (response.status == 429) response.headers.emplace_back("Retry-After", "1");
  return response;
}

bool is_probe(std::string_view target) {
  const std::string_view path = target.substr(0, target.find('?'));
  return path == kAlivePath || path == kReadyPath;
}

Job route(Guard& guard, const HttpRequest& request, const Respond& respond) {
  const std::string_view path = request.path();
  if (path.starts_with(kServicePath)) return call(guard, path.substr(kServicePath.size()), request, respond);
  const auto* page = std::ranges::find_if(kPages, [&](const Page& one) { return path.starts_with(one.prefix); });
  if (!path.starts_with('/')) {
    respond(refusal({.message = "the path must begin with a slash"}));
  } else if (request.method != "GET" && request.method != "HEAD") {
    respond(wrong_method("GET, HEAD"));
  } else if (is_probe(path)) {
    respond(probe(guard.vitals(), path));
  } else if (path == kMetricsPath) {
    respond(metrics(guard, request.caller));
  } else if (page != kPages.end()) {
    show(*page, guard, request, respond);
  } else {
    respond(viewer_file(path));
  }
  return {};
}

}  // namespace isqs

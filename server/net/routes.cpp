#include "net/routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <map>

#include "net/address.hpp"
#include "net/encoding.hpp"
#include "net/methods.hpp"
#include "net/viewer_files.hpp"
#include "session/messages.hpp"
#include "session/sessions.hpp"

namespace isqs {
namespace {

using Respond = std::function<void(HttpResponse)>;

constexpr std::string_view kServicePath = "/isqs.v1.Simulator/";
constexpr std::string_view kSessionsPath = "/sessions/";
constexpr std::string_view kScenariosPath = "/scenarios/";
constexpr std::string_view kPicturePage = "/schematic.svg";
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
                      {"Referrer-Policy", "same-origin"}},
          .body = std::move(body)};
}

HttpResponse failure(const Error& error) {
  // By canonical code.
  static const std::map<int, unsigned> kStatuses = {{1, 499}, {5, 404}, {6, 409}, {7, 403}, {13, 500}, {14, 503}};
  const v1::Error message = to_message(error);
  HttpResponse response = response_of(kJson, encode(message, Encoding::kJson));
  const auto status = kStatuses.find(message.code());
  response.status = status != kStatuses.end() ? status->second : 400;
  return response;
}

HttpResponse wrong_method(std::string_view allowed) {
  HttpResponse response = refusal(405, fmt::format("this path takes only {}", allowed));
  response.headers.emplace_back("Allow", allowed);
  return response;
}

std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return text;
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

Job call(Sessions& sessions, std::string_view name, const HttpRequest& http, const Respond& respond) {
  const auto refuse = [&](HttpResponse response) {
    respond(std::move(response));
    return Job();
  };
  if (name == "Watch" || name == "Interact") {
    return refuse(refusal(400, fmt::format("a stream needs a WebSocket, at {}", kInteractPath)));
  }
  const Method* method = find_method(name);
  if (method == nullptr) return refuse(failure({Reason::kUnknownName, "the service has no such method"}));
  if (http.method != "POST") return refuse(wrong_method("POST"));
  // A form on another site can send neither of these types.
  const std::string type = lower_case(http.content_type.substr(0, http.content_type.find_first_of("; ")));
  if (type != kJson && type != kBinary) {
    return refuse(refusal(415, fmt::format("the Content-Type must be {} or {}", kJson, kBinary)));
  }
  const Encoding encoding = type == kJson ? Encoding::kJson : Encoding::kBinary;
  const std::unique_ptr<Method::Message> request(method->request->New());
  if (auto read = decode(http.body, encoding, *request); !read) return refuse(failure(read.error()));

  const std::shared_ptr<Method::Message> response(method->response->New());
  return method->begin(sessions, *request, *response, [response, type, encoding, respond](const Result<void>& done) {
    respond(done ? response_of(type, encode(*response, encoding)) : failure(done.error()));
  });
}

Reply<std::string> as_picture(const Respond& respond) {
  return [respond](Result<std::string> svg) {
    respond(svg ? response_of("image/svg+xml", std::move(*svg)) : failure(svg.error()));
  };
}

/// `path` is `ID/PAGE`.
void show_session(Sessions& sessions, std::string_view path, std::string_view query, const Respond& respond) {
  const std::string id = percent_decoded(path.substr(0, path.find('/')));
  const std::string_view page = path.substr(std::min(path.find('/'), path.size()));
  const std::string role = parameter(query, "role");
  if (page == "/debrief") {
    v1::GetDebriefRequest request;
    request.set_session_id(id);
    request.set_role(role);
    return sessions.debrief(request, [respond](Result<v1::Debrief> debrief) {
      respond(debrief ? response_of(kHtml, std::move(*debrief->mutable_html())) : failure(debrief.error()));
    });
  }
  if (page == kPicturePage) return sessions.picture(id, role, as_picture(respond));
  respond(failure({Reason::kUnknownName, "a session has the pages `debrief` and `schematic.svg`"}));
}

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
  if (file == files.end()) return failure({Reason::kUnknownName, "there is no such page"});
  const Kind& kind = *std::ranges::find_if(kKinds, [&](const Kind& one) { return name.ends_with(one.ending); });
  return response_of(kind.type, std::string(file->content), kViewerPolicy,
                     kind.named_by_content ? "max-age=31536000, immutable" : "no-cache");
}

}  // namespace

HttpResponse refusal(unsigned status, std::string message) {
  HttpResponse response = failure({Reason::kInvalidArgument, std::move(message)});
  response.status = status;
  return response;
}

std::optional<HttpResponse> refuse_stranger(const HttpRequest& request, bool loopback) {
  const std::string host = lower_case(request.host);
  // A site can have its own name resolve to this machine.
  if (loopback && !is_loopback(host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0)))) {
    return failure({Reason::kNotAllowed, "this server answers only as localhost; `--host` opens it to others"});
  }
  const std::string origin = lower_case(request.origin);
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host) {
    return failure({Reason::kNotAllowed, "only this server's own pages may call it from a browser"});
  }
  return std::nullopt;
}

Job route(Sessions& sessions, const HttpRequest& request, const Respond& respond) {
  const std::string_view target = request.target;
  const std::string_view path = target.substr(0, target.find('?'));
  if (path.starts_with(kServicePath)) return call(sessions, path.substr(kServicePath.size()), request, respond);
  if (!path.starts_with('/')) {
    respond(refusal(400, "the path must begin with a slash"));
  } else if (request.method != "GET" && request.method != "HEAD") {
    respond(wrong_method("GET, HEAD"));
  } else if (path.starts_with(kSessionsPath)) {
    show_session(sessions, path.substr(kSessionsPath.size()), target.substr(std::min(path.size() + 1, target.size())),
                 respond);
  } else if (path.starts_with(kScenariosPath) && path.ends_with(kPicturePage)) {
    const std::string_view rest = path.substr(kScenariosPath.size());
    sessions.scenario_picture(percent_decoded(rest.substr(0, rest.rfind('/'))), as_picture(respond));
  } else {
    respond(viewer_file(path));
  }
  return {};
}

}  // namespace isqs

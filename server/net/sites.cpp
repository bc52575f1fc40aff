#include "net/sites.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "language/check.hpp"
#include "net/address.hpp"

namespace isqs {
namespace {

constexpr std::string_view kNameLetters = "abcdefghijklmnopqrstuvwxyz0123456789.-_";

bool is_address(const std::string& name) {
  in6_addr address{};
  if (name.starts_with('[') && name.ends_with(']')) {
    return inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &address) == 1;
  }
  return inet_pton(AF_INET, name.c_str(), &address) == 1;
}

bool is_name(const std::string& name) {
  return is_address(name) || (!name.empty() && name.find_first_not_of(kNameLetters) == std::string::npos);
}

/// `HOST` or `HOST:PORT`.
bool is_authority(const std::string& text) {
  const std::string name = without_port(text);
  return is_name(name) && text.find_first_not_of("0123456789", name.size() + 1) == std::string::npos;
}

bool matches(const std::string& pattern, const std::string& name) {
  return pattern.starts_with('*') ? name.ends_with(pattern.substr(1)) : name == pattern;
}

/// As a browser writes it: in lower case, with no slash at the end, and no port if that is the usual one.
std::string normal_origin(std::string_view given) {
  std::string origin = lower_case(given);
  if (origin.ends_with('/')) origin.pop_back();
  const std::string_view usual = origin.starts_with("https://") ? ":443" : ":80";
  if (origin.ends_with(usual)) origin.resize(origin.size() - usual.size());
  return origin;
}

bool is_origin(const std::string& origin) {
  return (origin.starts_with("http://") || origin.starts_with("https://")) &&
         is_authority(origin.substr(origin.find('/') + 2));
}

std::string machine_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return lower_case(name.data());
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return lower;
}

std::string without_port(std::string_view host) {
  return std::string(host.substr(0, host.find(':', host.starts_with('[') ? host.find(']') : 0)));
}

Result<Sites> Sites::of(const std::string& host, const Protection& protection) {
  Sites sites;
  sites.loopback_ = is_loopback(host);
  sites.tls_ = protection.certificate.has_value();
  if (!sites.loopback_) sites.names_ = {lower_case(host), machine_name(), machine_name() + ".local"};
  if (protection.certificate) {
    for (const std::string& name : protection.certificate->names) sites.names_.push_back(lower_case(name));
  }
  for (const std::string& given : protection.hosts) {
    const std::string pattern = lower_case(given);
    if (pattern != "*" && !is_authority(pattern.starts_with("*.") ? pattern.substr(2) : pattern)) {
      return Error{Reason::kInvalidArgument,
                   "an allowed host is a name such as sim.example.org or *.example.org, not " + quote(given)};
    }
    sites.names_.push_back(without_port(pattern));
  }
  for (const std::string& given : protection.origins) {
    if (!is_origin(sites.origins_.emplace_back(normal_origin(given)))) {
      return Error{Reason::kInvalidArgument,
                   "an allowed origin is a scheme and a host, such as https://lms.example.org, not " + quote(given)};
    }
  }
  return sites;
}

Result<void> Sites::check(std::string_view host, std::string_view origin) const {
  const std::string authority = lower_case(host);
  if (!is_authority(authority) || !answers_as(without_port(authority))) {
    return Error{Reason::kNotAllowed, "this server does not answer to that name; its --allowed-hosts can add one"};
  }
  // A proxy in front may have ended TLS, but none adds it.
  const std::string page = normal_origin(origin);
  if (page.empty() || page == normal_origin("https://" + authority) ||
      (!tls_ && page == normal_origin("http://" + authority)) || trusts(origin)) {
    return {};
  }
  return Error{Reason::kNotAllowed,
               "only this server's own pages may call it from a browser; its --allowed-origins can add a site"};
}

bool Sites::trusts(std::string_view origin) const { return std::ranges::count(origins_, normal_origin(origin)) > 0; }

bool Sites::answers_as(const std::string& name) const {
  return is_loopback(name) || (!loopback_ && is_address(name)) ||
         std::ranges::any_of(names_, [&](const std::string& pattern) { return matches(pattern, name); });
}

}  // namespace isqs

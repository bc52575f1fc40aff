// How a client reaches its server, and says who it is.

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "connection.hpp"

namespace isqs::client {
namespace {

Error unusable(const std::string& message) { return make_error(grpc::INVALID_ARGUMENT, "INVALID_ARGUMENT", message); }

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string text_in(const std::filesystem::path& path) {
  std::ostringstream text;
  if (!(text << std::ifstream(path, std::ios::binary).rdbuf())) {
    throw unusable("cannot read " + path.string() + ", or it is empty");
  }
  return text.view().starts_with("\xEF\xBB\xBF") ? text.str().substr(3) : text.str();
}

std::string token_of(const ClientOptions& options) {
  constexpr const char* kSpace = " \t\r\n";
  std::string token =
      options.token.empty() && !options.token_file.empty() ? text_in(options.token_file) : options.token;
  token.erase(token.find_last_not_of(kSpace) + 1).erase(0, token.find_first_not_of(kSpace));
  // gRPC would abort the program.
  if (std::ranges::any_of(token, [](unsigned char letter) { return letter <= ' ' || letter > '~'; })) {
    throw unusable("a token is one word of ASCII characters");
  }
  return token;
}

std::shared_ptr<grpc::ChannelCredentials> credentials_of(const ClientOptions& options) {
  if (options.ca_file.empty()) return options.tls ? grpc::SslCredentials({}) : grpc::InsecureChannelCredentials();
  const std::string roots = text_in(options.ca_file);
  if (roots.find("-----BEGIN CERTIFICATE-----") == std::string::npos) {
    throw unusable(options.ca_file.string() + " holds no certificate in PEM");
  }
  return grpc::SslCredentials({.pem_root_certs = roots});
}

}  // namespace

ClientOptions ClientOptions::from_environment() {
  const std::string tls = variable("ISQS_TLS");
  return {.token = variable("ISQS_TOKEN"),
          .token_file = variable("ISQS_TOKEN_FILE"),
          .tls = tls == "1" || tls == "true" || tls == "yes" || tls == "on",
          .ca_file = variable("ISQS_TLS_CA")};
}

Connection::Connection(std::string server, const ClientOptions& options)
    : address(std::move(server)), token(token_of(options)), tls(options.tls || !options.ca_file.empty()) {
  grpc::ChannelArguments arguments;
  // The full frame of a large plant is over the default of 4 MB.
  arguments.SetMaxReceiveMessageSize(-1);
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 500);
  // A proxy from the environment would look for a local server on its own machine.
  if (address.starts_with("127.") || address.starts_with("localhost:") || address.starts_with("[::1]:")) {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  const auto channel = grpc::CreateCustomChannel(address, credentials_of(options), arguments);
  stub = v1::Simulator::NewStub(channel);
  tokens = v1::Tokens::NewStub(channel);
}

void Connection::sign(grpc::ClientContext& context, const std::string& session) const {
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
  constexpr std::size_t kLongestId = 128;
  if (!session.empty() && session.size() <= kLongestId &&
      session.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos) {
    context.AddMetadata("isqs-session", session);
  }
}

Error Connection::error(const grpc::Status& status, const grpc::ClientContext& context) const {
  const std::string& message = status.error_message();
  const auto& trailers = context.GetServerTrailingMetadata();
  if (const auto reason = trailers.find("isqs-reason"); reason != trailers.end()) {
    return make_error(status.error_code(), {reason->second.begin(), reason->second.end()}, message);
  }
  // gRPC itself refuses a message that is far too large.
  if (status.error_code() == grpc::RESOURCE_EXHAUSTED)
    return make_error(status.error_code(), "LIMIT_EXCEEDED", message);
  // So a proxy ends a call whose server has died.
  const bool was_cut_off = message.starts_with("Stream removed") || message.find("RST_STREAM") != std::string::npos;
  std::string advice;
  if (message.starts_with("failed to connect") && message.find("refused") == std::string::npos) {
    advice = tls ? ". It must have TLS, and a certificate for that name from an authority that this client trusts"
                 : ". If it has TLS, this client needs it too";
  }
  return make_error(was_cut_off ? grpc::UNAVAILABLE : status.error_code(), "",
                    "no answer from the server at " + address + ": " + message + advice);
}

}  // namespace isqs::client

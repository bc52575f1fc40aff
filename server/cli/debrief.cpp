#include "cli/debrief.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/record_store.hpp"
#include "cli/stored.hpp"
#include "debrief/page.hpp"
#include "debrief/xapi.hpp"
#include "language/role.hpp"

namespace isqs {
namespace {

Result<void> check_destinations(const DebriefOptions& options, const RecordStore& record_store) {
  if (!options.page.empty() && options.page == options.statements) {
    return Error{.message = "--output and --xapi need different files"};
  }
  for (const std::string& path : {options.page, options.statements}) {
    if (std::error_code none; std::filesystem::equivalent(path, options.database, none)) {
      return Error{.message = fmt::format("{} is the database itself; name another file to write", path)};
    }
  }
  const std::string& home = options.home_page;
  const bool is_address = home.find("://") != std::string::npos && home.find_first_of(" \"<>") == std::string::npos;
  if (!home.empty() && !is_address)
    return Error{.message = "--home-page needs an address, such as https://example.org"};
  return record_store.url.empty() ? Result<void>() : check_record_store(record_store);
}

Result<debrief::Account> read_account(const DebriefOptions& options) {
  const auto stored = open_session(options.database, options.session);
  if (!stored) return stored.error();
  auto past = Past::open(stored->store, stored->session.id);
  if (!past) return past.error();
  const auto role = find_role(*past->model().program, options.role);
  if (!role) return role.error();
  return debrief::account_of(stored->store, *past, *role);
}

Result<void> write_to(const std::string& path, const std::string& text) {
  Result<Output> output = path == "-" ? Result<Output>(Output()) : Output::open(path);
  if (!output) return output.error();
  output->write(text);
  return output->flush();
}

}  // namespace

int debrief_session(const DebriefOptions& options) {
  const char* credentials = std::getenv("ISQS_LRS_CREDENTIALS");
  const RecordStore record_store{options.record_store, credentials != nullptr ? credentials : ""};
  if (auto sound = check_destinations(options, record_store); !sound) return refuse(sound.error());
  const auto account = read_account(options);
  if (!account) return refuse(account.error());

  const bool only_page = options.statements.empty() && record_store.url.empty();
  if (!options.page.empty() || only_page) {
    const auto written = write_to(options.page.empty() ? "-" : options.page, debrief::to_html(*account));
    if (!written) return report(written.error(), kExitFailed);
  }
  debrief::XapiOptions naming{.pseudonyms = options.pseudonyms};
  if (!options.home_page.empty()) naming.home_page = options.home_page;
  const std::vector<std::string> statements = debrief::to_xapi(*account, naming);
  if (!options.statements.empty()) {
    const auto written = write_to(options.statements, debrief::as_array(statements));
    if (!written) return report(written.error(), kExitFailed);
  }
  if (!record_store.url.empty()) {
    if (auto sent = send_statements(record_store, statements); !sent) return report(sent.error(), kExitFailed);
    fmt::print(stderr, "The record store has all {} statements.\n", statements.size());
  }
  return kExitDone;
}

}  // namespace isqs

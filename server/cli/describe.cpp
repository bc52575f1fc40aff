#include "cli/describe.hpp"

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "cli/tools.hpp"
#include "cli/vocabulary.hpp"
#include "net/encoding.hpp"

namespace isqs {

int print_description(ShellBackend& world, bool json) {
  const Result<v1::Description> description = world.describe();
  if (!description) return refuse(description.error());
  if (!json) return print(vocabulary(*description));
  Json whole = Json::parse(encode(*description, Encoding::kJson));
  whole["tools"] = listing(tools_for(*description));
  return print(whole.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
}

}  // namespace isqs

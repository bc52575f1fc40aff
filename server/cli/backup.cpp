#include "cli/backup.hpp"

#include <fmt/core.h>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "store/store.hpp"

namespace isqs {

int back_up(const std::string& database, const std::string& copy) {
  if (copy.empty()) return refuse({.message = "the backup's name is empty"});
  const auto store = Store::open_for_reading(database);
  if (!store) return refuse(store.error());
  if (auto made = store->back_up(copy); !made) return refuse(made.error());
  return print(fmt::format("{} is a checked copy of {}\n", copy, database));
}

}  // namespace isqs

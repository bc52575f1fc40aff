#include "cli/import.hpp"

#include <fmt/core.h>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "formats/epanet.hpp"
#include "formats/text_file.hpp"

namespace isqs {

int import_model(const std::string& path) {
  if (path.ends_with(".isq")) {
    return refuse({.message = fmt::format("{} is .isq already; import reads EPANET .inp files", path)});
  }
  const auto file = read_text_file(path);
  if (!file) return refuse(file.error());
  const auto text = epanet_to_isq(*file);
  return text ? print(*text) : refuse(text.error());
}

}  // namespace isqs

#include "language/text_order.hpp"

#include <algorithm>

#include "language/namespaces.hpp"

namespace isqs {

TextOrder text_order(const Program& program, Location location) {
  const auto& modules = program.names->modules;
  const auto module = std::ranges::find(modules, location.file, &language::Module::file);
  return {-static_cast<int>(module->reaches.size()), static_cast<int>(module - modules.begin()), location.offset};
}

}  // namespace isqs

#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "language/error.hpp"

namespace isqs {

struct ServeOptions;

/// A setting of `isqs serve`. `http-port` is given as `--http-port`, as `ISQS_HTTP_PORT`, or as a line of a file.
struct Setting {
  enum class Kind : std::uint8_t {
    kValue,
    kSwitch,  ///< As a flag it needs no value.
    kPath,    ///< In a file, a relative one starts from that file's folder.
    kList,    ///< It repeats, or has commas. Each item is read by itself.
  };

  std::string name;
  std::string placeholder;  ///< What stands for its value in the help.
  std::string help;
  /// Its error says only what a value must be. The caller adds where the value came from, and never the value.
  std::function<Result<void>(const std::string& text, ServeOptions& options)> read;
  Kind kind = Kind::kValue;
};

/// What the command line gave, by the setting's name.
using Flags = std::map<std::string, std::vector<std::string>>;

/// The setting that names the file of settings.
inline constexpr const char* kConfigSetting = "config";

const std::vector<Setting>& serve_settings();

/// Takes each setting from the first that has it of the flags, the environment and the file.
Result<void> read_settings(const Flags& flags, ServeOptions& options);

/// `isqs serve`: runs until SIGINT or SIGTERM, and returns the exit status.
int serve(const Flags& flags);

}  // namespace isqs

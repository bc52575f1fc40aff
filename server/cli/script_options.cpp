#include "cli/script_options.hpp"

#include <algorithm>
#include <charconv>

#include "cognition/trimmed.hpp"
#include "language/encoding.hpp"
#include "verify/space.hpp"

namespace isqs {
namespace {

template <class Number>
bool read_unless_given(std::string_view text, Number usual, Number& number) {
  Number read{};
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), read);
  if (problem != std::errc() || end != text.data() + text.size()) return false;
  if (number == usual) number = read;
  return true;
}

bool take_script_option(std::string_view line, const PlaybackOptions& given, PlaybackOptions& options) {
  const std::string_view name = line.substr(0, line.find(' '));
  const std::string_view value = trimmed(line.substr(name.size()));
  if (name == "--seed") return read_unless_given(value, WorldOptions().seed, options.world.seed);
  if (name == "--tolerance") return read_unless_given(value, WorldOptions().tolerance, options.world.tolerance);
  if (name == "--until") {
    const Result<double> seconds = parse_duration(value);
    if (seconds && !given.until) options.until = *seconds;
    return static_cast<bool>(seconds);
  }
  if (name == "--property") {
    if (given.properties.empty()) options.properties.emplace_back(value);
    return true;
  }
  const std::size_t sign = verifying::find_sign(value);
  if (name != "--set" || sign == std::string_view::npos) return false;
  const std::string path(trimmed(value.substr(0, sign)));
  if (std::ranges::count(given.world.settings, path, &Settings::value_type::first) == 0)
    options.world.settings.emplace_back(path, value.substr(sign + 1));
  return true;
}

}  // namespace

Result<void> take_script_options(const SourceFile& script, PlaybackOptions& options) {
  constexpr std::string_view kMark = "//: --";
  const PlaybackOptions given = options;
  const SourceFile file{script.name, language::normalize(script.text)};
  for (std::size_t start = 0; start < file.text.size();) {
    const std::string_view line = std::string_view(file.text).substr(start, file.text.find('\n', start) - start);
    if (line.starts_with(kMark) && !take_script_option(trimmed(line.substr(kMark.size() - 2)), given, options)) {
      return Error{Reason::kInvalidArgument,
                   located({&file, static_cast<int>(start), static_cast<int>(line.size())},
                           "this is no option that a script can give",
                           "Those are `--set NAME=VALUE`, `--until TIME`, `--seed N`, `--tolerance R` and "
                           "`--property FORMULA`, one to a line.")};
    }
    start += line.size() + 1;
  }
  return {};
}

}  // namespace isqs

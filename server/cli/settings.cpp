#include "cli/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "cognition/trimmed.hpp"
#include "formats/text_file.hpp"
#include "language/diagnostics.hpp"

namespace isqs {
namespace {

struct Given {
  std::string text;
  std::string origin;  ///< The flag, the variable or the file's line, as the user would look for it.
};

using Layer = std::map<std::string, std::vector<Given>>;

Layer from_flags(const Flags& flags) {
  Layer layer;
  for (const auto& [name, texts] : flags) {
    for (const std::string& text : texts) layer[name].push_back({text, "--" + name});
  }
  return layer;
}

Layer from_environment() {
  Layer layer;
  for (const Setting& setting : serve_settings()) {
    std::string variable = "ISQS_";
    for (const unsigned char letter : setting.name) variable += letter == '-' ? '_' : std::toupper(letter);
    // Compose and systemd pass a variable that was left blank as an empty one.
    const char* text = std::getenv(variable.c_str());
    if (text != nullptr && !trimmed(text).empty())
      layer[setting.name].push_back({std::string(trimmed(text)), variable});
  }
  return layer;
}

/// What follows the `=` of a line, without its quotes and its comment.
Result<std::string> value_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('"') || text.starts_with('\'')) {
    const std::size_t end = text.find(text.front(), 1);
    if (end == std::string_view::npos) return Error{.message = "the closing quote is missing"};
    const std::string_view rest = trimmed(text.substr(end + 1));
    if (!rest.empty() && !rest.starts_with('#')) return Error{.message = "only a comment may follow the closing quote"};
    return std::string(text.substr(1, end - 1));
  }
  text = trimmed(text.substr(0, std::min(text.find(" #"), text.find("\t#"))));
  if (text.empty() || text.starts_with('#')) return Error{.message = "the value is missing"};
  return std::string(text);
}

Result<const Setting*> setting_named(std::string name) {
  std::ranges::replace(name, '_', '-');
  language::Spelling spelling(name);
  for (const Setting& setting : serve_settings()) {
    if (setting.name == kConfigSetting) continue;
    if (setting.name == name) return &setting;
    spelling.offer(setting.name);
  }
  return Error{
      .message = fmt::format("there is no setting `{}`. {}", name, spelling.advice("`isqs serve --help` lists them."))};
}

Result<void> add_line(std::string_view line, const std::string& place, const std::filesystem::path& folder,
                      Layer& layer) {
  const std::size_t sign = line.find('=');
  if (sign == std::string_view::npos) return Error{.message = "write a setting as NAME = VALUE, such as port = 50051"};
  const Result<const Setting*> found = setting_named(std::string(trimmed(line.substr(0, sign))));
  if (!found) return found.error();
  const Setting& setting = **found;
  Result<std::string> value = value_in(line.substr(sign + 1));
  if (!value) return value.error();
  if (setting.kind != Setting::Kind::kList && layer.contains(setting.name)) {
    return Error{.message = fmt::format("`{}` is set twice", setting.name)};
  }
  if (setting.kind == Setting::Kind::kPath && !value->empty()) *value = folder / *value;
  layer[setting.name].push_back({std::move(*value), fmt::format("{}: {}", place, setting.name)});
  return {};
}

Result<Layer> from_file(const std::string& path) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  const Result<SourceFile> file = read_text_file(path);
  if (!file) return file.error();
  std::istringstream lines(file->text.substr(file->text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0));
  Layer layer;
  int number = 0;
  for (std::string text; std::getline(lines, text);) {
    const std::string place = fmt::format("{}:{}", path, ++number);
    const std::string_view line = trimmed(text);
    if (line.empty() || line.starts_with('#')) continue;
    if (auto added = add_line(line, place, std::filesystem::path(path).parent_path(), layer); !added) {
      return Error{.message = fmt::format("{}: {}", place, added.error().message)};
    }
  }
  return layer;
}

Result<void> read_value(const Setting& setting, const std::string& text, ServeOptions& options) {
  if (setting.kind != Setting::Kind::kList) return setting.read(text, options);
  std::istringstream items(text);
  for (std::string item; std::getline(items, item, ',');) {
    if (trimmed(item).empty()) continue;
    if (auto read = setting.read(std::string(trimmed(item)), options); !read) return read;
  }
  return {};
}

}  // namespace

Result<void> read_settings(const Flags& flags, ServeOptions& options) {
  // A merge leaves what is there already.
  Layer chosen = from_flags(flags);
  chosen.merge(from_environment());
  if (const auto path = chosen.find(kConfigSetting); path != chosen.end()) {
    Result<Layer> file = from_file(path->second.back().text);
    if (!file) return file.error();
    chosen.merge(*file);
  }
  for (const Setting& setting : serve_settings()) {
    for (const Given& given : chosen[setting.name]) {
      if (auto read = read_value(setting, given.text, options); !read) {
        return Error{.message = fmt::format("{} {}", given.origin, read.error().message)};
      }
    }
  }
  return {};
}

}  // namespace isqs

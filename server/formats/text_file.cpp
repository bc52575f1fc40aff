#include "formats/text_file.hpp"

#include <fmt/core.h>
#include <iconv.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

namespace isqs {
namespace {

/// Far above any real model, and it ends the reading of a device that never does.
constexpr std::size_t kLargestFile = std::size_t{256} << 20U;

Error unreadable(const std::string& path, std::string_view why) {
  return {Reason::kStorage, fmt::format("cannot read {}: {}", path, why)};
}

Result<SourceFile> from_utf16(SourceFile file) {
  // Two bytes of UTF-16 become at most three of UTF-8.
  std::string converted(file.text.size() * 2, '\0');
  char* in = file.text.data();
  char* out = converted.data();
  std::size_t in_left = file.text.size();
  std::size_t out_left = converted.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left > 0) return unreadable(file.name, "it begins as UTF-16 but is not; save it as UTF-8");
  converted.resize(converted.size() - out_left);
  file.text = std::move(converted);
  return file;
}

}  // namespace

Result<SourceFile> read_text_file(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(path.c_str(), "rb"), &std::fclose);
  if (!stream) return unreadable(path, std::strerror(errno));

  SourceFile file{.name = path};
  std::array<char, 16384> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), stream.get())) {
    file.text.append(block.data(), count);
    if (file.text.size() > kLargestFile) return unreadable(path, "it is larger than 256 MiB");
  }
  if (std::ferror(stream.get()) != 0) return unreadable(path, std::strerror(errno));
  if (file.text.starts_with("\xFF\xFE") || file.text.starts_with("\xFE\xFF")) return from_utf16(std::move(file));
  return file;
}

}  // namespace isqs

#include "cli/manual.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "cli/exit_status.hpp"
#include "cli/output.hpp"
#include "procedure/manual.hpp"
#include "session/all_cores.hpp"

namespace isqs {
namespace {

namespace fs = std::filesystem;

bool wants_html(const ManualOptions& options, const fs::path& file) {
  std::string extension = file.extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return options.format.empty() ? extension == ".html" || extension == ".htm" : options.format == "html";
}

/// Most places that show Markdown refuse a picture that is within it, so the pictures go into a folder beside it.
Result<void> write_markdown(const procedure::Document& manual, const fs::path& file) {
  std::error_code unknown;
  if (fs::exists(file, unknown) && !fs::is_regular_file(file, unknown)) return write_file(file, to_markdown(manual));
  const std::string folder = file.stem().string() + "-figures";
  Result<void> stored;
  const std::string text = to_markdown(manual, [&](int number, const std::string& svg) {
    const std::string name = fmt::format("{}/{}.svg", folder, number);
    fs::create_directory(file.parent_path() / folder, unknown);
    if (stored) stored = write_file(file.parent_path() / name, svg);
    return name;
  });
  return stored ? write_file(file, text) : stored;
}

}  // namespace

int write_manual(const ManualOptions& options) {
  // The analysis may take minutes.
  for (const fs::path file : options.files) {
    std::error_code unknown;
    if (fs::is_directory(file, unknown) || !fs::is_directory(fs::absolute(file, unknown).parent_path(), unknown))
      return refuse(
          {Reason::kStorage, fmt::format("cannot write to {}: name a file in a folder that exists", file.string())});
  }
  const Result<AnalysedProcedure> done = analyse_procedure(options.playback, options.procedure);
  if (!done) return report_unanalysed(done.error());
  const procedure::Analysis& analysis = done->analysis;
  if (!analysis.complete)
    return report({.message = "stopped: no manual was written, since it would lack warnings"}, kExitInterrupted);

  const procedure::Document manual =
      manual_of(analysis, done->playback.simulation(), done->playback.model().name, {.for_each = on_all_cores});
  if (options.files.empty() && print(wants_html(options, {}) ? to_html(manual) : to_markdown(manual)) != kExitDone)
    return kExitFailed;
  for (const std::string& file : options.files) {
    const Result<void> written =
        wants_html(options, file) ? write_file(file, to_html(manual)) : write_markdown(manual, file);
    if (!written) return report(written.error(), kExitFailed);
  }
  if (analysis.is_sound()) return kExitDone;
  const std::string failure = analysis.failure();
  return report({.message = fmt::format("as it is written, the procedure {}. The manual warns against its use.",
                                        failure.empty() ? "does harm" : failure)},
                kExitFailed);
}

}  // namespace isqs

// Runs the examples in README.md and docs/, each page in a folder of its own.
//
// A block marked `isq` must pass `isqs check`; one marked `isq fragment` need not. Any block whose first line is a
// comment with a file's name is saved under it. In a `console` block, what follows each `$ ` command must be its
// output, in which `...` stands for any text, and on a line of its own for any lines.

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "cli/workspace.hpp"

namespace isqs::testing {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

/// Commands that name it get a server of their own instead.
constexpr std::string_view kDefaultAddress = "127.0.0.1:50051";

struct Block {
  int line = 0;
  std::string kind;
  Lines lines;
};

struct Command {
  std::string text;
  Lines output;
};

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  return lines;
}

std::string joined(const Lines& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  return text;
}

std::vector<Block> blocks_of(const std::string& page) {
  std::vector<Block> blocks;
  bool inside = false;
  for (int number = 0; const std::string& line : lines_of(page)) {
    ++number;
    if (line.starts_with("```")) {
      inside = !inside;
      if (inside) blocks.push_back({number, line.substr(3)});
    } else if (inside) {
      blocks.back().lines.push_back(line);
    }
  }
  return blocks;
}

std::vector<Command> commands_of(const Block& block) {
  std::vector<Command> commands;
  for (auto line = block.lines.begin(); line != block.lines.end(); ++line) {
    if (!line->starts_with("$ ")) {
      REQUIRE_FALSE(commands.empty());
      commands.back().output.push_back(*line);
      continue;
    }
    std::string text = line->substr(2);
    const auto goes_on = [&] { return text.ends_with('\\') || (has(text, "<<") && !text.ends_with("\nEOF")); };
    while (goes_on() && line + 1 != block.lines.end()) text += '\n' + *++line;
    commands.push_back({text});
  }
  return commands;
}

bool line_matches(std::string_view pattern, std::string_view line) {
  const std::size_t gap = pattern.find("...");
  if (gap == std::string_view::npos) return pattern == line;
  if (!line.starts_with(pattern.substr(0, gap))) return false;
  for (std::size_t rest = gap; rest <= line.size(); ++rest) {
    if (line_matches(pattern.substr(gap + 3), line.substr(rest))) return true;
  }
  return false;
}

bool matches(std::span<const std::string> pattern, std::span<const std::string> lines) {
  if (pattern.empty()) return lines.empty();
  if (pattern.front() != "...") {
    return !lines.empty() && line_matches(pattern.front(), lines.front()) &&
           matches(pattern.subspan(1), lines.subspan(1));
  }
  for (std::size_t skipped = 0; skipped <= lines.size(); ++skipped) {
    if (matches(pattern.subspan(1), lines.subspan(skipped))) return true;
  }
  return false;
}

std::optional<std::string> file_name(const Block& block) {
  if (block.lines.empty()) return {};
  const std::string& first = block.lines.front();
  std::string name = first.substr(first.find(' ') + 1);
  const bool is_comment = first.starts_with("// ") || first.starts_with("; ");
  if (!is_comment || has(name, " ") || !(name.ends_with(".isq") || name.ends_with(".inp"))) return {};
  return name;
}

class Page {
 public:
  // The README reaches the binary through the script that builds it.
  Page() { fs::create_symlink(ISQS_BINARY, workspace_.path("run")); }

  void try_out(const Block& block) {
    const auto name = file_name(block);
    if (name || block.kind == "isq") workspace_.write(name.value_or("example.isq"), joined(block.lines));
    if (block.kind == "isq") {
      const Outcome outcome = workspace_.run("isqs check " + name.value_or("example.isq"));
      CHECK_MESSAGE(outcome.status == 0, outcome.err);
    }
    if (block.kind != "console") return;
    for (Command& command : commands_of(block)) try_out(command);
  }

 private:
  void try_out(Command& command) {
    for (std::size_t at = 0; (at = command.text.find(kDefaultAddress, at)) != std::string::npos; ++at) {
      if (!server_) server_.emplace(workspace_);
      command.text.replace(at, kDefaultAddress.size(), server_->address());
    }
    const std::string output = workspace_.run("exec 2>&1\n" + command.text).out;
    CHECK_MESSAGE(matches(command.output, lines_of(output)), "$ " << command.text << "\n" << output);
  }

  Workspace workspace_;
  std::optional<RunningServer> server_;
};

std::vector<fs::path> pages() {
  std::vector<fs::path> paths = {fs::path(ISQS_SOURCE_DIR) / "README.md"};
  for (const auto& entry : fs::directory_iterator(fs::path(ISQS_SOURCE_DIR) / "docs")) {
    if (entry.path().extension() == ".md") paths.push_back(entry.path());
  }
  return paths;
}

TEST_CASE("expected output is matched line by line") {
  CHECK(matches(Lines{"a...c", "...", "z"}, Lines{"abc", "x", "y", "z"}));
  CHECK_FALSE(matches(Lines{"a...c"}, Lines{"abd"}));
  CHECK_FALSE(matches(Lines{"a"}, Lines{"a", "b"}));
}

TEST_CASE("every example does what its page says") {
  for (const fs::path& path : pages()) {
    Page page;
    for (const Block& block : blocks_of(read_file(path))) {
      INFO(path.string(), ":", block.line);
      page.try_out(block);
    }
  }
}

TEST_CASE("the README leads to every page, and every link to a file leads somewhere") {
  const std::string readme = read_file(pages().front());
  for (const fs::path& path : pages()) {
    INFO(path.string());
    if (path.filename() != "README.md") CHECK(has(readme, "(docs/" + path.filename().string() + ")"));
    const std::string text = read_file(path);
    for (std::size_t at = 0; (at = text.find("](", at)) != std::string::npos; at += 2) {
      const std::string target = text.substr(at + 2, text.find_first_of(")#", at) - at - 2);
      if (target.ends_with(".md") && !has(target, "://"))
        CHECK_MESSAGE(fs::exists(path.parent_path() / target), target);
    }
  }
}

}  // namespace
}  // namespace isqs::testing

#pragma once

#include <string>
#include <string_view>

namespace isqs {

/// Builds the lines of a CSV file, quoted as RFC 4180 has it and ended by line feeds.
class CsvLine {
 public:
  /// In the fewest digits that read back exactly. NaN, which stands for no value, is an empty cell.
  void number(double value);
  /// A column's name, letter for letter.
  void heading(std::string_view name);
  /// Text that a spreadsheet would take for a formula gets an apostrophe before it.
  void text(std::string_view text);

  /// The line, which stays valid until the next one begins.
  std::string_view finish();

 private:
  void begin_cell();

  std::string line_;
  bool open_ = false;
};

}  // namespace isqs

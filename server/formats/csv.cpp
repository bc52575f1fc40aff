#include "formats/csv.hpp"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

namespace isqs {
namespace {

bool reads_as_formula(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \n");
  return first != std::string_view::npos && std::string_view("=+-@\t\r").find(text[first]) != std::string_view::npos;
}

}  // namespace

void CsvLine::number(double value) {
  begin_cell();
  // Adding zero turns -0 into 0.
  if (!std::isnan(value)) fmt::format_to(std::back_inserter(line_), "{}", value + 0.0);
}

void CsvLine::heading(std::string_view name) {
  begin_cell();
  // Spreadsheets in many countries split at semicolons.
  if (name.find_first_of(",;\"\t\r\n") == std::string_view::npos) {
    line_ += name;
    return;
  }
  line_ += '"';
  for (const char letter : name) line_.append(letter == '"' ? 2 : 1, letter);
  line_ += '"';
}

void CsvLine::text(std::string_view text) {
  if (reads_as_formula(text)) {
    heading(fmt::format("'{}", text));
  } else {
    heading(text);
  }
}

std::string_view CsvLine::finish() {
  line_ += '\n';
  open_ = false;
  return line_;
}

void CsvLine::begin_cell() {
  if (open_) {
    line_ += ',';
  } else {
    line_.clear();
    open_ = true;
  }
}

}  // namespace isqs

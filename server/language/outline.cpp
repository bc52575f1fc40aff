#include "language/outline.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <optional>

namespace isqs {
namespace {

constexpr std::string_view kCommands = "MLHVCSQTAZ";
constexpr std::string_view kCounts = "2211644270";
constexpr double kLargest = 1e6;

class OutlineReader {
 public:
  explicit OutlineReader(std::string_view data) : rest_(data) {}

  Result<Outline> read() {
    skip_gaps();
    if (!rest_.starts_with('M') && !rest_.starts_with('m')) return failure("it must begin with `M`");
    for (char letter = 0; !rest_.empty(); skip_gaps()) {
      if (!at_number()) {
        letter = rest_.front();
        if (kCommands.find(upper(letter)) == std::string_view::npos)
          return failure(fmt::format("no command begins at `{}`", rest_.substr(0, rest_.find(' '))));
        rest_.remove_prefix(1);
      } else if (upper(letter) == 'Z') {
        return failure("`Z` takes no numbers");
      } else if (upper(letter) == 'M') {
        letter = letter == 'M' ? 'L' : 'l';
      }
      if (Result<void> done = read_command(letter); !done) return done.error();
    }
    return std::move(outline_);
  }

 private:
  static char upper(char letter) { return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 32) : letter; }
  static Error failure(std::string message) { return {Reason::kInvalidModel, std::move(message)}; }

  void skip_gaps() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" ,\t\r\n"), rest_.size())); }
  bool at_number() const { return rest_.find_first_of("+-.0123456789") == 0; }

  /// The flags of an arc are one digit each, and need nothing between them.
  std::optional<double> read_number(bool flag) {
    skip_gaps();
    if (!at_number()) return std::nullopt;
    if (rest_.starts_with('+')) rest_.remove_prefix(1);
    const std::string_view digits = flag ? rest_.substr(0, 1) : rest_;
    double number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    if (error != std::errc() || !(std::fabs(number) <= (flag ? 1 : kLargest))) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - digits.begin()));
    return number;
  }

  Result<void> read_command(char letter) {
    const char command = upper(letter);
    const int count = kCounts[kCommands.find(command)] - '0';
    std::vector<double> numbers;
    for (int i = 0; i < count; ++i) {
      const std::optional<double> number = read_number(command == 'A' && (i == 3 || i == 4));
      if (!number) {
        return failure(fmt::format("`{}` takes {} number{}{}", letter, count, count == 1 ? "" : "s",
                                   command == 'A' ? ", of which the fourth and fifth are 0 or 1" : ""));
      }
      numbers.push_back(*number);
    }
    for (int i = command == 'A' ? 5 : 0; letter != command && i < count; ++i) {
      numbers[i] += command == 'H' || (command != 'V' && (count - i) % 2 == 0) ? x_ : y_;
    }
    append(command, std::move(numbers));
    return {};
  }

  void append(char command, std::vector<double> numbers) {
    if (command == 'H') numbers.push_back(y_);
    if (command == 'V') numbers.insert(numbers.begin(), x_);
    if (command == 'H' || command == 'V') command = 'L';
    if (command == 'S' || command == 'T') {
      command = command == 'S' ? 'C' : 'Q';
      const Segment& last = outline_.back();
      const auto reflected = [&](double end, int back) {
        return last.command == command ? 2 * end - *(last.numbers.end() - back) : end;
      };
      numbers.insert(numbers.begin(), {reflected(x_, 4), reflected(y_, 3)});
    }
    x_ = command == 'Z' ? start_x_ : *(numbers.end() - 2);
    y_ = command == 'Z' ? start_y_ : numbers.back();
    if (command == 'M') {
      start_x_ = x_;
      start_y_ = y_;
    }
    outline_.push_back({command, std::move(numbers)});
  }

  std::string_view rest_;
  Outline outline_;
  double x_ = 0;
  double y_ = 0;
  double start_x_ = 0;
  double start_y_ = 0;
};

}  // namespace

Result<Outline> read_outline(std::string_view data) { return OutlineReader(data).read(); }

}  // namespace isqs

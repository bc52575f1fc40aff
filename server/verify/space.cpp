#include "verify/space.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cognition/trimmed.hpp"
#include "language/constant.hpp"
#include "language/role.hpp"

namespace isqs::verifying {
namespace {

constexpr int kAllDigits = 17;
constexpr int kFaultDigits = 4;

std::string literal(double value, const Type& type, int digits) {
  if (type.kind == Type::Kind::kBool) return value != 0 ? "true" : "false";
  if (type.kind == Type::Kind::kEnum) return type.enumeration->values.at(static_cast<std::size_t>(value));
  if (type.kind == Type::Kind::kInt) return fmt::format("{:.0f}", value);
  const double shown = rounded((value - type.unit.offset) / type.unit.factor, digits) + 0.0;
  // `1/s` cannot follow a number, and a radian has no dimension.
  if (type.unit.text.starts_with('1')) return fmt::format("{} rad{}", shown, type.unit.text.substr(1));
  return fmt::format("{}{}{}", shown, type.unit.text.empty() ? "" : " ", type.unit.text);
}

Result<void> read_ends(const Simulation& start, std::string_view ends, Range& range) {
  const std::size_t dots = ends.find("..");
  if (dots == std::string_view::npos) return Error{.message = "write it as NAME=LO..HI, such as valve.opening=0.2..1"};
  range.low_text = trimmed(ends.substr(0, dots));
  range.high_text = trimmed(ends.substr(dots + 2));
  const auto high = check_setting(start.program(), range.name, range.high_text);
  if (!high) return high.error();
  const Expression& end = *(*high)->statements.front().operands[1];
  // As in the language, the end's unit also applies to a bare start. Two bare numbers are in SI.
  if (!range.is_whole()) range.type.unit = end.kind == Expression::Kind::kNumber ? end.type.unit : Unit{};
  const bool is_bare =
      !range.low_text.empty() && range.low_text.find_first_not_of("0123456789.eE+-") == std::string::npos;
  if (is_bare && !range.type.unit.text.empty()) range.low_text += " " + range.type.unit.text;
  if (const auto low = check_setting(start.program(), range.name, range.low_text); !low) return low.error();
  range.low = value_of_setting(start.program(), range.name, range.low_text).value_or(NAN);
  range.high = value_of_setting(start.program(), range.name, range.high_text).value_or(NAN);
  if (!(range.low <= range.high)) return Error{.message = "the range is empty; write its lower end first"};
  return {};
}

Result<void> take_declared_ends(const Simulation& start, Range& range) {
  std::optional<double> low = 0;
  std::optional<double> high = range.type.kind == Type::Kind::kEnum ? range.type.enumeration->values.size() - 1 : 1;
  if (range.type.kind <= Type::Kind::kInt) {
    low = high = std::nullopt;
    for (const PartInfo& part : start.parts()) {
      const auto found = std::ranges::find(part.variables, range.name, &VariableInfo::path);
      if (found != part.variables.end()) std::tie(low, high) = std::pair(found->low, found->high);
    }
  }
  if (!low || !high) return Error{.message = fmt::format("it has no declared range, so write {}=LO..HI", range.name)};
  range.low = *low;
  range.high = *high;
  const Type in_si = range.is_whole() ? range.type : Type{};
  range.low_text = literal(*low, in_si, kAllDigits);
  range.high_text = literal(*high, in_si, kAllDigits);
  return {};
}

Result<Range> range_of(const Simulation& start, std::string_view text, const Role* role) {
  const std::size_t sign = find_sign(text);
  Range range{.name = std::string(trimmed(text.substr(0, sign)))};
  const auto named = check_expression(start.program(), {"name", range.name}, {}, role);
  if (!named) return named.error();
  range.type = (*named)->expression->type;
  if (range.type.size != 0 || range.type.kind == Type::Kind::kText || range.type.kind >= Type::Kind::kPart)
    return Error{.message = "only a number, an element of a vector, a `Bool` or an enum can be varied"};
  const Result<void> read = sign == std::string_view::npos ? take_declared_ends(start, range)
                                                           : read_ends(start, text.substr(sign + 1), range);
  if (!read) return read.error();
  if (const Result<Reading> now = start.read(**named, 0); now && now->numbers.size() == 1)
    range.usual = now->numbers.front();
  return range;
}

bool is_within(const std::string& path, std::string_view outer) {
  return path.starts_with(outer) &&
         (path.size() == outer.size() || path[outer.size()] == '.' || path[outer.size()] == '[');
}

}  // namespace

double Range::at(double share) const {
  if (share >= 1) return high;
  return is_whole() ? low + std::floor(share * (high - low + 1)) : std::lerp(low, high, share);
}

std::string Range::text_of(double value, int digits) const {
  const double shown = rounded((value - type.unit.offset) / type.unit.factor, digits);
  const double written = is_whole() ? value : shown * type.unit.factor + type.unit.offset;
  const double hair = is_whole() ? 0 : 1e-14 * (high - low);
  return written <= low + hair ? low_text : written >= high - hair ? high_text : literal(value, type, digits);
}

std::optional<std::string> PossibleFault::text_at(double share) const {
  if (!only.empty()) return only;
  const Marks& marks = suspect.marks;
  const auto last = static_cast<double>(marks.values.size() - 1);
  const double value = marks.at(marks.continuous ? share * last : std::min(std::floor(share * (last + 1)), last));
  if (value == suspect.sound) return std::nullopt;
  // Rounding must not carry it out of its range.
  const bool is_near_end = share * last < 1 || share * last > last - 1;
  return literal(value, suspect.type, is_near_end ? 14 : kFaultDigits);
}

Result<Range> read_range(const Simulation& start, const std::string& text, const Role* role) {
  Result<Range> range = range_of(start, text, role);
  if (range) return range;
  const Reason reason =
      range.error().reason == Reason::kInvalidStatement ? Reason::kInvalidArgument : range.error().reason;
  return Error{reason, fmt::format("cannot vary `{}`: {}", text, range.error().message)};
}

Result<std::vector<PossibleFault>> read_faults(const Simulation& start, const std::vector<std::string>& wanted) {
  std::vector<PossibleFault> faults;
  const std::vector<Suspect> suspects = wanted.empty() ? std::vector<Suspect>() : suspects_in(start);
  for (const std::string& text : wanted) {
    const std::size_t sign = find_sign(text);
    const std::string path(trimmed(std::string_view(text).substr(0, sign)));
    const std::string only(sign == std::string::npos ? "" : trimmed(std::string_view(text).substr(sign + 1)));
    bool found = path == "all" || path == "none";
    for (const Suspect& suspect : suspects) {
      if (path != "all" && !(only.empty() ? is_within(suspect.path, path) : suspect.path == path)) continue;
      found = true;
      PossibleFault fault{suspect};
      if (!only.empty()) {
        if (const auto checked = check_setting(start.program(), path, only); !checked) return checked.error();
        fault.only = literal(value_of_setting(start.program(), path, only).value_or(0), suspect.type, 14);
      }
      const std::vector<double> now = start.read(suspect.id, 0).numbers;
      if (suspect.element < std::ssize(now) && now[suspect.element] == suspect.sound)
        faults.push_back(std::move(fault));
    }
    if (!found) return Error{Reason::kUnknownName, fmt::format("`{}` is no fault, and no part that has one", path)};
  }
  return faults;
}

std::size_t find_sign(std::string_view text) {
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    quoted ^= text[at] == '"';
    if (!quoted && text[at] == '=') return at;
  }
  return std::string_view::npos;
}

std::optional<double> value_of_setting(const std::shared_ptr<const Program>& program, const std::string& name,
                                       const std::string& text) {
  const auto checked = check_setting(program, name, text);
  return checked ? language::constant_number(*(*checked)->statements.front().operands[1]) : std::nullopt;
}

double rounded(double value, int digits) { return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr); }

}  // namespace isqs::verifying

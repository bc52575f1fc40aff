#include "cognition/observation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "cognition/sample.hpp"
#include "language/encoding.hpp"
#include "language/lexer.hpp"

namespace isqs {
namespace {

using language::Token;
using Tokens = std::span<const Token>;

// `2 bar` does not mean anything from 1.5 to 2.5 bar, and no gauge is good for six digits.
constexpr double kLoosest = 0.02;
constexpr double kTightest = 1e-3;
constexpr double kNoise = 1e-6;
constexpr double kMismatch = 100;

std::string spelled(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

/// The place of the first token outside brackets that passes a test, or the size.
template <class Test>
std::size_t find_outermost(Tokens tokens, const Test& test) {
  int depth = 0;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (depth == 0 && test(i)) return i;
    if (tokens[i].text == "(" || tokens[i].text == "[") ++depth;
    if (tokens[i].text == ")" || tokens[i].text == "]") --depth;
  }
  return tokens.size();
}

double half_of_last_digit(std::string_view number) {
  const std::size_t end = std::min(number.find_first_of("eE"), number.size());
  const std::size_t point = std::min(number.find('.'), end - 1);
  const double exponent = end < number.size() ? std::strtod(std::string(number.substr(end + 1)).c_str(), nullptr) : 0;
  return 0.5 * std::pow(10.0, exponent - static_cast<double>(end - 1 - point));
}

class Transcriber {
 public:
  Transcriber(const Simulation& simulation, const Role* role) : simulation_(simulation), role_(role) {}

  Result<std::shared_ptr<const Script>> checked(std::string text) const {
    return check_expression(simulation_.program(), {"diagnose", std::move(text)}, simulation_.added_parts(), role_);
  }

  Result<Observation> observation(Tokens tokens) const {
    const std::size_t equals =
        find_outermost(tokens, [&](std::size_t i) { return tokens[i].text == "=" || tokens[i].text == "=="; });
    Observation observation{.subject = spelled(tokens.first(equals))};
    const auto subject = checked(observation.subject);
    if (!subject) return subject.error();
    observation.expression = *subject;
    if (equals < tokens.size()) return with_value(std::move(observation), tokens.subspan(equals + 1));
    const Expression& condition = *observation.expression->expression;
    if (condition.type.kind != Type::Kind::kBool) {
      return Error{Reason::kInvalidStatement,
                   fmt::format("`{0}` is no reading; say what it reads, as in `{0} = VALUE`", observation.subject)};
    }
    observation.value.numbers = {1};
    return observation;
  }

 private:
  Result<Observation> with_value(Observation observation, Tokens tokens) const {
    const std::size_t plus = find_outermost(tokens, [&](std::size_t i) {
      return tokens[i].text == "+" && i + 1 < tokens.size() && tokens[i + 1].text == "-" && !tokens[i + 1].spaced;
    });
    const Tokens written = tokens.first(plus);
    const Result<Reading> value = value_of(observation, spelled(written), is_bare(written));
    if (!value) return value.error();
    observation.value = *value;
    observation.margin_given = plus < tokens.size();
    if (!observation.is_continuous()) return observation;

    const Tokens measure = observation.margin_given ? tokens.subspan(plus + 2) : written;
    const auto number = std::ranges::find(measure, Token::Kind::kNumber, &Token::kind);
    if (number == measure.end() && !observation.margin_given) return observation;
    const Result<double> unit = unit_of(observation, measure, number - measure.begin());
    if (!unit) return unit.error();
    observation.precision = *unit * half_of_last_digit(number->text);
    observation.margin = *unit * language::number_of(*number);
    return observation;
  }

  static bool is_bare(Tokens tokens) {
    return !tokens.empty() && tokens.back().kind == Token::Kind::kNumber &&
           (tokens.size() == 1 || (tokens.size() == 2 && tokens.front().text == "-"));
  }

  /// The checker knows what may be compared with the subject. A bare number is in SI.
  Result<Reading> value_of(const Observation& observation, const std::string& text, bool bare) const {
    const bool fits = bare && observation.is_continuous() && observation.expression->expression->type.size == 0;
    const auto comparison = checked(fits ? text : fmt::format("({}) == ({})", observation.subject, text));
    if (!comparison) return comparison.error();
    const ExpressionPtr& whole = (*comparison)->expression;
    const Result<Reading> value =
        simulation_.read({.expression = fits ? whole : whole->operands[1], .role = role_}, simulation_.time());
    if (value && !value->numbers.empty()) return *value;
    return Error{Reason::kInvalidStatement, fmt::format("`{}` has no value", text)};
  }

  /// What one more of a written number adds, in SI.
  Result<double> unit_of(const Observation& observation, Tokens tokens, std::size_t number) const {
    if (number == tokens.size()) return Error{Reason::kInvalidStatement, "`+-` needs a number after it"};
    const auto with = [&](int digit) {
      const std::string text =
          fmt::format("{}{} {}", spelled(tokens.first(number)), digit, spelled(tokens.subspan(number + 1)));
      return value_of(observation, text, is_bare(tokens));
    };
    const Result<Reading> one = with(1);
    const Result<Reading> two = with(2);
    if (!one || !two) return (one ? two : one).error();
    return std::fabs(two->numbers.front() - one->numbers.front());
  }

  const Simulation& simulation_;
  const Role* role_;
};

Result<std::vector<Observation>> sensors_now(const Simulation& simulation, const Role* role) {
  std::vector<Observation> observations;
  for (const VariableInfo& variable : variables_seen_by(role, simulation)) {
    if (variable.declaration->kind != Member::Kind::kSensor) continue;
    const auto expression = Transcriber(simulation, role).checked(variable.path);
    const Reading value = simulation.read(variable.id, simulation.time());
    if (expression && !value.numbers.empty()) observations.push_back({variable.path, *expression, value});
  }
  if (!observations.empty()) return observations;
  return Error{Reason::kInvalidArgument, "there is no sensor to read; give readings, as in `diagnose { x = 2 m }`"};
}

}  // namespace

void Observation::settle_margin(double usual_size) {
  const Unit& unit = expression->expression->type.unit;
  double size = 0;
  for (const double number : value.numbers) size = std::max(size, std::fabs(number));
  const double noise =
      kNoise * (std::max(usual_size, size) > kNoise * unit.factor ? std::max(usual_size, size) : unit.factor);
  if (!margin_given) {
    // A share of nothing is nothing, so a reading of about zero goes by the usual size.
    const double scale = size < kTightest * usual_size ? usual_size : size;
    const double floor = kTightest * (unit.offset != 0 ? std::fabs(size - unit.offset) : scale);
    margin = std::max(std::min(precision, kLoosest * scale), floor);
  }
  margin = std::max(margin, noise);
}

void Observation::add_misfits(const Simulation& simulation, std::vector<double>& misfits) const {
  const Result<Reading> predicted = simulation.read(*expression, simulation.time());
  const bool exists = predicted && predicted->numbers.size() == value.numbers.size();
  for (std::size_t i = 0; i < value.numbers.size(); ++i) {
    const double miss = exists ? predicted->numbers[i] - value.numbers[i] : 0;
    misfits.push_back(exists && is_continuous() ? miss / margin : exists && miss == 0 ? 0 : kMismatch);
  }
}

Result<std::vector<Observation>> observations_of(const Simulation& simulation, std::string_view text,
                                                 const Role* role) {
  const SourceFile file{"diagnose", language::normalize(text)};
  language::Diagnostics diagnostics;
  const std::vector<Token> all = language::tokenize(file, diagnostics);
  if (!diagnostics.empty()) return diagnostics.error();
  std::vector<Observation> observations;
  for (Tokens rest = Tokens(all).first(all.size() - 1); !rest.empty();) {
    const std::size_t end =
        find_outermost(rest, [&](std::size_t i) { return rest[i].text == ";" || (i > 0 && rest[i].starts_line); });
    if (end > 0) {
      Result<Observation> observation = Transcriber(simulation, role).observation(rest.first(end));
      if (!observation) return observation.error();
      observations.push_back(std::move(*observation));
    }
    rest = rest.subspan(std::max<std::size_t>(end, 1));
  }
  if (observations.empty()) return sensors_now(simulation, role);
  return observations;
}

}  // namespace isqs

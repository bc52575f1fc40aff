#include "proof/rational.hpp"

#include <fmt/format.h>

#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>
#include <numeric>
#include <utility>

namespace isqs::proof {
namespace {

using Whole = boost::multiprecision::cpp_int;
using Fraction = boost::multiprecision::cpp_rational;

// Two products of such numbers add up within 128 bits.
constexpr std::int64_t kLargest = std::int64_t{1} << 62;

bool fits(__int128 number) { return number > -kLargest && number < kLargest; }

}  // namespace

struct Rational::Big {
  Fraction value;
};

Rational::Rational(Big value) {
  const Whole numerator = boost::multiprecision::numerator(value.value);
  const Whole denominator = boost::multiprecision::denominator(value.value);
  if (numerator > -kLargest && numerator < kLargest && denominator < kLargest) {
    numerator_ = numerator.convert_to<std::int64_t>();
    denominator_ = denominator.convert_to<std::int64_t>();
  } else {
    numerator_ = numerator.sign();
    big_ = std::make_shared<const Big>(std::move(value));
  }
}

Rational::Big Rational::widened() const { return big_ ? *big_ : Big{Fraction(numerator_, denominator_)}; }

Rational Rational::reduced(__int128 numerator, __int128 denominator) {
  if (!fits(numerator) || !fits(denominator)) return Rational(Big{Fraction(Whole(numerator)) / Whole(denominator)});
  Rational result;
  result.numerator_ = static_cast<std::int64_t>(numerator);
  result.denominator_ = static_cast<std::int64_t>(denominator);
  if (denominator == 1) return result;
  const std::int64_t common = std::gcd(result.numerator_, result.denominator_) * (denominator < 0 ? -1 : 1);
  result.numerator_ /= common;
  result.denominator_ /= common;
  return result;
}

Rational Rational::meant_by(double number) {
  constexpr double kLargestPart = 1e7;
  if (number == std::floor(number) && std::fabs(number) < 1e15) return reduced(static_cast<std::int64_t>(number), 1);
  // The convergents of its continued fraction.
  double rest = std::fabs(number);
  for (double top = 1, bottom = 0, old_top = 0, old_bottom = 1; top < kLargestPart && bottom < kLargestPart;) {
    if (bottom > 0 && top / bottom == std::fabs(number)) {
      return reduced(static_cast<std::int64_t>(std::copysign(top, number)), static_cast<std::int64_t>(bottom));
    }
    const double whole = std::floor(rest);
    old_top = std::exchange(top, whole * top + old_top);
    old_bottom = std::exchange(bottom, whole * bottom + old_bottom);
    rest = 1 / (rest - whole);
  }
  // The shortest decimal that reads back as it.
  std::string digits = fmt::format("{}", number);
  const std::size_t mark = digits.find('e');
  long exponent = mark == std::string::npos ? 0 : std::stol(digits.substr(mark + 1));
  digits = digits.substr(0, mark);
  if (const std::size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<long>(digits.size() - point);
  }
  Rational value = reduced(std::stoll(digits), 1);
  for (long i = 0; i < std::labs(exponent); ++i) value = exponent < 0 ? value / 10 : value * 10;
  return value;
}

Rational Rational::floor() const {
  const Fraction value = widened().value;
  const Rational truncated(Big{Fraction(Whole(numerator(value) / denominator(value)))});
  return truncated > *this ? truncated - 1 : truncated;
}

double Rational::to_double() const {
  return big_ ? big_->value.convert_to<double>() : static_cast<double>(numerator_) / static_cast<double>(denominator_);
}

std::string Rational::text() const {
  if (big_) return big_->value.str();
  return denominator_ == 1 ? std::to_string(numerator_) : fmt::format("{}/{}", numerator_, denominator_);
}

std::size_t Rational::bits() const {
  return big_ ? msb(Whole(abs(numerator(big_->value)))) + msb(denominator(big_->value)) : 128;
}

Rational operator+(const Rational& a, const Rational& b) {
  if (a.big_ || b.big_) return Rational(Rational::Big{a.widened().value + b.widened().value});
  if (a.denominator_ == b.denominator_) return Rational::reduced(__int128{a.numerator_} + b.numerator_, a.denominator_);
  return Rational::reduced(__int128{a.numerator_} * b.denominator_ + __int128{b.numerator_} * a.denominator_,
                           __int128{a.denominator_} * b.denominator_);
}

Rational operator*(const Rational& a, const Rational& b) {
  if (a.big_ || b.big_) return Rational(Rational::Big{a.widened().value * b.widened().value});
  return Rational::reduced(__int128{a.numerator_} * b.numerator_, __int128{a.denominator_} * b.denominator_);
}

Rational operator/(const Rational& a, const Rational& b) {
  if (a.big_ || b.big_) return Rational(Rational::Big{a.widened().value / b.widened().value});
  return Rational::reduced(__int128{a.numerator_} * b.denominator_, __int128{a.denominator_} * b.numerator_);
}

std::strong_ordering operator<=>(const Rational& a, const Rational& b) {
  if (a.big_ || b.big_) return a.widened().value.compare(b.widened().value) <=> 0;
  return __int128{a.numerator_} * b.denominator_ <=> __int128{b.numerator_} * a.denominator_;
}

}  // namespace isqs::proof

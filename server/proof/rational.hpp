#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <string>

namespace isqs::proof {

/// An exact fraction of any size, which is quick while it fits in machine words.
class Rational {
 public:
  Rational() = default;
  Rational(int whole) : numerator_(whole) {}
  /// The fraction that a finite double was most likely meant to be: 0.1 is a tenth, and 1 km/h is 5/18.
  static Rational meant_by(double number);

  int sign() const { return (numerator_ > 0 ? 1 : 0) - (numerator_ < 0 ? 1 : 0); }
  Rational floor() const;
  bool is_whole() const { return big_ ? floor() == *this : denominator_ == 1; }
  double to_double() const;
  /// Such as `-3` or `5/18`.
  std::string text() const;
  /// About how many bits it takes to write down.
  std::size_t bits() const;

  Rational operator-() const { return *this * -1; }
  friend Rational operator+(const Rational& a, const Rational& b);
  friend Rational operator-(const Rational& a, const Rational& b) { return a + -b; }
  friend Rational operator*(const Rational& a, const Rational& b);
  friend Rational operator/(const Rational& a, const Rational& b);
  friend std::strong_ordering operator<=>(const Rational& a, const Rational& b);
  friend bool operator==(const Rational& a, const Rational& b) {
    return a.big_ || b.big_ ? (a <=> b) == 0 : a.numerator_ == b.numerator_ && a.denominator_ == b.denominator_;
  }

 private:
  struct Big;
  explicit Rational(Big value);
  Big widened() const;
  static Rational reduced(__int128 numerator, __int128 denominator);

  std::int64_t numerator_ = 0;  ///< Only the sign, if it is big.
  std::int64_t denominator_ = 1;
  std::shared_ptr<const Big> big_;
};

inline Rational abs(const Rational& number) { return number.sign() < 0 ? -number : number; }

}  // namespace isqs::proof

#include "rig.hpp"

#include <cmath>

#include "bench.hpp"

namespace isqs {
namespace {

void check(bool passed, const std::string& message, Rig::Here here) {
  CHECK_MESSAGE(passed, std::string(here.file_name()), ":", here.line(), ": ", message);
}

}  // namespace

Rig::Rig(std::string_view domain, std::string_view body)
    : bench_(std::make_unique<Bench>("import " + std::string(domain) + "\n" + std::string(body))) {}

Rig::~Rig() = default;

void Rig::run(std::string_view statements, Here here) {
  INFO(std::string(here.file_name()), ":", here.line(), ": ", std::string(statements));
  bench_->run(std::string(statements));
}

void Rig::refuses(std::string_view statements, std::string_view why, Here here) {
  const std::optional<Error> error = bench_->attempt(std::string(statements));
  check(error && error->message.find(why) != std::string::npos, error ? error->message : "it succeeded", here);
}

void Rig::expect(std::string_view expression, double value, double margin, Here here) const {
  const double found = (*this)[expression];
  INFO("it is ", found, ", and should be ", value);
  check(std::abs(found - value) <= (value == 0 ? margin : margin * std::abs(value)), std::string(expression), here);
}

void Rig::holds(std::string_view condition, Here here) const {
  check((*this)[condition] == 1, std::string(condition), here);
}

void Rig::raised(std::string_view hazard, int times, Here here) const {
  const int found = bench_->count(EventKind::kStart, std::string(hazard));
  check(found == times, std::string(hazard) + " started " + std::to_string(found) + " times", here);
}

double Rig::operator[](std::string_view expression) const { return (*bench_)[std::string(expression)]; }

}  // namespace isqs

#pragma once

#include <doctest/doctest.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "language/check.hpp"

namespace isqs::test {

using Files = std::map<std::string, std::string>;

/// A model that is checked as `main.isq`. A bundled import is looked up by its word.
class Model {
 public:
  explicit Model(std::string text, const Files& files = {});

  /// Empty if it is sound.
  std::string errors() const;
  const Program& program() const;
  const Definition& definition(std::string_view name) const;
  /// The first declaration of that name at the top of the scenario.
  const Member& member(std::string_view name) const;
  /// The value in SI of an expression of constants.
  double number(std::string expression) const;

  Result<std::shared_ptr<const Script>> statements(std::string text, const AddedParts& added = {}) const;
  Result<std::shared_ptr<const Script>> expression(std::string text, const AddedParts& added = {}) const;
  Result<std::shared_ptr<const Script>> setting(std::string_view name, std::string_view value) const;

 private:
  std::shared_ptr<const Program> sound() const;

  Result<std::shared_ptr<const Program>> checked_;
};

/// The number of mistakes that a message lists.
int mistakes_in(std::string_view message);

void check_sound(const std::string& text);
/// Checks that the model has exactly one mistake, whose message holds these words.
void check_refused(const std::string& text, std::string_view words);

/// A scenario with these members, after a few small parts to build with.
std::string scenario(std::string_view members);
/// Likewise, with a script on a tank, a valve and a lamp.
std::string script(std::string_view statements);

std::string repeated(std::string_view text, int times);

}  // namespace isqs::test

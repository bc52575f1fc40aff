#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "language/scope.hpp"

// Which values fit where. The functions that take a scope throw a `Mistake` if they do not.
namespace isqs::language {

Type number_type(const Dimension& dimension = {}, int size = 0);
Type real_type();
inline Type plain_type(Type::Kind kind) { return {.kind = kind}; }
/// A part, port or process of one of these types.
Type instance_type(const Definitions& candidates);

inline bool is_numeric(const Type& type) { return type.kind == Type::Kind::kNumber || type.kind == Type::Kind::kInt; }
bool extends(const Definition& derived, const Definition& base);

/// Such as "a pressure (Pa)", "a condition" or "a `Tank`".
std::string describe(const Type& type);

/// The type that a declaration takes from its value.
Type inferred_type(const Expression& value);
/// The type that a text names. `prefer_unit` settles a word that is both a unit and a declared type.
Type resolve_type(Scope& scope, const TypeSyntax& syntax, bool prefer_unit);

std::shared_ptr<Expression> make_expression(Expression::Kind kind, Location location, Type type,
                                            std::vector<ExpressionPtr> operands = {});
ExpressionPtr make_number(Location location, Type type, double number);

/// The value as that type needs it. `what` names its place, such as "`level`" or "a duration".
ExpressionPtr convert(const Scope& scope, ExpressionPtr value, const Type& type, std::string_view what);

/// The type that two values share, once a bare 0 beside a vector has become one. `problem` has a `{}` for each.
Type unify(const Scope& scope, ExpressionPtr& a, ExpressionPtr& b, Location location, std::string_view problem);

void expect_number(const Expression& value, std::string_view what);
void expect_scalar(const Expression& value, std::string_view what);
void expect_kind(const Expression& value, Type::Kind kind, std::string_view what);

}  // namespace isqs::language

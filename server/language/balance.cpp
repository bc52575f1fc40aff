#include "language/balance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "language/check.hpp"

namespace isqs::language {
namespace {

using Kind = Member::Kind;

// Larger systems are only counted, since pairing them off by augmenting paths may take quadratic time.
constexpr std::size_t kMaxPaired = 5000;
constexpr std::size_t kMaxCombinations = 200;
constexpr std::size_t kMaxNamed = 4;
constexpr int kMaxLetDepth = 50;
constexpr int kUnpaired = -1;

int total_weight(const std::vector<Placed>& members) {
  int total = 0;
  for (const Placed& placed : members) total += weight(*placed.member);
  return total;
}

/// The most by which equations can outnumber unknowns; with `sign` -1, the reverse. Choices are independent.
int greatest_surplus(const Fragment& fragment, int sign);

const Alternative& worst(const Choice& choice, int sign, int& surplus) {
  const Alternative* found = nullptr;
  for (const Alternative& alternative : choice.alternatives) {
    const int own = greatest_surplus(alternative.fragment, sign);
    if (found != nullptr && own <= surplus) continue;
    found = &alternative;
    surplus = own;
  }
  return *found;
}

int greatest_surplus(const Fragment& fragment, int sign) {
  int total =
      sign * (total_weight(fragment.equations) + total_weight(fragment.passed) - total_weight(fragment.unknowns));
  for (const Choice& choice : fragment.choices) {
    int surplus = 0;
    worst(choice, sign, surplus);
    total += surplus;
  }
  return total;
}

/// All that is in force in one combination of modes and branches.
struct Combination {
  std::vector<const Placed*> equations;
  std::vector<const Placed*> unknowns;
  std::vector<const Alternative*> blamed;  ///< The alternatives that make a difference.
};

void include(const Fragment& fragment, Combination& combination) {
  for (const Placed& equation : fragment.equations) combination.equations.push_back(&equation);
  for (const Placed& unknown : fragment.unknowns) combination.unknowns.push_back(&unknown);
  for (const Placed& port : fragment.passed) {
    const auto found = std::ranges::find_if(combination.unknowns, [&](const Placed* unknown) {
      return unknown->member == port.member && unknown->locals == port.locals;
    });
    if (found != combination.unknowns.end()) combination.unknowns.erase(found);
  }
}

void include_worst(const Fragment& fragment, int sign, Combination& combination) {
  include(fragment, combination);
  for (const Choice& choice : fragment.choices) {
    int most = 0;
    int fewest = 0;
    const Alternative& alternative = worst(choice, sign, most);
    worst(choice, -sign, fewest);
    const bool only_machine = alternative.member->kind == Kind::kMode && fragment.choices.size() == 1;
    if (most != -fewest || only_machine) combination.blamed.push_back(&alternative);
    include_worst(alternative.fragment, sign, combination);
  }
}

/// Takes the first alternative of each choice, except on the way to `wanted`.
void include_way(const Fragment& fragment, const std::vector<const Alternative*>& wanted, Combination& combination) {
  include(fragment, combination);
  for (const Choice& choice : fragment.choices) {
    const Alternative* taken = choice.alternatives.data();
    for (const Alternative& alternative : choice.alternatives) {
      if (std::ranges::find(wanted, &alternative) != wanted.end()) taken = &alternative;
    }
    if (taken->member->kind == Kind::kMode || taken != choice.alternatives.data()) combination.blamed.push_back(taken);
    include_way(taken->fragment, wanted, combination);
  }
}

void list_ways(const Fragment& fragment, std::vector<const Alternative*>& way,
               std::vector<std::vector<const Alternative*>>& ways) {
  for (const Choice& choice : fragment.choices) {
    for (const Alternative& alternative : choice.alternatives) {
      way.push_back(&alternative);
      if (&alternative != choice.alternatives.data() && ways.size() < kMaxCombinations) ways.push_back(way);
      list_ways(alternative.fragment, way, ways);
      way.pop_back();
    }
  }
}

/// Pairs each scalar equation with an unknown that it names, as far as that goes.
class Pairing {
 public:
  Pairing(const Combination& combination, const Folder& folder) : folder_(folder) {
    for (const Placed* unknown : combination.unknowns) add_unknown(*unknown);
    for (const Placed* equation : combination.equations) add_equation(*equation);
    if (rows_.size() > kMaxPaired) return;
    // An equation that can do without an unknown of its own should not take one from another that cannot.
    for (const bool foreign : {false, true}) {
      for (std::size_t row = 0; row < rows_.size(); ++row) {
        if (rows_[row].foreign != foreign) continue;
        std::vector<bool> tried(columns_.size());
        rows_[row].paired = augment(static_cast<int>(row), tried);
      }
    }
  }

  std::size_t equations() const { return rows_.size(); }
  std::size_t unknowns() const { return columns_.size(); }

  /// The unknowns left over, those that no equation names first.
  std::vector<std::string> leftovers(bool only_unnamed_vars) const {
    std::vector<std::string> names;
    for (const bool named : {false, true}) {
      for (const Column& column : columns_) {
        if (only_unnamed_vars && (named || !column.variable)) continue;
        const bool open = column.row == kUnpaired && (!named || rows_.size() <= kMaxPaired);
        if (open && column.named == named) names.push_back(column.name);
      }
    }
    return names;
  }

  /// The last equation left over that names nothing but the part's own unknowns; or else, if allowed, any.
  const Member* spare_equation(bool foreign_allowed) const {
    if (rows_.size() > kMaxPaired) return nullptr;
    const Member* spare = nullptr;
    for (const Row& row : rows_) {
      if (!row.paired && (!row.foreign || (foreign_allowed && spare == nullptr))) spare = row.member;
    }
    return spare;
  }

 private:
  struct Column {
    std::string name;
    bool variable = false;
    bool named = false;
    int row = kUnpaired;
  };

  struct Row {
    const Member* member = nullptr;
    std::vector<std::size_t> columns;  ///< Differentiated ones first, as an equation is most likely for them.
    bool foreign = false;              ///< It also names what something else determines.
    bool paired = false;
  };

  void add_unknown(const Placed& unknown) {
    const Member& member = *unknown.member;
    const std::string name =
        instance_name(folder_, member.name.word, member.name.indices, unknown.locals).value_or(member.name.word);
    const auto add = [&](const std::string& shown, int size) {
      for (int element = 1; element <= std::max(size, 1); ++element) {
        by_name_[name].push_back(columns_.size());
        by_word_[member.name.word].push_back(columns_.size());
        columns_.push_back({size > 0 ? fmt::format("{}[{}]", shown, element) : shown, member.kind == Kind::kVariable});
      }
    };
    if (member.kind == Kind::kVariable) return add(name, member.type.size);
    for (const auto& flow : member.type.definition->members) {
      if (flow->kind == Kind::kFlow) add(fmt::format("{}.{}", name, flow->name.word), flow->type.size);
    }
  }

  void add_equation(const Placed& equation) {
    Row row{equation.member};
    std::set<const Member*> followed;
    for (const ExpressionPtr& side : equation.member->operands) scan(*side, equation.locals, false, followed, row);
    rows_.insert(rows_.end(), static_cast<std::size_t>(weight(*equation.member)), row);
  }

  void scan(const Expression& expression, const Folder::Locals& locals, bool differentiated,
            std::set<const Member*>& followed, Row& row) {
    const Member* member = expression.declaration;
    if (expression.variability < Variability::kVarying) return;
    if (member == nullptr) {
      differentiated |= expression.kind == Expression::Kind::kOperator && expression.op == Operator::kDer;
      for (const ExpressionPtr& operand : expression.operands) scan(*operand, locals, differentiated, followed, row);
      return;
    }
    const bool of_port = member->kind == Kind::kPotential || member->kind == Kind::kFlow;
    const Expression& named = of_port ? *expression.operands[0] : expression;
    const bool own = named.kind == Expression::Kind::kMember && named.operands[0]->kind == Expression::Kind::kSelf;
    if (own && (of_port || member->kind == Kind::kVariable)) {
      mention(named, locals, differentiated, row);
    } else if (own && (member->kind == Kind::kLet || member->kind == Kind::kSensor)) {
      row.foreign |= !member->sole || depth_ >= kMaxLetDepth;
      const Override depth(depth_, depth_ + 1);
      if (depth_ <= kMaxLetDepth && member->value && followed.insert(member).second)
        scan(*member->value, {}, differentiated, followed, row);
    } else {
      // An input may follow an expression in the part's own unknowns.
      row.foreign |= member->kind != Kind::kDiscrete;
    }
  }

  void mention(const Expression& named, const Folder::Locals& locals, bool differentiated, Row& row) {
    const auto name = instance_name(folder_, named.name, std::span(named.operands).subspan(1), locals);
    const auto& index = name ? by_name_ : by_word_;
    const auto found = index.find(name.value_or(named.name));
    row.foreign |= found == index.end();
    if (found == index.end()) return;
    row.columns.insert(differentiated ? row.columns.begin() : row.columns.end(), found->second.begin(),
                       found->second.end());
    for (const std::size_t column : found->second) columns_[column].named = true;
  }

  bool augment(int row, std::vector<bool>& tried) {
    const std::vector<std::size_t>& candidates = rows_[static_cast<std::size_t>(row)].columns;
    for (const bool displacing : {false, true}) {
      for (const std::size_t candidate : candidates) {
        Column& column = columns_[candidate];
        if (column.row != kUnpaired && (!displacing || tried[candidate])) continue;
        tried[candidate] = true;
        if (column.row != kUnpaired && !augment(column.row, tried)) continue;
        column.row = row;
        return true;
      }
    }
    return false;
  }

  const Folder& folder_;
  std::vector<Column> columns_;
  std::vector<Row> rows_;
  std::map<std::string, std::vector<std::size_t>> by_name_;
  std::map<std::string, std::vector<std::size_t>> by_word_;
  int depth_ = 0;
};

std::string list_names(const std::vector<std::string>& names) {
  std::string list;
  for (std::size_t i = 0; i < std::min(names.size(), kMaxNamed); ++i) {
    list += fmt::format("{}`{}`", i == 0 ? "" : i + 1 == names.size() ? " and " : ", ", names[i]);
  }
  return names.size() > kMaxNamed ? fmt::format("{} and {} more", list, names.size() - kMaxNamed) : list;
}

/// Such as " in mode `Open` while `x > 0` holds".
std::string circumstances(const Combination& combination) {
  std::vector<std::string> modes;
  std::string conditions;
  std::size_t listed = 0;
  for (const Alternative* alternative : combination.blamed) {
    if (alternative->member->kind == Kind::kMode) {
      modes.push_back(alternative->member->name.word);
    } else if (listed++ < kMaxNamed) {
      conditions += fmt::format(" {} `{}` {}", conditions.empty() ? "while" : "and",
                                excerpt(alternative->member->condition->location),
                                alternative->holds ? "holds" : "does not hold");
    }
  }
  return modes.empty() ? conditions
                       : fmt::format(" in mode{} {}{}", modes.size() > 1 ? "s" : "", list_names(modes), conditions);
}

Mistake describe_imbalance(const Definition& definition, const Combination& combination, const Pairing& pairing) {
  Location location = definition.location;
  if (!combination.blamed.empty()) location = combination.blamed.back()->member->location;
  const std::string count =
      fmt::format("`{}` has {} for {}{}", definition.name, counted(pairing.equations(), "equation"),
                  counted(pairing.unknowns(), "unknown"), circumstances(combination));
  const std::string rule =
      "A part needs one equation for each `var`, and one for each flow of a port that it does not pass on.";
  const std::vector<std::string> leftovers = pairing.leftovers(pairing.equations() >= pairing.unknowns());
  const Member* spare = pairing.spare_equation(pairing.equations() > pairing.unknowns());
  std::string detail;
  if (!leftovers.empty()) detail = fmt::format(": none is left for {}", list_names(leftovers));
  if (spare != nullptr && pairing.equations() >= pairing.unknowns()) {
    detail += fmt::format("{} `{}` is one too many", detail.empty() ? ":" : ", and", excerpt(spare->location));
    if (spare->location.file == definition.location.file) location = spare->location;
  }
  return {location, count + detail, rule};
}

}  // namespace

int weight(const Member& member) {
  if (member.kind != Kind::kPort) return std::max(member.type.size, 1);
  int flows = 0;
  for (const auto& flow : member.type.definition->members) flows += flow->kind == Kind::kFlow ? weight(*flow) : 0;
  return flows;
}

std::optional<std::string> instance_name(const Folder& folder, const std::string& word,
                                         std::span<const ExpressionPtr> indices, const Folder::Locals& locals) {
  std::string name = word;
  for (const ExpressionPtr& index : indices) {
    const Known value = folder.fold(*index, locals);
    if (!value) return std::nullopt;
    name += index->type.kind == Type::Kind::kText ? fmt::format("[{}]", quote(value->text))
                                                  : fmt::format("[{}]", value->number + 0.0);
  }
  return name;
}

std::optional<Mistake> find_imbalance(const Definition& definition, const Fragment& whole, const Folder& folder,
                                      bool maybe_base) {
  for (const int sign : {-1, 1}) {
    if (greatest_surplus(whole, sign) <= 0) continue;
    Combination combination;
    include_worst(whole, sign, combination);
    const Pairing pairing(combination, folder);
    const bool uniformly_short = sign < 0 && greatest_surplus(whole, 1) == -greatest_surplus(whole, -1);
    if (maybe_base && uniformly_short && (pairing.leftovers(true).empty() || !whole.choices.empty()))
      return std::nullopt;
    return describe_imbalance(definition, combination, pairing);
  }
  // The count is right, but a `var` that no equation names may still go without, while another has two.
  std::vector<std::vector<const Alternative*>> ways(1);
  std::vector<const Alternative*> way;
  list_ways(whole, way, ways);
  for (const auto& wanted : ways) {
    Combination combination;
    include_way(whole, wanted, combination);
    if (combination.equations.size() > kMaxCombinations) break;
    const Pairing pairing(combination, folder);
    if (!pairing.leftovers(true).empty() && pairing.spare_equation(false) != nullptr)
      return describe_imbalance(definition, combination, pairing);
  }
  return std::nullopt;
}

}  // namespace isqs::language

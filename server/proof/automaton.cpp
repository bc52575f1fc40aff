#include "proof/automaton.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "actions/simulation.hpp"
#include "language/property.hpp"
#include "proof/path.hpp"
#include "world/choices.hpp"
#include "world/controls.hpp"

namespace isqs::proof {
namespace {

using Kind = Member::Kind;

constexpr std::size_t kMostEntities = 400;

World world_for(const Conjecture& conjecture) {
  SimulationOptions options{.settings = conjecture.settings};
  for (const auto& [name, value] : conjecture.settings) {
    if (names_choice(name)) throw Trouble{fmt::format("the choice `{}` is fixed", name)};
  }
  for (const Conjecture::Range& range : conjecture.ranges)
    options.settings.emplace_back(range.name, fmt::format("{}", range.low));
  const Result<Simulation> simulation = Simulation::create(conjecture.program, options);
  if (!simulation) throw Trouble{simulation.error().message};
  return simulation->world();
}

void expect_plain(const Layout& layout) {
  for (const Layout::Item& item : layout.items) {
    const Member& member = *item.member;
    const bool in_process = layout.definition->kind == Definition::Kind::kProcess;
    if ((member.kind == Kind::kPort || member.kind == Kind::kConnect) && (in_process || item.scope != 0))
      refuse(member.location, "makes a junction that comes and goes");
    if (member.kind == Kind::kInitial) refuse(member.location, "is an initial equation");
    if (member.kind == Kind::kPart && in_process) refuse(member.location, "is a part of a process");
    if (member.kind != Kind::kOn) continue;
    if (member.text != "mode" && member.text != "emit" && member.text != "start" && member.text != "end") {
      refuse(member.location, "waits for a kind of event that proofs do not follow");
    }
  }
}

bool has_parametric_window(const Expression& formula) {
  if (!has_temporal(formula)) return false;
  const auto varies = [](const ExpressionPtr& end) { return end->variability >= Variability::kParameter; };
  if (is_temporal(formula) && has_window(formula) && std::ranges::any_of(std::span(formula.operands).last(2), varies))
    return true;
  return std::ranges::any_of(formula.operands, [](const ExpressionPtr& one) { return has_parametric_window(*one); });
}

}  // namespace

Automaton::Automaton(const Conjecture& conjecture) try
    : world_(world_for(conjecture)),
      script_(conjecture.script),
      formula_(conjecture.formula),
      freezes_parameters_(has_parametric_window(*conjecture.formula)),
      parts_{kScenario} {
  if (world_.cells.size() > kMostCells / 2 || world_.entities.size() > static_cast<int>(kMostEntities)) {
    throw Trouble{fmt::format("the model has more than {} parts, or too many variables", kMostEntities)};
  }
  if (!world_.added.all().empty()) throw Trouble{"the setup adds parts"};
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    expect_plain(layout(parts_[i]));
    for (const int child : entity(parts_[i]).children) {
      if (entity(child).kind != Entity::Kind::kPort) {
        parts_.push_back(child);
      } else if (is_present(world_, child)) {
        ports_.push_back(child);
      }
    }
  }
  std::ranges::copy_if(parts_, std::back_inserter(present_parts_), [this](int id) { return is_present(world_, id); });
  find_sources(kScenario, {});
  for (const Definition* process : *world_.processes) add_candidates(*process, {});
  find_bystanders();
  apply_settings(conjecture);
  find_open_parameters();
} catch (const Failure& failure) {
  throw Trouble{failure.what()};
}

const Member* Automaton::declaration(int slot) const {
  return slot >= 0 && slot < world_.cells.size() ? world_.cells[slot].declaration : nullptr;
}

const Automaton::Source* Automaton::source(Place place) const {
  const auto found = place.entry->size == 0 ? sources_.end() : sources_.find(slot(place));
  return found == sources_.end() ? nullptr : &found->second;
}

const Rational* Automaton::setting(int slot) const {
  const auto found = settings_.find(slot);
  return found == settings_.end() ? nullptr : &found->second;
}

// Of two arguments for one name the later wins, and those from outside come last.
void Automaton::find_sources(int id, const std::vector<Override>& given) {
  std::vector<Override> all = Builder(world_).overrides(layout(id).definition->arguments, frame_of(world_, id, {}));
  all.insert(all.end(), given.begin(), given.end());
  for (const Layout::Entry& entry : layout(id).entries) {
    const Member& member = *entry.declaration;
    if (member.kind == Kind::kPort) continue;
    const Layout::Item& item = layout(id).items[entry.items.front()];
    Source found{member.value.get(), frame_of(world_, id, item)};
    std::vector<Override> inner = Builder(world_).overrides(member.arguments, found.frame);
    for (const Override& argument : all) {
      if (argument.path.front() != entry.key) continue;
      if (item.scope != 0) refuse(argument.location, "sets a value of a mode");
      found = {argument.value, *argument.frame};
      inner.push_back(argument);
      inner.back().path.erase(inner.back().path.begin());
    }
    if (entry.child != kNone) find_sources(entity(id).children[entry.child], inner);
    if (entry.size == 0 || item.scope != 0 || found.value == nullptr) continue;
    const bool is_control = member.kind == Kind::kInput || member.kind == Kind::kFault;
    const bool is_open = found.value->op == Operator::kOpen;
    found.follows = is_control && !is_open && found.value->variability >= Variability::kVarying;
    found.derived = member.kind == Kind::kParameter && !is_open && found.value->variability == Variability::kParameter;
    sources_.emplace(slot({id, &entry}), std::move(found));
  }
}

void Automaton::add_candidates(const Definition& process, std::vector<double> participants) {
  if (participants.size() < process.participants.size()) {
    const Definition& type = *process.participants[participants.size()].type.definition;
    if (type.kind == Definition::Kind::kProcess) {
      refuse(process.location, "has a process as a participant");
    }
    for (const int instance : instances_of(world_, type)) {
      if (std::ranges::count(participants, entity(instance).reference) > 0) continue;
      participants.push_back(entity(instance).reference);
      add_candidates(process, participants);
      participants.pop_back();
    }
    return;
  }
  if (candidates_.size() == kMostEntities) refuse(process.location, "has too many possible participants");
  std::string names;
  for (const double one : participants) names += (names.empty() ? "" : ", ") + path_of(world_, entity_of(world_, one));
  Entity blank{.kind = Entity::Kind::kProcess,
               .name = fmt::format("{}({})", process.name, names),
               .participants = std::move(participants)};
  candidates_.push_back(Builder(world_).build(std::move(blank), process, {}));
  expect_plain(layout(candidates_.back()));
  find_sources(candidates_.back(), {});
}

void Automaton::find_bystanders() {
  for (const int instance : candidates_) {
    if (layout(instance).items.empty())
      bystanders_.emplace(layout(instance).definition, entity(instance).cells[Layout::kPresence]);
  }
  for (const std::vector<int>* entities : {&parts_, &candidates_}) {
    for (const int id : *entities) {
      if (!layout(id).items.empty()) bystanders_.erase(layout(id).definition);
      for (const Layout::Item& item : layout(id).items) {
        const Member& member = *item.member;
        if (member.kind != Kind::kOn || (member.text != "start" && member.text != "end")) continue;
        std::erase_if(bystanders_,
                      [&](const auto& one) { return member.name.word.empty() || member.name.word == one.first->name; });
      }
    }
  }
}

void Automaton::apply_settings(const Conjecture& conjecture) {
  const auto apply = [&](const std::string& name, const std::string& text) {
    const Result<std::shared_ptr<const Script>> script = check_setting(conjecture.program, name, text);
    if (!script) throw Trouble{script.error().message};
    const Statement& assignment = (*script)->statements.front();
    Frame frame;
    const Target target = find_target(world_, *assignment.operands[0], frame);
    const Value value = Evaluator(world_, Evaluator::Purpose::kValue).numbers(*assignment.operands[1], frame);
    const Source* own = source(target.place);
    const bool in_part = std::ssize(target.cells) < target.place.entry->size;
    if (layout(target.place.entity).items[target.place.entry->items.front()].scope != 0 ||
        (in_part && own != nullptr && own->follows)) {
      throw Trouble{fmt::format("`{}` belongs to a mode, or to an input that follows", name)};
    }
    if (own != nullptr) sources_.at(slot(target.place)).derived = false;
    if (!in_part) sources_.erase(slot(target.place));
    for (int i = 0; const int cell : target.cells) settings_[cell] = Rational::meant_by(value[i++].number);
    return target;
  };
  for (const auto& [name, text] : conjecture.settings) apply(name, text);
  for (const Conjecture::Range& range : conjecture.ranges) {
    const Target target = apply(range.name, fmt::format("{}", range.low));
    if (target.cells.size() != 1) throw Trouble{fmt::format("`{}` is a whole vector", range.name)};
    ranges_.push_back({range.name, target.cells.front(), Rational::meant_by(range.low), Rational::meant_by(range.high),
                       target.place.entry->declaration->type.kind != Type::Kind::kNumber});
  }
}

void Automaton::find_open_parameters() {
  for (const auto& [cell, found] : sources_) {
    const Expression& value = *found.value;
    const auto is_number = [](const ExpressionPtr& end) { return end->kind == Expression::Kind::kNumber; };
    if (value.op != Operator::kOpen || declaration(cell)->optional || declaration(cell)->type.size != 0 ||
        entity(world_.cells[cell].owner).kind != Entity::Kind::kPart ||
        !std::ranges::all_of(value.operands, is_number)) {
      continue;
    }
    ranges_.push_back({path_of_cell(world_, cell), cell, Rational::meant_by(value.operands[0]->number),
                       Rational::meant_by(value.operands[1]->number), value.type.kind == Type::Kind::kInt});
  }
  for (const Range& range : ranges_) sources_.erase(range.slot);
}

}  // namespace isqs::proof

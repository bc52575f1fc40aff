#include "schematic/scene.hpp"

#include <map>
#include <set>

#include "actions/sight.hpp"
#include "schematic/measures.hpp"
#include "schematic/plant.hpp"
#include "world/failure.hpp"

namespace isqs::schematic {
namespace {

using Kind = Solid::Kind;

/// Loops and `draw` multiply solids, and those of a part stop at this many.
constexpr int kMostSolids = 5000;
constexpr std::string_view kUsualColour = "#9aa3ad";

/// Works out the solids of one part. One that cannot be worked out, or follows what is not seen, is left out.
class Caster {
 public:
  std::vector<Casting> finish() && { return std::move(castings_); }

  void cast(const Definition& type, const Sitter& sitter) {
    if (type.artwork && type.artwork->solids) cast(*type.artwork->solids, sitter);
  }

 private:
  void cast(const std::vector<Solid>& solids, const Sitter& sitter) {
    for (const Solid& solid : solids) {
      if (++count_ > kMostSolids) return;
      try {
        cast(solid, sitter);
      } catch (const Failure&) {
        continue;
      }
    }
  }

  void cast(const Solid& solid, const Sitter& sitter) {
    if (solid.kind == Kind::kDraw) return cast(*solid.definition, sitter);
    if (solid.kind == Kind::kFor) return cast_loop(solid, sitter);
    if (solid.kind == Kind::kIf) {
      for (const auto& tests : solid.holds) cast_while(tests, solid.solids, sitter);
      for (const auto& tests : solid.fails) cast_while(tests, solid.otherwise, sitter);
      return;
    }
    Casting casting{.kind = solid.kind};
    for (const ExpressionPtr& point : solid.points) {
      const std::vector<Measure> along = measures_of(*point, sitter);
      if (along.size() != 3) return;
      casting.points.push_back({along[0], along[1], along[2]});
    }
    if (solid.kind == Kind::kTurn || solid.kind == Kind::kSpin) {
      casting.axis = solid.axis;
      casting.amount = if_known(*solid.amount, sitter);
    } else if (solid.amount) {
      casting.amount = measures_of(*solid.amount, sitter).front();
    }
    if (solid.kind == Kind::kOf) {
      const std::optional<std::string> part = sitter.part(*solid.subject);
      if (!part) return cast(solid.solids, sitter);
      casting.part = *part;
    }
    if (solid.kind > Kind::kCaption) return cast_block(std::move(casting), solid.solids, sitter);
    if (solid.colour) casting.colour = sitter.text(*solid.colour);
    if (solid.kind != Kind::kCaption && !is_colour(casting.colour)) casting.colour = kUsualColour;
    castings_.push_back(std::move(casting));
  }

  static std::optional<Measure> if_known(const Expression& amount, const Sitter& sitter) {
    try {
      return measures_of(amount, sitter).front();
    } catch (const Failure&) {
      return std::nullopt;
    }
  }

  void cast_block(Casting block, const std::vector<Solid>& solids, const Sitter& sitter) {
    const std::size_t place = castings_.size();
    castings_.push_back(std::move(block));
    cast(solids, sitter);
    castings_[place].extent = static_cast<int>(castings_.size() - place - 1);
    if (castings_[place].extent == 0) castings_.pop_back();
  }

  void cast_while(const std::vector<Test>& tests, const std::vector<Solid>& solids, const Sitter& sitter) {
    Casting block{.kind = Kind::kIf};
    try {
      for (const Test& test : tests) {
        Measure margin = margin_of(test, sitter);
        if (margin.terms.empty() && margin.constant <= 0) return;
        if (!margin.terms.empty()) block.conditions.push_back(std::move(margin));
      }
    } catch (const Failure&) {
      return;
    }
    if (block.conditions.empty()) return cast(solids, sitter);
    cast_block(std::move(block), solids, sitter);
  }

  void cast_loop(const Solid& solid, const Sitter& sitter) {
    const double first = sitter.number(*solid.iteration.from);
    const double last = sitter.number(*solid.iteration.to);
    for (int turn = 0; first + turn <= last && ++count_ <= kMostSolids; ++turn)
      cast(solid.solids, sitter.with(solid.iteration.local, first + turn));
  }

  std::vector<Casting> castings_;
  int count_ = 0;
};

class Stagehand {
 public:
  Stagehand(const Simulation& simulation, const Role* role) : simulation_(simulation), role_(role) {}

  std::vector<Form> finish() && { return std::move(forms_); }

  void add(int entity, bool added) {
    const World& world = simulation_.world();
    Caster caster;
    caster.cast(*world.entities[entity].layout->definition, Sitter(world, entity, role_));
    if (const std::vector<Casting> castings = std::move(caster).finish(); !castings.empty()) {
      const std::string path = path_of(world, entity);
      if (!added || knows_of(path)) form_with(castings).parts.push_back(path);
    }
    for (const int part : children_of(world, entity, Entity::Kind::kPart))
      add(part, added || world.entities[part].declaration == nullptr);
  }

 private:
  bool knows_of(const std::string& added) {
    if (sees_structure(role_)) return true;
    if (known_.empty()) {
      for (const PartInfo& part : parts_seen_by(role_, simulation_)) known_.insert(part.path);
    }
    return known_.contains(added);
  }

  Form& form_with(const std::vector<Casting>& castings) {
    const auto [found, is_new] = indices_.try_emplace(castings, forms_.size());
    if (is_new) forms_.push_back({castings});
    return forms_[found->second];
  }

  const Simulation& simulation_;
  const Role* role_;
  std::set<std::string> known_;
  std::map<std::vector<Casting>, std::size_t> indices_;
  std::vector<Form> forms_;
};

}  // namespace

std::vector<Form> scene_of(const Simulation& simulation, const Role* role) {
  Stagehand stagehand(simulation, role);
  stagehand.add(kScenario, false);
  return std::move(stagehand).finish();
}

}  // namespace isqs::schematic

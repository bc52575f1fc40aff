#include "world/choices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>

#include "world/failure.hpp"
#include "world/world.hpp"

namespace isqs {
namespace {

std::string_view stripped(std::string_view text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

std::optional<Choices::Fixed> parse_turn(std::string_view text) {
  if (text == "never") return Choices::Fixed{1, true};
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || !std::isfinite(number)) return std::nullopt;
  const std::string_view rest = stripped(text.substr(end - text.data()));
  if (rest.empty()) return Choices::Fixed{number, false};
  if (rest == "%" && number >= 0 && number <= 100) return Choices::Fixed{number / 100, true};
  return std::nullopt;
}

/// Makes one turn of a choice, given how shares and values stand for each other.
template <class ValueOf, class ShareOf>
double draw(World& world, int entity, std::string_view place, const ValueOf& value_of, const ShareOf& share_of) {
  // The seed is drawn from in any case, so that fixing one choice leaves the others as they were.
  const double random = draw_random(world);
  if (!world.choices) return value_of(random);
  Draw made{.name = choice_name(world, entity, place), .time = world.time, .share = random, .value = value_of(random)};
  if (const auto fixed = world.choices->fixed.find(made.name); fixed != world.choices->fixed.end()) {
    const int* before = world.turns.find(made.name);
    const int turn = before != nullptr ? *before : 0;
    if (turn < std::ssize(fixed->second)) {
      world.turns.set(made.name, turn + 1);
      const Choices::Fixed given = fixed->second[turn];
      made.share = given.is_share ? given.number : share_of(made.name, given.number);
      made.value = given.is_share || made.share == 0 || made.share == 1 ? value_of(made.share) : given.number;
    }
  }
  const double value = made.value;
  if (world.choices->recorded) {
    if (value >= kNever) made.value = kInfinity;
    world.draws.set(static_cast<int>(world.draws.all().size()), std::make_shared<const Draw>(std::move(made)));
  }
  return value;
}

}  // namespace

bool names_choice(std::string_view name) {
  bool quoted = false;
  for (const char letter : name) {
    quoted ^= letter == '"';
    if (letter == '@' && !quoted) return true;
  }
  return false;
}

Result<std::shared_ptr<const Choices>> choices_of(const std::vector<std::pair<std::string, std::string>>& settings,
                                                  bool recorded) {
  Choices choices{.recorded = recorded};
  for (const auto& [name, list] : settings) {
    if (!names_choice(name)) continue;
    std::vector<Choices::Fixed>& turns = choices.fixed[name] = {};
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t end = std::min(list.find(',', start), list.size());
      const std::string_view text = stripped(std::string_view(list).substr(start, end - start));
      const std::optional<Choices::Fixed> turn = parse_turn(text);
      if (!turn) {
        return Error{Reason::kInvalidArgument,
                     fmt::format("`{}` is no turn of the choice `{}`. Write a number in SI with no unit, a share from "
                                 "0 % to 100 %, or `never`.",
                                 text, name)};
      }
      turns.push_back(*turn);
      start = end + 1;
    }
  }
  if (choices.fixed.empty() && !recorded) return std::shared_ptr<const Choices>();
  return std::make_shared<const Choices>(std::move(choices));
}

std::vector<Draw> draws_of(const World& world) {
  std::vector<Draw> draws;
  draws.reserve(world.draws.all().size());
  for (const auto& [number, made] : world.draws.all()) draws.push_back(*made);
  return draws;
}

std::vector<std::pair<std::string, std::string>> settings_for(const std::vector<Draw>& draws, bool by_share) {
  std::map<std::string, std::string> lists;
  for (const Draw& made : draws) {
    std::string& list = lists[made.name];
    if (!list.empty()) list += ",";
    list += by_share                 ? fmt::format("{}%", std::clamp(made.share, 0.0, 1.0) * 100)
            : std::isinf(made.value) ? "never"
                                     : fmt::format("{}", made.value);
  }
  return {lists.begin(), lists.end()};
}

std::string choice_name(const World& world, int entity, std::string_view place) {
  return fmt::format("{}@{}", path_of(world, entity), place);
}

double draw_between(World& world, int entity, std::string_view place, double low, double high, bool whole) {
  const auto value_of = [=](double share) {
    if (share >= 1) return high;
    return whole ? low + std::floor(share * (high - low + 1)) : std::min(low + share * (high - low), high);
  };
  const auto share_of = [=](const std::string& name, double value) {
    // A bound that is computed may differ from the one that the value was chosen for.
    const double slack = 1e-9 * std::max(std::fabs(low), std::fabs(high));
    if (value < low - slack || value > high + slack || (whole && value != std::round(value))) {
      throw Failure(Reason::kOutOfRange, fmt::format("the choice `{}` takes {} from {} to {}, not {}", name,
                                                     whole ? "whole numbers" : "values", low, high, value));
    }
    if (whole) return (value - low + 0.5) / (high - low + 1);
    return high > low ? std::clamp((value - low) / (high - low), 0.0, 1.0) : 0.0;
  };
  return draw(world, entity, place, value_of, share_of);
}

// The odds of a share, in seconds: half are under a second, and no length is out of reach.
double draw_pause(World& world, int entity, std::string_view place, double chance) {
  const double finite = 1 - chance;
  const auto value_of = [=](double share) { return share >= finite ? kNever : share / (finite - share); };
  const auto share_of = [=](const std::string& name, double value) {
    if (value < 0) {
      throw Failure(Reason::kOutOfRange, fmt::format("the choice `{}` is a time, and cannot be {}", name, value));
    }
    return finite * value / (1 + value);
  };
  return draw(world, entity, place, value_of, share_of);
}

}  // namespace isqs

#include "verify/counterexample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "language/role.hpp"
#include "verify/statements.hpp"

namespace isqs::verifying {
namespace {

constexpr int kMostTries = 400;
constexpr Effort kMostEffort = 8'000'000;
constexpr std::size_t kMostListedDraws = 64;
constexpr std::size_t kMostExplained = 3;
constexpr auto kDigits = std::to_array({1, 2, 3, 4, 6, 8});

/// `text` with the number at its start rounded.
std::string rounded_text(const std::string& text, int digits) {
  char* rest = nullptr;
  const double number = std::strtod(text.c_str(), &rest);
  return rest == text.c_str() || !std::isfinite(number) ? text : fmt::format("{}{}", rounded(number, digits), rest);
}

std::vector<std::string> turns_of(const std::string& list) {
  std::vector<std::string> turns;
  for (std::size_t from = 0; from <= list.size();) {
    const std::size_t end = std::min(list.find(',', from), list.size());
    turns.push_back(list.substr(from, end - from));
    from = end + 1;
  }
  return turns;
}

/// A round time, a little later.
double soon_after(double time) {
  if (time <= 0) return 0;
  const double step = std::pow(10, std::floor(std::log10(time)) - 1);
  return rounded(std::ceil(1.02 * time / step) * step, 3);
}

class Cutter {
 public:
  Cutter(const Runner& runner, const std::vector<Range>& ranges, std::size_t property, Variant variant, double end)
      : runner_(runner), ranges_(ranges), property_(property), end_(end), best_(std::move(variant)) {}

  bool confirm() {
    run_ = runner_.run_to_violation(best_, property_, end_);
    return run_.violates(property_);
  }

  void cut() {
    fix_draws();
    simplify_faults();
    for (const Range& range : ranges_) simplify(range);
    for (const auto& setting : Settings(best_.settings)) {
      if (names_choice(setting.first)) simplify_choice(setting.first);
    }
    end_ = std::min(end_, soon_after(status().time));
    fix_waits();
    drop_statements();
  }

  void write(PropertyReport& report) {
    const std::vector<std::string> kept = best_.statements.value_or(runner_.statements);
    // What comes after the violation does no harm, so the script as it is will do.
    const bool is_beginning = std::ranges::mismatch(kept, runner_.statements).in1 == kept.end();
    Variant shortest = best_;
    if (is_beginning) shortest.statements.reset();
    Counterexample example{.given = runner_.options.settings,
                           .found = settings_of(best_),
                           .seed = best_.seed,
                           .tolerance = runner_.options.tolerance,
                           .script = script_of(best_, runner_.statements),
                           .own_script = has_own_script(shortest),
                           .until = end_,
                           .why = explain()};
    const Run whole = runner_.play(best_, end_, std::nullopt);
    report.result = PropertyReport::Result::kViolated;
    report.status = whole.violates(property_) ? whole.statuses[property_] : status();
    report.counterexample = std::move(example);
  }

 private:
  const PropertyStatus& status() const { return run_.statuses[property_]; }
  bool is_spent() const { return tries_ >= kMostTries || effort_ > kMostEffort || runner_.inquiry->should_stop(); }

  Run attempt(const Variant& variant) {
    Run run = runner_.run_to_violation(variant, property_, end_);
    ++tries_;
    effort_ += run.effort;
    return run;
  }

  /// Makes the change to the best so far, and keeps it if the property is still violated.
  template <class Change>
  bool keeps(const Change& change) {
    Variant variant = best_;
    change(variant);
    if (variant == best_) return true;
    if (is_spent()) return false;
    Run run = attempt(variant);
    if (!run.violates(property_)) return false;
    best_ = std::move(variant);
    run_ = std::move(run);
    return true;
  }

  static std::string& value_in(Variant& variant, const std::string& name) {
    const auto found = std::ranges::find(variant.settings, name, &Settings::value_type::first);
    return found != variant.settings.end() ? found->second : variant.settings.emplace_back(name, "").second;
  }

  static void drop(Variant& variant, const std::string& name) {
    std::erase_if(variant.settings, [&](const auto& setting) { return setting.first == name; });
  }

  /// Lists the turns up to the violation by their values, so that the seed no longer matters.
  void fix_draws() {
    const auto unfix = [](Variant& variant) {
      std::erase_if(variant.settings, [](const auto& setting) { return names_choice(setting.first); });
    };
    if (run_.draws.size() > kMostListedDraws && keeps(unfix)) return;
    keeps([&](Variant& variant) {
      unfix(variant);
      for (auto& setting : settings_for(run_.draws, false)) {
        if (std::ranges::count(runner_.options.settings, setting.first, &Settings::value_type::first) == 0)
          variant.settings.push_back(std::move(setting));
      }
      variant.seed = runner_.options.seed;
    });
  }

  void simplify_faults() {
    for (std::size_t i = best_.faults.size(); i-- > 0;) {
      if (keeps([&](Variant& one) { one.faults.erase(one.faults.begin() + static_cast<std::ptrdiff_t>(i)); })) continue;
      const Injection fault = best_.faults[i];
      if (!keeps([&](Variant& one) { one.faults[i].onset = 0; }))
        round([&](Variant& one, int digits) { one.faults[i].onset = rounded(fault.onset, digits); });
      round([&](Variant& one, int digits) { one.faults[i].value = rounded_text(fault.value, digits); });
    }
  }

  /// Tries ever more digits.
  template <class Change>
  void round(const Change& change) {
    for (const int digits : kDigits) {
      if (keeps([&](Variant& variant) { change(variant, digits); })) return;
    }
  }

  void simplify(const Range& range) {
    const bool may_go = range.usual && *range.usual >= range.low && *range.usual <= range.high;
    if (may_go && keeps([&](Variant& variant) { drop(variant, range.name); })) return;
    const auto setting = std::ranges::find(best_.settings, range.name, &Settings::value_type::first);
    if (setting == best_.settings.end()) return;
    const std::optional<double> value = value_of_setting(runner_.program, range.name, setting->second);
    if (value) round([&](Variant& one, int digits) { value_in(one, range.name) = range.text_of(*value, digits); });
  }

  void simplify_choice(const std::string& name) {
    // A wait of the script's is clearer with a length than with none.
    if (!name.starts_with("@wait") && keeps([&](Variant& variant) { drop(variant, name); })) return;
    std::vector<std::string> turns = turns_of(value_in(best_, name));
    const auto list = [&](Variant& variant, std::size_t count, int digits) {
      std::string& text = value_in(variant, name) = "";
      for (std::size_t i = 0; i < count; ++i) text += (i == 0 ? "" : ",") + rounded_text(turns[i], digits);
    };
    std::size_t count = turns.size();
    for (std::size_t fewer = count / 2; fewer > 0; fewer /= 2) {
      while (count > fewer && keeps([&](Variant& variant) { list(variant, count - fewer, 17); })) count -= fewer;
    }
    round([&](Variant& variant, int digits) { list(variant, count, digits); });
  }

  void fix_waits() {
    keeps([&](Variant& variant) {
      std::vector<std::string> fixed = with_fixed_waits(runner_.program, runner_.statements, variant.settings);
      if (variant.settings != best_.settings) variant.statements = std::move(fixed);
    });
  }

  /// The run with these statements, and with no fault and nothing varied.
  bool is_violated_anyway(const Variant& variant) {
    return attempt({.seed = runner_.options.seed, .statements = variant.statements}).violates(property_);
  }

  /// By halves, and then by ever smaller pieces, from the end.
  void drop_statements() {
    if (runner_.statements.empty() || is_spent()) return;
    const double time = status().time;
    const bool needs_cause = (!best_.settings.empty() || !best_.faults.empty()) && !is_violated_anyway(best_);
    std::vector<std::string> kept = best_.statements.value_or(runner_.statements);
    for (auto piece = std::ssize(kept); piece > 0; piece /= 2) {
      for (auto end = std::ssize(kept); end > 0 && !is_spent(); end -= piece) {
        Variant variant = best_;
        std::vector<std::string>& rest = variant.statements.emplace(kept);
        rest.erase(rest.begin() + std::max<std::ptrdiff_t>(end - piece, 0), rest.begin() + end);
        Run run = attempt(variant);
        if (!run.violates(property_)) continue;
        const PropertyStatus& found = run.statuses[property_];
        if (std::fabs(found.time - time) > 100 * runner_.options.tolerance * time ||
            found.culprits != status().culprits || (needs_cause && is_violated_anyway(variant))) {
          continue;
        }
        kept = rest;
        best_ = std::move(variant);
        run_ = std::move(run);
      }
    }
  }

  std::vector<WhyAnswer> explain() const {
    std::vector<WhyAnswer> answers;
    const Inquiry& inquiry = *runner_.inquiry;
    if (!run_.last || !may_ask(inquiry.role, "why")) return answers;
    Result<WhyAnswer> whole = why(*run_.last, status().property->name, {}, inquiry);
    for (std::size_t i = 0; whole && i < std::min(whole->effect.causes.size(), kMostExplained); ++i)
      answers.push_back({whole->time, std::move(whole->effect.causes[i])});
    return answers;
  }

  const Runner& runner_;
  const std::vector<Range>& ranges_;
  std::size_t property_;
  double end_;
  Variant best_;
  Run run_;
  int tries_ = 0;
  Effort effort_ = 0;
};

}  // namespace

bool report_violation(const Runner& runner, const std::vector<Range>& ranges, std::size_t property, Variant variant,
                      double end, PropertyReport& report) {
  Cutter cutter(runner, ranges, property, std::move(variant), end);
  if (!cutter.confirm()) return false;
  cutter.cut();
  cutter.write(report);
  return true;
}

}  // namespace isqs::verifying

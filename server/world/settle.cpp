#include "world/settle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "language/text_order.hpp"
#include "world/cohorts.hpp"
#include "world/conditions.hpp"
#include "world/controls.hpp"
#include "world/faults.hpp"
#include "world/history.hpp"
#include "world/islands.hpp"
#include "world/options.hpp"
#include "world/population.hpp"
#include "world/rests.hpp"
#include "world/slides.hpp"
#include "world/surges.hpp"
#include "world/unison/chorus.hpp"

namespace isqs {
namespace {

using Kind = Reader::Kind;

// A cycle is something that comes up again and again. A long chain of different things is none.
constexpr int kSuspiciousRepeats = 24;
constexpr int kSolvesBeforeSearch = 8;
constexpr int kMostRepeats = 20'000;

struct BlockRun {
  int reader = kNone;
  std::shared_ptr<const Occasion> occasion;
  int entity = kNone;
  const Layout::Item* item = nullptr;
  std::shared_ptr<const Layout> layout;
  Frame frame;
  TextOrder in_text;
  std::size_t turn = 0;  ///< Orders the runs of one `on` block.
  Cohort cohort;         ///< Empty unless it stands for the runs of many parts.
};

class Settling {
 public:
  Settling(World& world, const BlockRunner& run)
      : world_(world),
        run_(run),
        surges_(world, [this] { refresh(); }),
        strikes_(world, run, [this] { refresh(); }),
        slides_(world, [this] { refresh(); }, [&world, &run] { return Settling(world, run).run_trial(); }) {}

  void run() {
    bool crossings_first = ring_timers();
    crossings_first = halt_interrupted(world_) && crossings_first;
    for (const auto& [reader, unused] : world_.unwatched.all()) mark_stale(world_, reader);
    do {
      run_rounds(std::exchange(crossings_first, false));
    } while (slides_.begin() || take_option());
    check_invariants();
  }

 private:
  Trial run_trial() {
    is_trial_ = true;
    run_rounds(false);
    return std::move(trial_);
  }

  void run_rounds(bool crossings_first) {
    while (true) {
      refresh();
      const bool solved = is_solved(world_);
      if (solved && strikes_.begin_rests()) continue;
      if ((solved || !crossings_first) && act(solved)) {
        crossings_first = false;
      } else if (solved) {
        return;
      } else if (const std::optional<Error> error = solve_round()) {
        if (!std::exchange(crossings_first, false) && !find_way_out()) throw Failure(error->reason, error->message);
      }
    }
  }

  const Layout::Item& item_of(int reader) const {
    return world_.entities[world_.readers[reader].entity].layout->items[world_.readers[reader].item];
  }

  /// True if only conditions are due, which should see the crossings of this same instant too.
  bool ring_timers() {
    bool rang = false;
    bool ramp_ended = false;
    const auto& timers = world_.timers.all();
    while (!timers.empty() && timers.begin()->first.first <= just_after(world_.time)) {
      const int reader = timers.begin()->first.second;
      set_due(world_, reader, kInfinity);
      if (world_.readers[reader].kind == Kind::kRamp) {
        finish_ramp(world_, reader);
        ramp_ended = true;
      } else {
        world_.readers.edit(reader).rung = rang = true;
        world_.agenda.alert.push_back(reader);
      }
    }
    return rang && !ramp_ended;
  }

  /// Brings bindings and rules up to date, and then the conditions that read them.
  void refresh() {
    std::vector<int>& stale = world_.agenda.stale;
    while (!stale.empty()) {
      std::vector<int> batch = std::exchange(stale, {});
      const auto is_source = [this](int reader) {
        return world_.readers[reader].kind == Kind::kBinding || world_.readers[reader].kind == Kind::kRules;
      };
      if (std::ranges::any_of(batch, is_source)) {
        std::ranges::remove_copy_if(batch, std::back_inserter(stale), is_source);
        std::erase_if(batch, std::not_fn(is_source));
        if (++refreshes_ > kSuspiciousRepeats) note(batch.front(), "");
      }
      for (const int reader : batch) {
        world_.readers.edit(reader).stale = false;
        evaluate(world_, reader);
        if (is_trial_) list_reads(world_, reader, trial_.reads);
      }
    }
  }

  std::optional<Error> solve_round() {
    if (++solves_ > kSuspiciousRepeats) note_solving();
    std::optional<Error> error = solve(world_, solves_ == kSolvesBeforeSearch,
                                       [this](const auto& drives, bool must) { return surges_.yields(drives, must); });
    for (const auto& [reader, unused] : world_.unwatched.all()) mark_stale(world_, reader);
    const std::vector<int> restarted = std::exchange(world_.agenda.restarted, {});
    const std::vector<int> turned = std::exchange(world_.agenda.turned, {});
    if (is_trial_) {
      trial_.islands.insert(trial_.islands.end(), restarted.begin(), restarted.end());
    } else {
      slides_.note_turns(turned);
    }
    const std::optional<std::vector<int>> guards = surges_.take();
    if (!guards) return error;
    act_on([&](int reader) { return std::ranges::binary_search(*guards, reader); });
    return std::nullopt;
  }

  // The equations have no solution. That may be just what a transition is there to prevent, as where a level falls
  // to zero under a square root, so whatever can be told without them is acted on.
  bool find_way_out() {
    const bool sides_changed = decide_from_states(world_);
    refresh();
    const auto is_decided = [this](int reader) {
      return std::ranges::none_of(world_.readers[reader].watches,
                                  [this](int watch) { return std::isnan(world_.readers[watch].watch.side); });
    };
    return act_on(is_decided) || sides_changed;
  }

  bool act(bool solved) {
    return act_on([&](int reader) { return solved || !world_.readers[reader].tainted; });
  }

  /// One round: all that is due by the same values is picked first, and then acted on.
  template <class Ready>
  bool act_on(Ready is_ready) {
    std::vector<int>& alert = world_.agenda.alert;
    std::ranges::sort(alert);
    alert.erase(std::unique(alert.begin(), alert.end()), alert.end());
    std::erase_if(alert, [this](int reader) { return !is_due(world_, reader); });
    std::map<Kind, std::vector<int>> due;
    for (const int reader : alert) {
      if (world_.readers[reader].kind != Kind::kInvariant && !is_optional(world_, reader) && is_ready(reader))
        due[world_.readers[reader].kind].push_back(reader);
    }
    std::vector<BlockRun> blocks = hear_notices();
    if (due.empty() && blocks.empty()) return false;
    solves_ = 0;

    for (const int reader : due[Kind::kWait]) end_wait(reader);
    for (const int reader : due[Kind::kLandmark]) pass_landmark(reader);
    for (const int reader : due[Kind::kGoal]) meet_goal(reader);
    form_cohorts(world_, due[Kind::kEvery]);
    for (const Kind kind : {Kind::kWhen, Kind::kEvery}) {
      for (const int reader : due[kind]) pick_block(reader, blocks);
    }
    take_transitions(due[Kind::kTransition]);
    for (const int reader : due[Kind::kBranch]) {
      if (!is_due(world_, reader)) continue;
      note(reader, "");
      const Because because(world_, occasion_of(world_, reader));
      switch_branch(world_, reader);
    }
    // A process that ends in this round still has its own blocks run.
    std::vector<BlockRun> own;
    const auto in_process = [this](const BlockRun& block) {
      return world_.entities[block.entity].kind == Entity::Kind::kProcess;
    };
    std::ranges::copy_if(blocks, std::back_inserter(own), in_process);
    std::erase_if(blocks, in_process);
    run_blocks(own);
    run_processes(due[Kind::kCandidate]);
    run_blocks(blocks);
    return true;
  }

  void end_wait(int reader) {
    depend(world_, reader, {});
    set_due(world_, reader, kInfinity);
    Reader& record = world_.readers.edit(reader);
    record.value = 0;
    record.end = Reader::End::kReached;
  }

  void pass_landmark(int reader) {
    Reader& record = world_.readers.edit(reader);
    const double was = std::exchange(record.acted, record.value);
    // Crossing it and then coming to rest on it, in one instant, is reaching it once.
    if (was == 0 || was == kUnseen || record.value == kUnseen || record.began == world_.time) return;
    record.began = world_.time;
    const Layout::Item& item = item_of(reader);
    const std::string& key = world_.entities[record.entity].layout->entries[item.entry].key;
    announce(world_, {.kind = EventKind::kLandmark,
                      .name = item.member->landmarks[record.count].name,
                      .subject = record.entity == kScenario ? key : path_of(world_, record.entity) + "." + key});
  }

  void meet_goal(int reader) {
    const Layout::Item& item = item_of(reader);
    const Because because(world_, occasion_of(world_, reader));
    write(world_, world_.entities[world_.readers[reader].entity].cells[item.offset + 1], 1);
    mark_stale(world_, reader);
    announce(world_, {.kind = EventKind::kGoal, .name = item.member->name.word});
  }

  BlockRun block_of(int reader) const {
    const int entity = world_.readers[reader].entity;
    return {reader,
            occasion_of(world_, reader),
            entity,
            &item_of(reader),
            world_.entities[entity].layout,
            frame_of(world_, entity, item_of(reader)),
            text_order(*world_.program, item_of(reader).member->location)};
  }

  void pick_block(int reader, std::vector<BlockRun>& blocks) {
    Reader& record = world_.readers.edit(reader);
    record.acted = record.value;
    record.rung = false;
    if (record.kind == Kind::kEvery) mark_stale(world_, reader);
    if (record.value == 0) return;
    note(reader, "");
    blocks.push_back(block_of(reader));
    blocks.back().cohort = cohort_led_by(world_, reader);
  }

  std::vector<BlockRun> hear_notices() {
    std::vector<BlockRun> blocks;
    for (const Notice& notice : std::exchange(world_.agenda.notices, {})) {
      for (const auto& [reader, unused] : world_.listeners.all()) {
        const Member& member = *item_of(reader).member;
        if (world_.readers[reader].asleep || member.text != kind_name(notice.kind)) continue;
        if (!member.name.word.empty() && member.name.word != notice.name) continue;
        note(reader, "");
        BlockRun& block = blocks.emplace_back(block_of(reader));
        block.turn = blocks.size();
        for (std::size_t i = 0; i < std::min(member.subjects.size(), notice.subjects.size()); ++i) {
          block.frame.bind(member.subjects[i], notice.subjects[i]);
        }
      }
    }
    return blocks;
  }

  void take_transitions(std::vector<int>& readers) {
    const auto order = [this](int reader) {
      const Entity& entity = world_.entities[world_.readers[reader].entity];
      const Layout::Item& item = item_of(reader);
      return std::tuple(entity.reference, entity.layout->scopes[item.scope].depth, item.member->location.offset,
                        world_.readers[reader].item);
    };
    std::ranges::sort(readers, {}, order);
    for (const int reader : readers) {
      if (!is_due(world_, reader)) continue;
      note(reader, item_of(reader).member->text);
      const Because because(world_, occasion_of(world_, reader));
      strikes_.follow(reader, [&](const BlockRunner& run) { take_transition(world_, reader, run); });
    }
  }

  void run_processes(std::vector<int>& candidates) {
    const auto starts = [this](int reader) { return world_.readers[reader].value != 0; };
    const auto order = [&](int reader) {
      const Reader& record = world_.readers[reader];
      return std::tuple(starts(reader), record.process->index, std::cref(record.numbers).get());
    };
    std::ranges::sort(candidates, {}, order);
    for (const int reader : candidates) {
      const Because because(world_, occasion_of(world_, reader));
      if (!starts(reader)) {
        end_process(world_, reader);
      } else if (std::ranges::all_of(world_.readers[reader].numbers, [this](double participant) {
                   return is_present(world_, entity_of(world_, participant));
                 })) {
        note(reader, "");
        strikes_.follow(reader, [&](const BlockRunner& run) { start_process(world_, reader, run); });
      }
    }
  }

  void run_blocks(std::vector<BlockRun>& blocks) {
    std::ranges::sort(blocks, {}, [this](const BlockRun& block) {
      return std::tuple(block.in_text, world_.entities[block.entity].reference, block.item->locals, block.turn);
    });
    for (auto first = blocks.begin(); first != blocks.end();) {
      const Member* member = first->item->member;
      const auto last =
          std::find_if(first, blocks.end(), [&](const BlockRun& one) { return one.item->member != member; });
      const bool are_many = last - first >= kLeastCohort ||
                            std::any_of(first, last, [](const BlockRun& one) { return !one.cohort.parts.empty(); });
      if (can_have_cohort(world_, first->entity, *first->item) &&
          (are_many || unison::surveys_crowd(world_, member->block))) {
        run_many(*member, {first, last});
      } else {
        std::for_each(first, last, [this](BlockRun& block) { run_block(block); });
      }
      first = last;
    }
  }

  void run_block(BlockRun& block) {
    if (!is_present(world_, block.entity)) return;
    const Because because(world_, block.occasion);
    strikes_.follow(block.reader,
                    [&](const BlockRunner& run) { run(block.item->member->block, std::move(block.frame)); });
  }

  void run_many(const Member& every, std::span<BlockRun> runs) {
    std::vector<Cohort> cohorts;
    cohorts.reserve(runs.size());
    for (BlockRun& run : runs) {
      if (run.cohort.parts.empty()) run.cohort = {{run.reader}, {world_.entities[run.entity].reference}};
      cohorts.push_back(std::move(run.cohort));
    }
    const Cohort all = merged(std::move(cohorts));
    unison::run(world_, every, all.parts, [&](std::size_t place) {
      if (!is_present(world_, entity_of(world_, all.parts[place]))) return;
      BlockRun block = block_of(all.readers[place]);
      run_block(block);
    });
  }

  bool take_option() {
    const int reader = next_option(world_);
    if (reader == kNone) return false;
    note(reader, item_of(reader).member->text);
    const Because because(world_, occasion_of(world_, reader));
    if (world_.readers[reader].kind == Kind::kTransition) {
      take_transition(world_, reader, run_);
    } else {
      run_(item_of(reader).member->block, frame_of(world_, world_.readers[reader].entity, item_of(reader)));
    }
    return true;
  }

  void check_invariants() {
    for (const int reader : std::exchange(world_.agenda.alert, {})) {
      const int entity = world_.readers[reader].entity;
      throw Failure(Reason::kInvariantBroken, item_of(reader).member->location,
                    fmt::format("at {:.9g} s this invariant{} fails, and no transition is ready", world_.time,
                                entity == kScenario ? "" : " of `" + path_of(world_, entity) + "`"));
    }
  }

  /// Counts something that has come up, and stops the world if it keeps coming.
  void note(int reader, const std::string& mode) {
    const Reader& record = world_.readers[reader];
    const void* what = record.kind == Kind::kCandidate ? static_cast<const void*>(record.process)
                       : record.kind == Kind::kRules   ? nullptr
                                                       : item_of(reader).member;
    const int who = record.kind == Kind::kCandidate ? reader : record.kind == Kind::kRules ? 0 : record.entity;
    const int repeats = ++repeats_[{what, who, record.item}];
    if (repeats >= kSuspiciousRepeats) repeat(repeats, describe(reader, mode));
  }

  void note_solving() {
    std::vector<std::string> names;
    for (const int island : world_.agenda.halted) {
      for (const int member : world_.islands[island].assembly->members) {
        const Reader& body = world_.readers[member];
        if (body.kind == Kind::kBody && !body.watches.empty()) names.push_back(owner_name(body.entity));
      }
    }
    repeat(solves_, "the comparisons in the equations" + (names.empty() ? "" : " of " + in_words(names)));
  }

  void repeat(int repeats, std::string name) {
    if (cycle_.empty()) work_at_first_repeat_ = world_.work;
    if (std::ranges::count(cycle_, name) == 0) cycle_.push_back(std::move(name));
    const bool costly = repeats > kSuspiciousRepeats + 2 && world_.work - work_at_first_repeat_ > kEndlessWork;
    if (repeats < kMostRepeats && !costly && !is_trial_) return;
    throw Failure(Reason::kNeverSettles,
                  fmt::format("at {:.9g} s the world never settles. These come up again and again: {}", world_.time,
                              in_words(cycle_)));
  }

  std::string owner_name(int entity) const {
    return entity == kScenario ? "the scenario" : "`" + path_of(world_, entity) + "`";
  }

  std::string describe(int reader, const std::string& mode) const {
    const Reader& record = world_.readers[reader];
    if (record.kind == Kind::kRules) return "the rules";
    if (record.kind == Kind::kCandidate) return "the process " + record.process->name;
    const std::string where = position(item_of(reader).member->location);
    return mode.empty() ? fmt::format("{} in {}", where, owner_name(record.entity))
                        : fmt::format("the mode {} of {} ({})", mode, owner_name(record.entity), where);
  }

  World& world_;
  const BlockRunner& run_;
  Surges surges_;
  Strikes strikes_;
  Slides slides_;
  bool is_trial_ = false;
  Trial trial_;
  std::map<std::tuple<const void*, int, int>, int> repeats_;
  std::vector<std::string> cycle_;
  std::int64_t work_at_first_repeat_ = 0;
  int solves_ = 0;
  int refreshes_ = 0;
};

/// Takes the initial equations out of force, now that they have given their values.
bool end_start(World& world) {
  if (!std::exchange(world.agenda.starting, false)) return false;
  for (int reader = 0; reader < world.readers.size(); ++reader) {
    const Reader& record = world.readers[reader];
    const auto is_initial = [](const Lowered::Sum& sum) { return sum.initial != nullptr; };
    if (record.kind == Kind::kBody && record.lowered && std::ranges::any_of(record.lowered->sums, is_initial)) {
      mark_stale(world, reader);
    }
  }
  return !is_solved(world);
}

}  // namespace

void settle(World& world, const BlockRunner& run) {
  const Because nothing(world, nullptr);
  Settling(world, run).run();
  if (end_start(world)) Settling(world, run).run();
}

bool needs_settling(const World& world) {
  const auto has_come = [&](const auto& times) { return !times.empty() && times.begin()->first.first <= world.time; };
  return !world.unwatched.all().empty() || has_come(world.timers.all()) || has_come(world.interruptions.all());
}

}  // namespace isqs

#include "world/controls.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "world/builder.hpp"
#include "world/history.hpp"
#include "world/islands.hpp"

namespace isqs {
namespace {

using Kind = Member::Kind;

std::span<const int> targets_of(const Reader& driver) {
  return std::span(driver.cells)
      .first(driver.kind == Reader::Kind::kRamp ? (driver.cells.size() - 2) / 3 : driver.cells.size());
}

/// Ends a ramp or hold, and leaves its targets with the values that they have now.
void stop_driving(World& world, int reader, Reader::End end) {
  const Reader driver = world.readers[reader];
  const std::span<const int> targets = targets_of(driver);
  const auto value = [&](std::size_t i) { return world.cells[driver.cells[i]].value(); };
  for (std::size_t i = 0, count = targets.size(); i < count; ++i) {
    if (driver.kind == Reader::Kind::kRamp) {
      const double share = (world.time - value(3 * count)) / (value(3 * count + 1) - value(3 * count));
      const double from = value(count + i);
      const double to = value(2 * count + i);
      const double now = end == Reader::End::kReached ? to : from + (to - from) * std::min(share, 1.0);
      write(world, targets[i], now);
      edit_value(world, targets[i]).before = now;
      set_flag(world, targets[i], Cell::kMoving, false);
    }
    world.cells.edit(targets[i]).driver = kNone;
  }
  set_due(world, reader, kInfinity);
  world.readers.edit(reader).end = end;
}

void put_back(World& world, int hold, Reader::End end) {
  stop_driving(world, hold, end);
  const Reader record = world.readers[hold];
  for (std::size_t i = 0; i < record.cells.size(); ++i) write(world, record.cells[i], record.numbers[i]);
}

/// `openly` is the reason for those who do not see everything, where `why` may tell them too much.
void refuse(const World& world, const Target& target, Reason reason, std::string_view why, std::string openly = {}) {
  const int holder = target.place.entity;
  const std::string name =
      holder == kScenario ? target.place.entry->key : path_of(world, holder) + "." + target.place.entry->key;
  const std::string message = fmt::format("`{}` cannot be set: {}", name, why);
  if (openly.empty()) throw Failure(reason, target.location, message);
  throw Failure(Error{reason, Failure(reason, target.location, message).what(), std::move(openly)});
}

void check_settable(World& world, const Target& target, const Value& value) {
  const Member& declaration = *target.place.entry->declaration;
  const int holder = target.place.entity;
  if (!is_present(world, holder)) refuse(world, target, Reason::kPartRemoved, "its part is removed");
  const bool is_control = declaration.kind == Kind::kInput || declaration.kind == Kind::kFault;
  if (!is_control && declaration.kind != Kind::kParameter && declaration.kind != Kind::kVariable &&
      declaration.kind != Kind::kDiscrete) {
    refuse(world, target, Reason::kNotAssignable, "it is computed");
  }
  if (declaration.resource) refuse(world, target, Reason::kNotAssignable, "it is a resource");
  for (const int cell : target.cells) {
    const int driver = world.cells[cell].driver;
    if (is_control && driver != kNone && world.readers[driver].kind == Reader::Kind::kBinding) {
      refuse(world, target, Reason::kNotAssignable,
             fmt::format("it follows `{}`", source_text(world.readers[driver].expression->location)),
             "the input follows another value, and cannot be set");
    }
    if (world.cells[cell].has(Cell::kDecidesStructure)) {
      refuse(world, target, Reason::kNotAssignable, "it decides structure, so only --set can change it");
    }
  }
  if (is_control && declaration.condition) {
    Frame frame = frame_of(world, holder, world.entities[holder].layout->items[target.place.entry->items.front()]);
    frame.actor = target.actor;
    if (Evaluator(world, Evaluator::Purpose::kValue).holds(*declaration.condition, frame)) {
      refuse(world, target, Reason::kLocked, declaration.text,
             declaration.text.empty() ? "the input is locked" : declaration.text);
    }
  }
  check_value(world, target.place, value, target.location);
}

/// A new ramp or hold takes over from a hold as if that had ended, so that what is put back is what was first found.
void take_over(World& world, const Target& target, bool restore) {
  for (const int cell : target.cells) {
    const int driver = world.cells[cell].driver;
    if (driver == kNone) continue;
    if (world.readers[driver].kind == Reader::Kind::kBinding) {
      for (const int bound : world.readers[driver].cells) world.cells.edit(bound).driver = kNone;
      mark_stale(world, driver);
    } else if (restore && world.readers[driver].kind == Reader::Kind::kHold) {
      put_back(world, driver, Reader::End::kOverridden);
    } else {
      stop_driving(world, driver, Reader::End::kOverridden);
    }
  }
}

void require_control(const World& world, const Target& target) {
  const Kind kind = target.place.entry->declaration->kind;
  if (kind != Kind::kInput && kind != Kind::kFault) {
    refuse(world, target, Reason::kNotAssignable, "only an input or a fault can be ramped or held");
  }
}

}  // namespace

Target find_target(World& world, const Expression& target, Frame& frame) {
  Evaluator evaluator(world, Evaluator::Purpose::kValue);
  const bool is_element = target.kind == Expression::Kind::kElement;
  Target found{.place = evaluator.place(is_element ? *target.operands[0] : target, frame),
               .location = target.location,
               .actor = frame.actor};
  const Layout::Entry& entry = *found.place.entry;
  const auto first = world.entities[found.place.entity].cells.begin() + entry.offset;
  found.cells.assign(first, first + entry.size);
  if (!is_element) return found;
  const double index = evaluator.number(*target.operands[1], frame);
  if (index != std::round(index) || index < 1 || index > entry.size) {
    refuse(world, found, Reason::kOutOfRange, fmt::format("it has no element {}", index));
  }
  found.cells = {found.cells[static_cast<int>(index) - 1]};
  return found;
}

double sound_value(const World& world, Place fault, int element) {
  const Layout::Item& item = world.entities[fault.entity].layout->items[fault.entry->items.front()];
  Frame frame = frame_of(world, fault.entity, item);
  try {
    return item.member->value ? Evaluator(world, world.time).numbers(*item.member->value, frame)[element].number : 0;
  } catch (const Failure&) {
    return 0;
  }
}

Target unless_harmful(const World& world, Target target, const Value& value, const Frame& frame) {
  if (!world.unharmed || frame.self != kScenario || target.place.entry->declaration->kind != Kind::kFault)
    return target;
  for (int i = 0; i < std::ssize(target.cells); ++i) {
    const int element = world.cells[target.cells[i]].offset - target.place.entry->offset;
    if (i >= value.size() || value[i].number != sound_value(world, target.place, element)) target.cells.clear();
  }
  return target;
}

void assign(World& world, const Target& target, const Value& value, bool atomic) {
  check_settable(world, target, value);
  take_over(world, target, false);
  for (int i = 0; i < std::ssize(target.cells); ++i) {
    const int cell = target.cells[i];
    if (!world.cells[cell].has(Cell::kSolved)) {
      write(world, cell, value[i].number);
      continue;
    }
    halt_at_cell(world, cell);
    if (!atomic && !(world.cells[cell].has(Cell::kState) && world.cells[cell].has(Cell::kLive))) {
      refuse(world, target, Reason::kNotAssignable, "the equations in force decide it, since it is not a state");
    }
    note_change(world, cell, world.cells[cell].value(), value[i].number);
    Cell& record = edit_value(world, cell);
    if (atomic && record.has(Cell::kState)) world.agenda.assigned.emplace_back(cell, record.value());
    record.values[0] = value[i].number;
    record.flags |= Cell::kNew | Cell::kKnown;
    if (!record.has(Cell::kLive)) notify(world, cell);
  }
}

int start_ramp(World& world, const Target& target, const Value& value, double duration) {
  require_control(world, target);
  check_settable(world, target, value);
  take_over(world, target, false);
  const double end = world.time + duration;
  Reader ramp{.kind = Reader::Kind::kRamp, .cells = target.cells};
  const auto add = [&](double number) { ramp.cells.push_back(world.cells.add({.values = {number}})); };
  for (const int cell : target.cells) add(world.cells[cell].value());
  for (int i = 0; i < std::ssize(target.cells); ++i) add(value[i].number);
  add(world.time);
  add(end);
  const int reader = world.readers.add(std::move(ramp));
  for (int i = 0; const int cell : target.cells) {
    note_change(world, cell, world.cells[cell].value(), value[i++].number, end);
    world.cells.edit(cell).driver = reader;
    set_flag(world, cell, Cell::kMoving, true);
  }
  set_due(world, reader, end);
  return reader;
}

int start_hold(World& world, const Target& target, const Value& value) {
  require_control(world, target);
  check_settable(world, target, value);
  take_over(world, target, true);
  Reader hold{.kind = Reader::Kind::kHold, .cells = target.cells};
  for (const int cell : target.cells) hold.numbers.push_back(world.cells[cell].value());
  const int reader = world.readers.add(std::move(hold));
  for (int i = 0; i < std::ssize(target.cells); ++i) {
    world.cells.edit(target.cells[i]).driver = reader;
    write(world, target.cells[i], value[i].number);
  }
  return reader;
}

void finish_ramp(World& world, int ramp) { stop_driving(world, ramp, Reader::End::kReached); }

void release(World& world, int reader) {
  const Reader record = world.readers[reader];
  const bool driving = record.end == Reader::End::kNotYet;
  if (record.kind == Reader::Kind::kHold && driving) put_back(world, reader, Reader::End::kReached);
  if (record.kind == Reader::Kind::kRamp) {
    if (driving) stop_driving(world, reader, Reader::End::kOverridden);
    for (const int cell : std::span(record.cells).subspan(targets_of(record).size())) {
      notify(world, cell);
      world.cells.release(cell);
    }
  }
  remove_reader(world, reader);
}

void freeze_controls(World& world, int part) {
  const std::shared_ptr<const Layout> layout = world.entities[part].layout;
  for (const Layout::Entry& entry : layout->entries) {
    for (int i = 0; entry.child == kNone && i < entry.size; ++i) {
      const int cell = world.entities[part].cells[entry.offset + i];
      const int driver = world.cells[cell].driver;
      if (driver == kNone) continue;
      if (world.readers[driver].kind == Reader::Kind::kHold) {
        put_back(world, driver, Reader::End::kPartRemoved);
      } else if (world.readers[driver].kind == Reader::Kind::kRamp) {
        stop_driving(world, driver, Reader::End::kPartRemoved);
      } else if (world.cells[cell].has(Cell::kMoving)) {
        Evaluator evaluator(world, Evaluator::Purpose::kValue);
        const double value = evaluator.freeze(evaluator.read({part, &entry}, entry.declaration->location)[i]);
        if (std::isfinite(value)) write(world, cell, value);
        set_flag(world, cell, Cell::kMoving, false);
      }
    }
  }
}

}  // namespace isqs

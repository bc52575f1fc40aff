#include "proof/witness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "proof/slots.hpp"
#include "solver/system.hpp"
#include "world/choices.hpp"

namespace isqs::proof {
namespace {

using Kind = Path::Note::Kind;

/// Turns the notes of an execution, in order, into the turns of its open choices.
class Transcript {
 public:
  void take(const Path::Note& note, const Rational& value) {
    switch (note.kind) {
      case Kind::kSetting:
        witness_.settings.emplace_back(note.name, fmt::format("{}", value.to_double()));
        witness_.start[note.slot] = value;
        return;
      case Kind::kDraw:
        draws_.push_back({.name = note.name, .value = value.to_double()});
        return;
      case Kind::kEnabled:
        if (!pauses_.contains(note.slot)) begin_pause(note.slot, note.name, now_);
        return;
      case Kind::kTaken:
        return end_pause(note.slot, now_);
      case Kind::kDisabled:
        pauses_.erase(note.slot);
        return;
      case Kind::kNewPace:
        return begin_pace(note.slot, note.name, now_);
      case Kind::kPaced:
        if (flow_.sign() > 0) set_pace(note.slot, value / flow_);
        return;
      case Kind::kFlow:
        flow_ = value;
        now_ = now_ + value;
        if (value.sign() > 0) witness_.flows.push_back(value.to_double());
        return;
    }
  }

  Witness finish() {
    for (auto& setting : settings_for(draws_, false)) witness_.settings.push_back(std::move(setting));
    witness_.time = now_.to_double();
    return std::move(witness_);
  }

 private:
  struct Pause {
    std::size_t draw = 0;
    Rational since;
  };
  struct Pace {
    std::size_t draw = 0;
    std::optional<Rational> value;
  };

  void begin_pause(int slot, const std::string& name, const Rational& since) {
    pauses_[slot] = {draws_.size(), since};
    draws_.push_back({.name = name, .value = kInfinity});
  }

  void end_pause(int slot, const Rational& time) {
    const Pause pause = pauses_.extract(slot).mapped();
    draws_[pause.draw].value = (time - pause.since).to_double();
  }

  void begin_pace(int slot, const std::string& name, const Rational& since) {
    const std::string lasts = name + ".lasts";
    paces_[slot] = {draws_.size()};
    draws_.push_back({.name = name, .value = 0.5});
    begin_pause(slot, lasts, since);
  }

  void set_pace(int slot, const Rational& value) {
    if (paces_.at(slot).value.value_or(value) != value) {
      end_pause(slot, now_ - flow_);
      begin_pace(slot, std::string(draws_[paces_.at(slot).draw].name), now_ - flow_);
    }
    paces_.at(slot).value = value;
    draws_[paces_.at(slot).draw].value = value.to_double();
  }

  Witness witness_;
  std::vector<Draw> draws_;
  std::map<int, Pause> pauses_;
  std::map<int, Pace> paces_;
  Rational now_;
  Rational flow_;
};

Rational length_of(const Link& link, const Point& point) {
  const auto flow = std::ranges::find(link.notes, Kind::kFlow, &Path::Note::kind);
  return flow == link.notes.end() ? 0 : flow->value.at(point);
}

}  // namespace

// From the end backwards, since every point of a set of states is reached from some point of the one before.
Witness witness_along(const std::vector<const Link*>& links) {
  std::deque<Point> points;
  for (auto link = links.rbegin(); link != links.rend(); ++link) {
    Polyhedron region = (*link)->region;
    for (const auto& [slot, form] : (*link)->targets) {
      if (!points.empty()) region.add(equal(form, Form::variable(slot).at(points.front())));
    }
    Point point = region.centre();
    // Time to spare would otherwise be shared out among the steps, in ever longer fractions.
    if (!points.empty() && points.front().contains(kElapsed))
      point[kElapsed] = points.front().at(kElapsed) - length_of(**link, point);
    points.push_front(std::move(point));
  }
  Transcript transcript;
  bool relaxed = false;
  for (std::size_t i = 0; i < links.size(); ++i) {
    relaxed = relaxed || links[i]->relaxed;
    for (const Path::Note& note : links[i]->notes) transcript.take(note, note.value.at(points[i]));
  }
  Witness witness = transcript.finish();
  witness.relaxed = relaxed;
  return witness;
}

}  // namespace isqs::proof

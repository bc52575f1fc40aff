#pragma once

#include <span>
#include <vector>

#include "debrief/account.hpp"

namespace isqs::debrief {

/// Merges what people told a session with what it did. It is bounded, and gives up the plant's own doings first.
class Timeline {
 public:
  /// The journal must outlive it.
  explicit Timeline(std::span<const JournalEntry> journal) : journal_(journal) {}

  /// In order of time.
  void add(const Event& event);
  std::vector<Entry> finish();
  std::size_t left_out() const { return left_out_; }

 private:
  void tell_deeds(double until);
  void keep(Entry entry);

  std::span<const JournalEntry> journal_;  ///< What is yet to be told.
  const JournalEntry* last_deed_ = nullptr;
  std::size_t last_deed_at_ = 0;
  std::vector<Entry> entries_;
  std::size_t of_plant_ = 0;
  std::size_t left_out_ = 0;
};

}  // namespace isqs::debrief

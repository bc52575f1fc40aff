#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace isqs {

// Containers that can be taken back to a mark at a cost that follows what was touched since. Marks nest, and
// `commit` drops them all.

/// Records with small whole numbers for names. A released name is not given out again before the next commit.
template <class T>
class Pool {
 public:
  struct Mark {
    std::size_t items = 0;
    std::size_t undo = 0;
    std::size_t reused = 0;
    std::size_t released = 0;
  };

  int size() const { return static_cast<int>(items_.size()); }
  int in_use() const { return size() - static_cast<int>(free_.size() + released_.size()); }
  const T& operator[](int id) const { return items_[id]; }

  /// Says that it is soon to be edited.
  void prefetch(int id) const {
    __builtin_prefetch(&items_[id]);
    __builtin_prefetch(reinterpret_cast<const char*>(&items_[id] + 1) - 1);
    __builtin_prefetch(&stamps_[id]);
  }

  /// The reference lasts until the next `add`.
  T& edit(int id) {
    if (recording_ && stamps_[id] != epoch_) {
      stamps_[id] = epoch_;
      undo_.emplace_back(id, items_[id]);
    }
    return items_[id];
  }

  int add(T item) {
    if (free_.empty()) {
      items_.push_back(std::move(item));
      stamps_.push_back(epoch_);
      return size() - 1;
    }
    const int id = free_.back();
    free_.pop_back();
    reused_.push_back(id);
    edit(id) = std::move(item);
    return id;
  }

  /// The record stays readable until the commit.
  void release(int id) { released_.push_back(id); }

  Mark mark() {
    recording_ = true;
    ++epoch_;
    return {items_.size(), undo_.size(), reused_.size(), released_.size()};
  }

  void roll_back(const Mark& mark) {
    for (; undo_.size() > mark.undo; undo_.pop_back()) items_[undo_.back().first] = std::move(undo_.back().second);
    for (; reused_.size() > mark.reused; reused_.pop_back()) free_.push_back(reused_.back());
    released_.resize(mark.released);
    items_.resize(mark.items);
    stamps_.resize(mark.items);
    ++epoch_;
  }

  /// Until the world has `settled`, something may still refer to what was released.
  void commit(bool settled) {
    if (settled) {
      for (const int id : released_) items_[id] = T{};
      free_.insert(free_.end(), released_.begin(), released_.end());
      released_.clear();
    }
    reused_.clear();
    undo_.clear();
    recording_ = false;
  }

 private:
  std::vector<T> items_;
  std::vector<std::uint64_t> stamps_;  ///< The epoch in which each record was last saved.
  std::vector<std::pair<int, T>> undo_;
  std::vector<int> free_;
  std::vector<int> reused_;
  std::vector<int> released_;
  std::uint64_t epoch_ = 0;
  bool recording_ = false;
};

template <class Key, class Mapped>
class Index {
 public:
  using Mark = std::size_t;

  const std::map<Key, Mapped>& all() const { return items_; }
  const Mapped* find(const Key& key) const {
    const auto found = items_.find(key);
    return found == items_.end() ? nullptr : &found->second;
  }

  void set(const Key& key, Mapped value) {
    save(key);
    items_.insert_or_assign(key, std::move(value));
  }
  void erase(const Key& key) {
    save(key);
    items_.erase(key);
  }

  Mark mark() {
    recording_ = true;
    return undo_.size();
  }

  void roll_back(Mark mark) {
    for (; undo_.size() > mark; undo_.pop_back()) {
      auto& [key, value] = undo_.back();
      if (value) {
        items_.insert_or_assign(key, std::move(*value));
      } else {
        items_.erase(key);
      }
    }
  }

  void commit(bool /*settled*/) {
    undo_.clear();
    recording_ = false;
  }

 private:
  void save(const Key& key) {
    if (!recording_) return;
    const Mapped* old = find(key);
    undo_.emplace_back(key, old != nullptr ? std::optional(*old) : std::nullopt);
  }

  std::map<Key, Mapped> items_;
  std::vector<std::pair<Key, std::optional<Mapped>>> undo_;
  bool recording_ = false;
};

/// An index that is large and seldom changes, which copies share until one of them does. A change ends the life of
/// what `all` gave.
template <class Key, class Mapped>
class SharedIndex {
 public:
  using Mark = std::size_t;

  const std::map<Key, Mapped>& all() const { return *items_; }
  void set(const Key& key, Mapped value) { change(key, std::move(value)); }
  void erase(const Key& key) { change(key, std::nullopt); }

  Mark mark() {
    recording_ = true;
    return undo_.size();
  }

  void roll_back(Mark mark) {
    for (; undo_.size() > mark; undo_.pop_back()) put(undo_.back().first, std::move(undo_.back().second));
  }

  void commit(bool /*settled*/) {
    undo_.clear();
    recording_ = false;
  }

 private:
  void change(const Key& key, std::optional<Mapped> value) {
    if (recording_) {
      const auto old = items_->find(key);
      undo_.emplace_back(key, old != items_->end() ? std::optional(old->second) : std::nullopt);
    }
    put(key, std::move(value));
  }

  void put(const Key& key, std::optional<Mapped> value) {
    if (items_.use_count() > 1) items_ = std::make_shared<std::map<Key, Mapped>>(*items_);
    // The last copy may have been read, and dropped, on another thread.
    std::atomic_thread_fence(std::memory_order_acquire);
    if (value) {
      items_->insert_or_assign(key, std::move(*value));
    } else {
      items_->erase(key);
    }
  }

  std::shared_ptr<std::map<Key, Mapped>> items_ = std::make_shared<std::map<Key, Mapped>>();
  std::vector<std::pair<Key, std::optional<Mapped>>> undo_;
  bool recording_ = false;
};

}  // namespace isqs

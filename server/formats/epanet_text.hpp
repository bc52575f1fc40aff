#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "language/error.hpp"
#include "language/source.hpp"

namespace isqs::epanet {

/// Gives up on one line. `Document::each` catches it, so none leaves the importer.
struct Mistake : std::runtime_error {
  Mistake(Location at, const std::string& message, std::string remedy = {})
      : std::runtime_error(message), location(at), advice(std::move(remedy)) {}

  Location location;
  std::string advice;
};

/// The words of a line. Methods that take `what` throw a `Mistake` that names it, if the word is missing or wrong.
class Line {
 public:
  explicit Line(std::vector<Location> words) : words_(std::move(words)) {}

  std::size_t size() const { return words_.size(); }
  /// Empty past the last word.
  std::string_view word(std::size_t index) const;
  /// Past the last word, the end of the line.
  Location at(std::size_t index) const;
  /// All the words, with one space between them.
  std::string text() const;

  /// Whether the word begins with `prefix`, which is in capitals, in any case. That is how EPANET knows keywords.
  bool is(std::size_t index, std::string_view prefix) const;
  bool is_any(std::size_t index, std::initializer_list<std::string_view> prefixes) const;
  bool is_number(std::size_t index) const;

  std::string_view required(std::size_t index, std::string_view what) const;
  double number(std::size_t index, std::string_view what) const;
  double positive(std::size_t index, std::string_view what) const;
  double not_negative(std::size_t index, std::string_view what) const;
  /// A time in whole seconds, from this word and the unit, AM or PM that may follow it.
  double time(std::size_t index, std::string_view what) const;
  /// The mistake of a word that is not the `what` that belongs there.
  Mistake unexpected(std::size_t index, std::string_view what, std::string advice = {}) const;

 private:
  std::vector<Location> words_;
};

/// An input file cut into sections and lines, with the mistakes found in it so far.
class Document {
 public:
  explicit Document(const SourceFile& file);
  Document(const Document&) = delete;
  Document& operator=(const Document&) = delete;

  /// Reads each line of a section, such as `PIPES`, in order. A line with a mistake does not stop the others.
  void each(std::string_view section, const std::function<void(const Line&)>& read);
  bool has(std::string_view section) const { return sections_.contains(section); }
  void report(const Mistake& mistake) { mistakes_.push_back(mistake); }
  Location start() const { return {.file = &file_}; }

  /// Fails with the mistakes, in the order of the file.
  Result<void> verdict() const;

 private:
  void cut_into_sections();

  SourceFile file_;
  std::map<std::string_view, std::vector<Line>> sections_;
  std::vector<Mistake> mistakes_;
};

}  // namespace isqs::epanet

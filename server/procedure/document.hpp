#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace isqs::procedure {

/// A piece of a manual. All its text is plain, but for code between backticks.
struct Element {
  enum class Kind : std::uint8_t {
    kSection,    ///< The heading `text`.
    kStage,      ///< Likewise, within a section.
    kParagraph,  ///< `text`, perhaps after the `label` in bold.
    kList,       ///< `items`.
    kStep,       ///< Number `label` says `text`. `items` are what goes with it.
    kWarning,    ///< Of the harms in `text`, with their consequences as `items`. It is for step `label`, if any.
    kNotice,     ///< Likewise, where nothing but points is at stake.
    kFigure,     ///< `svg`, with the caption `text`.
  };

  struct Item {
    std::string label;  ///< In bold before it, unless it is empty.
    std::string text;

    bool operator==(const Item&) const = default;
  };

  Kind kind = Kind::kParagraph;
  std::string label;
  std::string text;
  std::vector<Item> items;
  std::string svg;
  int depth = 0;  ///< How many steps it is within.
};

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Element> elements;
};

/// Keeps the picture of a figure, counted from 1, and gives its path.
using FigureStore = std::function<std::string(int number, const std::string& svg)>;

/// With no store, the pictures are within the text, at its end.
std::string to_markdown(const Document& document, const FigureStore& store = nullptr);
/// One page with no scripts and no links, fit to mail or print.
std::string to_html(const Document& document);

}  // namespace isqs::procedure

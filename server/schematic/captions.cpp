#include "schematic/captions.hpp"

#include <algorithm>
#include <array>

#include "schematic/path_data.hpp"

namespace isqs::schematic {
namespace {

constexpr double kGap = 5;
constexpr std::array kSides{CaptionSide::kBelow, CaptionSide::kAbove, CaptionSide::kRight, CaptionSide::kLeft};

/// A symbol's origin is taken for its middle if it is this close to that of its box.
constexpr double kOffCentre = 12;

Box caption_box(const Piece& piece, const Pose& pose, CaptionSide side) {
  const Box figure = pose.apply(piece.sketch.symbol.box);
  if (piece.caption.empty() || figure.empty()) return {};
  const Point middle = distance(figure.middle(), pose.at) <= kOffCentre ? pose.at : figure.middle();
  const Box words = bounds_of(piece.caption, middle, kCaptionSize);
  if (side == CaptionSide::kRight) return words.moved({figure.right + kGap - words.left, 0});
  if (side == CaptionSide::kLeft) return words.moved({figure.left - kGap - words.right, 0});
  return words.moved(
      {0, side == CaptionSide::kAbove ? figure.top - kGap - words.bottom : figure.bottom + kGap - words.top});
}

}  // namespace

Box usual_caption_box(const Piece& piece, const Pose& pose) {
  if (piece.caption_side != CaptionSide::kAny) return caption_box(piece, pose, piece.caption_side);
  for (const CaptionSide side : kSides) {
    const auto leaves_there = [&](const Pin& pin) {
      return side_of(pose.heading(pin.heading)) + 1 == static_cast<int>(side);
    };
    if (std::ranges::none_of(piece.pins, leaves_there)) return caption_box(piece, pose, side);
  }
  return caption_box(piece, pose, CaptionSide::kBelow);
}

Box clear_caption_box(const Piece& piece, const Floor& taken) {
  Box best = usual_caption_box(piece, *piece.pose);
  if (piece.caption_side != CaptionSide::kAny || best.empty()) return best;
  const auto consider = [&](const Box& box) {
    if (taken.count(box.grown(2)) < taken.count(best.grown(2))) best = box;
  };
  for (const CaptionSide side : kSides) consider(caption_box(piece, *piece.pose, side));
  // The end that is nearer the origin comes first.
  const bool top_heavy = piece.box().middle().y > piece.pose->at.y;
  for (const bool above : {top_heavy, !top_heavy}) {
    const CaptionSide side = above ? CaptionSide::kAbove : CaptionSide::kBelow;
    const Box centred = caption_box(piece, *piece.pose, side);
    for (const double sign : {-1, 1}) consider(centred.moved({sign * (centred.width() / 2 + 2 * kGap), 0}));
  }
  return best;
}

}  // namespace isqs::schematic

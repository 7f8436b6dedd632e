#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "inkcast/core/pool.h"
#include "inkcast/trace/tile.h"

namespace inkcast {

/// How much of a light, or of the sky, each sample of one tile sees.
struct FieldTile {
  using Value = std::uint16_t;
  static constexpr Value kFull = 0xFFFF;

  static Value encode(float share) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is never negative, and this vectorises.
    return static_cast<Value>(share * kFull + 0.5F);
  }
  static float decode(Value value) { return static_cast<float>(value) * (1.0F / kFull); }

  /// A pixel with one hit that a shadow's edge crosses.
  struct Split {
    std::uint16_t pixel;
    std::array<Value, kSubsamples> values;
    /// The changes of u, v and depth, rightwards and then downwards.
    std::array<float, 6> slopes;
  };

  const Split& split_at(int pixel) const {
    return *std::ranges::lower_bound(splits, pixel, {}, &Split::pixel);
  }

  Plane<Value> centres;
  std::vector<Value> listed;  ///< One for each entry of the Tile's list.
  PixelMask split;
  std::vector<Split> splits;  ///< In their pixels' order.
  PixelMask facing;           ///< The centres that face the light.
  PixelMask thin;             ///< Those beside which a shadow, or a slit in one, may slip through.
};

/// One entry for each tile of a pass; null where the pass's is.
using Field = std::vector<Pool<FieldTile>::Handle>;

}  // namespace inkcast

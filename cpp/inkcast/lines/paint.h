#pragma once

#include <cstdint>
#include <span>

#include "inkcast/core/color.h"

namespace inkcast {

/// A point of a painted mark, in pixels.
struct Dab {
  float x;
  float y;
  float width;
  Rgba color;  ///< With straight alpha.
};

/// Paints marks, in order, over a canvas of premultiplied colours. Mark i is a line with round ends
/// and joins through dabs [starts[i], starts[i + 1]). It does not darken where it crosses itself.
void paint_marks(std::span<const Dab> dabs, std::span<const std::int64_t> starts, int width,
                 std::span<Rgba> canvas);

}  // namespace inkcast

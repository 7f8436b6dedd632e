#pragma once

#include <array>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/lines/sheaf.h"
#include "inkcast/scene/camera.h"

namespace inkcast {

struct StrokePoint {
  Vec2f picture;  ///< In pixels.
  Vec3f unit;
  Vec3f normal;
  float depth;  ///< In unit space.
  float strength;
  std::uint32_t face;  ///< That of the segment that starts here, or at a stroke's end, ends here.
};

struct Stroke {
  std::uint32_t first;  ///< Its points are [first, end). A closed stroke repeats its first.
  std::uint32_t end;
  std::uint32_t object;
  LineKind kind;
  bool hidden;
  bool closed;
};

struct Strokes {
  Buffer<StrokePoint> points;
  std::vector<Stroke> strokes;
};

/// Makes strokes of runs of stretches, joins those whose ends meet in the picture, and drops those
/// that are then shorter than their kind's `shortest`, in pixels.
Strokes make_strokes(const Lens& lens, Sheaf sheaf, bool with_hidden,
                     const std::array<float, kLineKindNames.size()>& shortest);

}  // namespace inkcast

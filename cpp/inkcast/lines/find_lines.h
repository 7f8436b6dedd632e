#pragma once

#include <array>
#include <vector>

#include "inkcast/lines/strokes.h"
#include "inkcast/scene/curvature.h"

namespace inkcast {

struct LineOptions {
  template <class T>
  using ByKind = std::array<T, kLineKindNames.size()>;

  bool wants(LineKind kind) const { return kinds[static_cast<std::size_t>(kind)]; }
  float threshold(LineKind kind) const { return thresholds[static_cast<std::size_t>(kind)]; }

  ByKind<bool> kinds{};
  ByKind<float> thresholds{};  ///< For the kinds that curvature defines.
  ByKind<float> shortest{};    ///< In pixels.
  float crease_angle = 40;     ///< In degrees.
  int smoothing = Curvature::kDefaultSmoothing;
  bool hidden = false;  ///< Whether hidden strokes are wanted too.
  float margin = 0;     ///< How far strokes may run past the frame, in pixels.
  Vec3f light = Vec3f::UnitZ();
  std::vector<float> levels;  ///< Of N.L, for isophotes.
};

/// The lines of a world, as strokes. An edge that is of several kinds is drawn once, as the first
/// of border, silhouette, contour, crease and material that is wanted.
Strokes find_lines(const World& world, const Lens& lens, const LineOptions& options);

}  // namespace inkcast

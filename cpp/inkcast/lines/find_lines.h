#pragma once

#include <array>
#include <vector>

#include "inkcast/lines/strokes.h"
#include "inkcast/scene/curvature.h"
#include "inkcast/trace/world.h"

namespace inkcast {

struct LineOptions {
  template <class T>
  using ByKind = std::array<T, kLineKindNames.size()>;

  bool wants(LineKind kind) const { return kinds[static_cast<std::size_t>(kind)]; }
  float threshold(LineKind kind) const { return thresholds[static_cast<std::size_t>(kind)]; }

  ByKind<bool> kinds{};
  ByKind<float> thresholds{};  ///< For the kinds that curvature defines.
  ByKind<float> shortest{};    ///< In pixels.
  /// In pixels. Creases that are shorter, with all that they connect to, are a scan's noise.
  float shortest_network = 0;
  float crease_angle = 40;  ///< In degrees.
  int smoothing = Curvature::kDefaultSmoothing;
  bool hidden = false;  ///< Whether hidden strokes are wanted too.
  float margin = 0;     ///< How far strokes may run past the frame, in pixels.
  Vec3f light = Vec3f::UnitZ();
  std::vector<float> levels{0, 0.25F, 0.5F, 0.75F, 0.9F};  ///< Of N.L, for isophotes.
};

/// Options that want no kind yet, and drop what is a speck in a picture of this size.
LineOptions default_line_options(const Lens& lens);

/// The lines of a world, as strokes. An edge that is of several kinds is drawn once, as the first
/// of border, silhouette, contour, crease and material that is wanted.
Strokes find_lines(const World& world, const Lens& lens, const LineOptions& options);

}  // namespace inkcast

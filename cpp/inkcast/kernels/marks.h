#pragma once

#include <numbers>

#include "inkcast/expr/functions.h"

// Tone as ink on paper. Each kernel gives the share of a pixel that is inked, and its mean over an
// area is `coverage`. Marks have edges one pixel wide of their own: a smoothed step would need the
// derivative of the tone, textures and all.

namespace inkcast::kernels {

/// The share of a pixel that lies inside an edge `inside` pixels beyond its centre.
inline Expr pixel_cover(const Expr& inside) { return saturate(inside + 0.5); }

/// A point's coordinates along and across the direction that is `degrees` from +x towards +y.
inline Expr turned(const Expr& point, const Expr& degrees) {
  const Expr p = point.sized(2, "the point");
  const Expr c = cos(radians(degrees));
  const Expr s = sin(radians(degrees));
  return vec(c * p.x() + s * p.y(), c * p.y() - s * p.x());
}

/// Parallel strokes `width` pixels wide, in the manner of a tonal art map (Praun et al. 2001): more
/// coverage lengthens strokes and adds new ones between them, and never removes one.
/// Strokes lie at the whole values of `across`, which are `spacing` pixels apart, and `along`
/// counts their lengths. `scale` times `across`, rounded, names a stroke at every level of detail.
inline Expr strokes(const Expr& along, const Expr& across, const Expr& coverage, const Expr& width,
                    const Expr& spacing, const Expr& scale) {
  const Expr index = cell(across + 0.5);
  // The index's last two bits, reversed: every fourth stroke comes first, then those halfway.
  const Expr rank = 0.5 * index - 0.75 * cell(0.5 * index) - 0.5 * cell(0.25 * index);
  const Expr phase = along + hash(cell(index * scale + 0.5));
  const Expr from_middle = abs(phase - cell(phase) - 0.5);
  // A stroke fades out over this much of the range of ranks.
  constexpr double kTip = 0.06;
  const Expr drawn = coverage * (spacing * (1 / (width * kTip)));
  const Expr pressure = saturate(drawn + min(drawn, 0.5) + max(drawn - (1 / kTip - 0.5), 0) -
                                 (rank + 0.5 * from_middle) * (1 / kTip));
  const Expr profile = saturate((0.5 * width + 0.5) - abs(across - index) * spacing);
  return pressure * min(profile, width);
}

/// `strokes` along the first of two coordinates that are stretched over a surface. They stay on it,
/// and every other one drops out as it shrinks, so that they keep their width and their least
/// `spacing` in pixels. `length` is in spacings.
inline Expr surface_strokes(const Expr& coordinates, const Expr& coverage, const Expr& width,
                            const Expr& spacing, const Expr& length) {
  const Expr per_pixel = max(slope(coordinates.y()), 1e-12);
  const Expr density = exp2(-cell(log2(per_pixel * spacing)));
  const Expr interval = 1 / density;
  return strokes(coordinates.x() * density * (1 / length), coordinates.y() * density, coverage,
                 width, interval / per_pixel, 65536 * interval);
}

/// Round dots on a square grid, `spacing` pixels apart, which grow until they merge.
inline Expr halftone(const Expr& pixel, const Expr& coverage, const Expr& spacing,
                     const Expr& angle) {
  constexpr double kTouching = std::numbers::pi / 4;
  constexpr double kCorner = std::numbers::sqrt2 / 2;
  const Expr grid = turned(pixel, angle) * (1 / spacing);
  const Expr from_centre = length(grid - cell(grid) - 0.5);
  // Once dots touch, the holes between them shrink about as the square of what is left to go.
  const Expr radius =
      sqrt(min(coverage, kTouching) * std::numbers::inv_pi) +
      (kCorner - 0.5) * (1 - sqrt(saturate((1 - coverage) * (1 / (1 - kTouching)))));
  // Dots and holes under a pixel wide fade, so that white and black are clean.
  const Expr ink = pixel_cover((radius - from_centre) * spacing) * saturate(2 * spacing * radius);
  return 1 - (1 - ink) * saturate(2 * spacing * (kCorner - radius));
}

/// Dots of one `radius` at scattered sites, which appear in order of their `rank` (0 to 1).
/// `distance` is to the nearest site, and `area` is the mean area of a site, all in pixels. When
/// every dot is there they swell, until at `reach` they leave no paper.
inline Expr stipple(const Expr& distance, const Expr& rank, const Expr& coverage,
                    const Expr& radius, const Expr& area, const Expr& reach) {
  constexpr double kFade = 0.02;
  // A pixel-wide edge adds pi / 12 to a dot's area.
  const Expr all_drawn = std::numbers::pi * (radius * radius + 1.0 / 12) / area;
  const Expr pressure = saturate((coverage * ((1 + kFade) / all_drawn) - rank) * (1 / kFade));
  const Expr apart = sqrt(max(coverage, all_drawn) * (area * std::numbers::inv_pi) - 1.0 / 12);
  const Expr widest_apart = sqrt(area * std::numbers::inv_pi - 1.0 / 12);
  // Overlap wastes ink, the more so the less paper is left.
  const Expr overlap = pow(1 - sqrt(saturate((1 - coverage) * 2)), 3);
  // The dots' soft edges meet before the dots do. This much radius, in pixels, makes up for it.
  const Expr skirts = 0.09 * saturate(2.5 * coverage - 0.9);
  return pressure * pixel_cover(apart + skirts + (reach + 0.5 - widest_apart) * overlap - distance);
}

}  // namespace inkcast::kernels

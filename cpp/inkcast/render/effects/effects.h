#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "inkcast/core/color.h"

// Passes over a finished picture, before it is laid on its page. Lengths are in pixels.

namespace inkcast::effects {

/// Rows of linear, premultiplied RGBA, top first, which an effect changes in place.
struct Canvas {
  float* pixels;
  int width;
  int height;

  float* row(std::size_t y) const { return pixels + 4 * y * width; }
};

enum class ToneCurve : std::uint8_t { Linear, Neutral, Aces, Reinhard };

struct Grade {
  float saturation;
  float contrast;
  float temperature;
  Rgb lift;
  Rgb gain;
};

/// Scales colours by 2^stops and applies the curve. `white` is Reinhard's.
void tone_map(const Canvas& canvas, ToneCurve curve, float stops, float white);

void grade(const Canvas& canvas, const Grade& settings);

/// Lays `color` over the picture, from nothing at `start` of the way to a corner to `strength`
/// there.
void vignette(const Canvas& canvas, float strength, float start, const Rgb& color);

/// Multiplies by the colour and grain of paper. If there is a `page`, it becomes part of the
/// picture.
void paper(const Canvas& canvas, const std::optional<Rgb>& page, const Rgb& color, float strength,
           float size, int seed);

/// Adds a blur of the light above `threshold`.
void bloom(const Canvas& canvas, float threshold, float strength, float radius);

/// Kuwahara et al. 1976: each pixel takes the mean of the calmest of the four squares that have it
/// as a corner. Squares are weighted by variance to the power -sharpness, so that ties blend.
void kuwahara(const Canvas& canvas, int radius, float sharpness);

}  // namespace inkcast::effects

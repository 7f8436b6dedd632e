#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "inkcast/render/pixels.h"
#include "inkcast/render/plan.h"

// The two kinds of picture that tiles are drawn into. Each gathers a tile, and then writes it out.

namespace inkcast {

/// Linear RGB of a tile's mixed pixels, by slot.
struct MixedColors {
  /// Planes a whole page apart would make loads wait on each other's stores.
  alignas(64) std::array<std::array<float, kTilePixels + 5 * kMaxLanes>, 3> rgb;
};

/// A span of whole tiles in one row of them.
struct Strip {
  std::size_t first_pixel;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
  Handover handover{};
};

class ByteCanvas {
 public:
  using Pixel = std::uint32_t;

  ByteCanvas(const std::optional<Rgb>& background, bool stream);

  /// Starts a tile, which each variant then draws over.
  void begin(const TilePlan& plan);
  void put_runs(const Evaluator::Packed& colors, std::span<const RunTarget> targets);
  /// `colors` is spoilt.
  void put_mixed(const TilePlan& plan, MixedColors& colors);
  void write(const Strip& strip, Pixel* picture) const;
  void write_background(const Strip& strip, Pixel* picture) const;

 private:
  PixelRows rows_of(const Strip& strip, Pixel* picture) const;

  bool transparent_;
  bool stream_;
  Pixel background_ = 0;
  alignas(64) std::array<Pixel, kTilePixels + kMaxLanes> tile_;
  alignas(64) Plane<float> alpha_;
  Buffer<Pixel> encoded_;
};

class LinearCanvas {
 public:
  using Pixel = float;

  LinearCanvas(const std::optional<Rgb>& background, bool stream);

  void begin(const TilePlan& plan);
  void put_runs(const Evaluator::Packed& colors, std::span<const RunTarget> targets);
  void put_mixed(const TilePlan& plan, MixedColors& colors);
  void write(const Strip& strip, Pixel* picture) const;
  void write_background(const Strip& strip, Pixel* picture) const;

 private:
  Rgba background_{};
  alignas(64) std::array<Plane<float>, 4> tile_;
};

}  // namespace inkcast

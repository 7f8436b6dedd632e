#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/core/color.h"

namespace inkcast {

enum class Wrap : std::uint8_t { Repeat, Clamp, Mirror };

struct TextureOptions {
  bool srgb = false;  ///< Whether the colour channels are given sRGB-encoded.
  bool nearest = false;
  std::array<Wrap, 2> wrap{Wrap::Repeat, Wrap::Repeat};
};

/// A mip-mapped RGBA image in linear light. (u, v) = (0, 0) is its bottom-left corner.
class Texture {
 public:
  /// Four 16-bit floats: 5 bits of exponent, 11 of mantissa, no sign and no subnormals, so that a
  /// shift and an addition decode one. `bias()` is then added.
  using Texel = std::array<std::uint16_t, 4>;
  static constexpr int kCodeShift = 12;
  static constexpr std::uint32_t kCodeBase = (127U - 15U) << 23U;
  static constexpr int kMaxLevels = 16;
  static constexpr int kMaxSide = 16384;

  /// Sizes of the levels, and where each starts. A level has a border of one texel on every side,
  /// filled as the wrap mode says, so a bilinear lookup never wraps.
  struct Level {
    float width;
    float height;
    std::int32_t first;  ///< Index of texel (0, 0).
    std::int32_t pitch;
  };

  /// `rgba` holds width x height x 4 values, top row first.
  Texture(std::span<const std::uint8_t> rgba, int width, int height, TextureOptions options);
  Texture(std::span<const float> rgba, int width, int height, TextureOptions options);

  const TextureOptions& options() const { return options_; }
  std::span<const Level> levels() const { return levels_; }
  const Texel* texels() const { return texels_.data(); }
  float bias() const { return bias_; }

  /// Alpha at full resolution, for cut-outs.
  float alpha(float u, float v) const;

 private:
  template <class Read>
  void build(int width, int height, float lowest, const Read& read);
  void fill_border(const Level& level);
  float decode(std::uint16_t code) const {
    return std::bit_cast<float>((std::uint32_t{code} << kCodeShift) + kCodeBase) + bias_;
  }

  TextureOptions options_;
  std::vector<Level> levels_;
  Buffer<Texel> texels_;
  float bias_ = 0;
};

}  // namespace inkcast

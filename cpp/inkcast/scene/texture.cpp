#include "inkcast/scene/texture.h"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"

namespace inkcast {
namespace {

constexpr float kSmallestCode = 0x1p-15F;
constexpr float kLargestCode = 131000.0F;

std::uint16_t encode(float unbiased) {
  const auto bits = std::bit_cast<std::uint32_t>(std::clamp(unbiased, kSmallestCode, kLargestCode));
  const std::uint32_t half_step = 1U << (Texture::kCodeShift - 1);
  return static_cast<std::uint16_t>((bits - Texture::kCodeBase + half_step) >> Texture::kCodeShift);
}

void check_size(std::size_t values, int width, int height) {
  if (width < 1 || height < 1 || std::max(width, height) > Texture::kMaxSide) {
    fail("a texture is ", width, "x", height, "; each side must be from 1 to ", Texture::kMaxSide);
  }
  if (values != std::size_t{4} * width * height) fail("a texture needs four values a texel");
}

float wrapped(float x, Wrap wrap) {
  if (wrap == Wrap::Repeat) x -= std::floor(x);
  if (wrap == Wrap::Mirror) x = std::abs(x - 2 * std::round(x / 2));
  return x > 0 ? std::min(x, 1.0F) : 0.0F;
}

/// The share that each of up to three texels, from 2i on, has in texel i of the next level.
std::array<float, 3> box_weights(int i, int size) {
  if (size == 1) return {1, 0, 0};
  if (size % 2 == 0) return {0.5F, 0.5F, 0};
  const float half = static_cast<float>(size - 1) / 2;
  const auto total = static_cast<float>(size);
  return {(half - static_cast<float>(i)) / total, half / total, static_cast<float>(i + 1) / total};
}

}  // namespace

Texture::Texture(std::span<const std::uint8_t> rgba, int width, int height, TextureOptions options)
    : options_(options) {
  check_size(rgba.size(), width, height);
  std::array<float, 256> plain{};
  std::array<float, 256> color{};
  for (int i = 0; i < 256; ++i) {
    plain[i] = static_cast<float>(i) / 255;
    color[i] = options.srgb ? srgb_to_linear(plain[i]) : plain[i];
  }
  build(width, height, 0, [&](std::size_t i) { return (i % 4 < 3 ? color : plain)[rgba[i]]; });
}

Texture::Texture(std::span<const float> rgba, int width, int height, TextureOptions options)
    : options_(options) {
  check_size(rgba.size(), width, height);
  if (!std::ranges::all_of(rgba, [](float value) { return std::isfinite(value); })) {
    fail("a texture holds NaN or infinite values");
  }
  build(width, height, std::min(0.0F, std::ranges::min(rgba)), [&](std::size_t i) {
    return options.srgb && i % 4 < 3 ? srgb_to_linear(rgba[i]) : rgba[i];
  });
}

template <class Read>
void Texture::build(int width, int height, float lowest, const Read& read) {
  bias_ = lowest - kSmallestCode;
  std::int32_t total = 0;
  for (int w = width, h = height;; w = std::max(w / 2, 1), h = std::max(h / 2, 1)) {
    levels_.push_back({static_cast<float>(w), static_cast<float>(h), total + w + 3, w + 2});
    total += (w + 2) * (h + 2);
    if (w == 1 && h == 1) break;
  }
  texels_.resize(total);

  const auto fill = [&](const Level& level, const auto& color_at) {
    parallel_for(static_cast<std::size_t>(level.height), 32, [&](std::size_t y) {
      Texel* row = &texels_[level.first + y * level.pitch];
      for (int x = 0; x < level.pitch - 2; ++x) {
        const Rgba color = color_at(x, static_cast<int>(y));
        for (int c = 0; c < 4; ++c) row[x][c] = encode(color[c] - bias_);
      }
    });
    fill_border(level);
  };
  fill(levels_[0], [&](int x, int y) {
    const std::size_t at = 4 * (static_cast<std::size_t>(height - 1 - y) * width + x);
    return Rgba{read(at), read(at + 1), read(at + 2), read(at + 3)};
  });
  for (std::size_t k = 1; k < levels_.size(); ++k) {
    const Level& finer = levels_[k - 1];
    fill(levels_[k], [&](int x, int y) {
      const auto across = box_weights(x, static_cast<int>(finer.width));
      const auto up = box_weights(y, static_cast<int>(finer.height));
      Rgba sum{};
      for (int j = 0; j < 3 && up[j] > 0; ++j) {
        for (int i = 0; i < 3 && across[i] > 0; ++i) {
          const Texel& texel = texels_[finer.first + (2 * y + j) * finer.pitch + 2 * x + i];
          for (int c = 0; c < 4; ++c) sum[c] += across[i] * up[j] * decode(texel[c]);
        }
      }
      return sum;
    });
  }
}

void Texture::fill_border(const Level& level) {
  const int width = level.pitch - 2;
  const auto height = static_cast<int>(level.height);
  const auto row = [&](std::ptrdiff_t y) { return texels_.data() + level.first + y * level.pitch; };
  const bool repeat_u = options_.wrap[0] == Wrap::Repeat;
  const bool repeat_v = options_.wrap[1] == Wrap::Repeat;
  for (int y = 0; y < height; ++y) {
    row(y)[-1] = row(y)[repeat_u ? width - 1 : 0];
    row(y)[width] = row(y)[repeat_u ? 0 : width - 1];
  }
  std::copy_n(row(repeat_v ? height - 1 : 0) - 1, level.pitch, row(-1) - 1);
  std::copy_n(row(repeat_v ? 0 : height - 1) - 1, level.pitch, row(height) - 1);
}

float Texture::alpha(float u, float v) const {
  const Level& level = levels_[0];
  const float x = wrapped(u, options_.wrap[0]) * level.width - 0.5F;
  const float y = wrapped(v, options_.wrap[1]) * level.height - 0.5F;
  const float left = std::floor(x);
  const float bottom = std::floor(y);
  const float s = options_.nearest ? std::round(x - left) : x - left;
  const float t = options_.nearest ? std::round(y - bottom) : y - bottom;
  const Texel* low =
      &texels_[level.first + static_cast<int>(bottom) * level.pitch + static_cast<int>(left)];
  const Texel* high = low + level.pitch;
  return std::lerp(std::lerp(decode(low[0][3]), decode(low[1][3]), s),
                   std::lerp(decode(high[0][3]), decode(high[1][3]), s), t);
}

}  // namespace inkcast

#include "inkcast/render/canvas.h"

#include <algorithm>
#include <bit>

#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

/// Copies each run's values from a packed list to its lanes in a tile.
template <class T>
void spread(const T* values, const Packing* groups, std::span<const RunTarget> targets, T* tile) {
  vectorised([=] {
    const Packing* group = groups;
    const auto copy = [&](T* __restrict to, unsigned others) {
      for (unsigned first = 0; first < kRun; first += kGroup, ++group) {
        const T* from = values + group->first();
        const std::uint32_t whole = group->flat() ? 0 : ~0U;
        const auto leader = std::bit_cast<std::uint32_t>(from[0]);
#pragma GCC unroll 1
        for (std::size_t i = 0; i < kGroup; ++i) {
          // Selecting by bits keeps the compiler from masked stores, which may be slow.
          const auto choose = [](std::uint32_t mask, T a, std::uint32_t b) {
            return b ^ (mask & (std::bit_cast<std::uint32_t>(a) ^ b));
          };
          const bool kept = (others & kLaneBits[first + i]) != 0;
          to[first + i] = std::bit_cast<T>(
              choose(kept ? ~0U : 0U, to[first + i], choose(whole, from[i], leader)));
        }
      }
    };
    for (const RunTarget target : targets) {
      target.lanes == kWholeRun ? copy(tile + target.pixel, 0)
                                : copy(tile + target.pixel, ~unsigned{target.lanes});
    }
  });
}

}  // namespace

ByteCanvas::ByteCanvas(const std::optional<Rgb>& background, bool stream)
    : transparent_(!background), stream_(stream) {
  if (!background) return;
  alignas(64) std::array<std::array<float, kMaxLanes>, 3> color{};
  for (int c = 0; c < 3; ++c) color[c][0] = (*background)[c];
  encode_pixels(std::array{color[0].data(), color[1].data(), color[2].data()}.data(), nullptr, 1,
                tile_.data());
  background_ = tile_[0];
}

void ByteCanvas::begin(const TilePlan& plan) {
  fill_pixels(background_, {tile_.data(), 0, tile_.size(), 1, false});
  if (transparent_) std::ranges::copy(plan.cover(), alpha_.begin());
}

void ByteCanvas::put_runs(const Evaluator::Packed& colors, std::span<const RunTarget> targets) {
  encoded_.resize(padded(colors.count));
  encode_pixels(colors.outputs, nullptr, colors.count, encoded_.data());
  spread(encoded_.data(), colors.groups, targets, tile_.data());
}

void ByteCanvas::put_mixed(const TilePlan& plan, MixedColors& colors) {
  const auto pixels = plan.mixed();
  auto& [r, g, b] = colors.rgb;
  for (std::size_t slot = 0; slot < pixels.size() && transparent_; ++slot) {
    const float scale = 1 / std::max(alpha_[slot], 1e-12F);
    r[slot] *= scale;
    g[slot] *= scale;
    b[slot] *= scale;
  }
  alignas(64) Plane<Pixel> encoded;
  encode_pixels(std::array{r.data(), g.data(), b.data()}.data(),
                transparent_ ? alpha_.data() : nullptr, pixels.size(), encoded.data());
  for (std::size_t slot = 0; slot < pixels.size(); ++slot) tile_[pixels[slot]] = encoded[slot];
}

PixelRows ByteCanvas::rows_of(const Strip& strip, Pixel* picture) const {
  return {picture + strip.first_pixel, strip.pitch, strip.width, strip.height, stream_};
}

void ByteCanvas::write(const Strip& strip, Pixel* picture) const {
  static_assert(kTileHeight <= Handover::kMostRows);
  copy_pixels(tile_.data(), kTileWidth, rows_of(strip, picture), strip.handover);
}

void ByteCanvas::write_background(const Strip& strip, Pixel* picture) const {
  fill_pixels(background_, rows_of(strip, picture));
}

LinearCanvas::LinearCanvas(const std::optional<Rgb>& background, bool /*stream*/) {
  if (background) background_ = {(*background)[0], (*background)[1], (*background)[2], 1};
}

void LinearCanvas::begin(const TilePlan& /*plan*/) {
  for (int c = 0; c < 4; ++c) tile_[c].fill(background_[c]);
}

void LinearCanvas::put_runs(const Evaluator::Packed& colors, std::span<const RunTarget> targets) {
  for (int c = 0; c < 3; ++c) spread(colors.outputs[c], colors.groups, targets, tile_[c].data());
  for (std::size_t run = 0; run < targets.size() && background_[3] < 1; ++run) {
    const RunTarget target = targets[run];
    float* alpha = &tile_[3][target.pixel];
    vectorised([=] {
#pragma GCC unroll 1
      for (int i = 0; i < kRun; ++i)
        alpha[i] = std::max(alpha[i], (target.lanes & kLaneBits[i]) != 0 ? 1.0F : 0.0F);
    });
  }
}

void LinearCanvas::put_mixed(const TilePlan& plan, MixedColors& colors) {
  for (std::size_t slot = 0; slot < plan.mixed().size(); ++slot) {
    const int pixel = plan.mixed()[slot];
    for (int c = 0; c < 3; ++c) tile_[c][pixel] = colors.rgb[c][slot];
    tile_[3][pixel] = std::clamp(plan.cover()[slot], background_[3], 1.0F);
  }
}

void LinearCanvas::write(const Strip& strip, Pixel* picture) const {
  vectorised([&] {
    for (std::size_t y = 0; y < strip.height; ++y) {
      Pixel* __restrict row = picture + 4 * (strip.first_pixel + y * strip.pitch);
      for (std::size_t x = 0; x < strip.width; ++x) {
        for (int c = 0; c < 4; ++c) row[4 * x + c] = tile_[c][y * kTileWidth + x];
      }
    }
  });
}

void LinearCanvas::write_background(const Strip& strip, Pixel* picture) const {
  for (std::size_t y = 0; y < strip.height; ++y) {
    Pixel* row = picture + 4 * (strip.first_pixel + y * strip.pitch);
    for (std::size_t x = 0; x < strip.width; ++x) std::ranges::copy(background_, row + 4 * x);
  }
}

}  // namespace inkcast

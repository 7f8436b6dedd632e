#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

namespace inkcast {

// A row of a tile is one 64-bit mask, and four cache lines of the picture.
constexpr int kTileWidth = 64;
constexpr int kTileHeight = 16;
constexpr int kTilePixels = kTileWidth * kTileHeight;

template <class T>
using Plane = std::array<T, kTilePixels>;

/// A bit for each pixel of a tile.
struct PixelMask {
  bool has(int pixel) const { return (rows[pixel / kTileWidth] >> (pixel % kTileWidth) & 1U) != 0; }
  void set(int pixel) { rows[pixel / kTileWidth] |= std::uint64_t{1} << (pixel % kTileWidth); }
  void reset(int pixel) { rows[pixel / kTileWidth] &= ~(std::uint64_t{1} << (pixel % kTileWidth)); }
  bool any() const {
    return std::ranges::any_of(rows, [](std::uint64_t row) { return row != 0; });
  }
  /// The bits of `count` pixels of one row, fewer than 32.
  unsigned bits(int pixel, int count) const {
    return rows[pixel / kTileWidth] >> (pixel % kTileWidth) & ((1U << count) - 1);
  }
  PixelMask& operator|=(const PixelMask& other) {
    for (int y = 0; y < kTileHeight; ++y) rows[y] |= other.rows[y];
    return *this;
  }
  PixelMask operator&(const PixelMask& other) const { return without(without(other)); }
  PixelMask without(const PixelMask& other) const {
    PixelMask rest;
    for (int y = 0; y < kTileHeight; ++y) rest.rows[y] = rows[y] & ~other.rows[y];
    return rest;
  }
  /// Calls `visit(pixel)` on each that is set, in order.
  template <class Visit>
  void each(const Visit& visit) const {
    for (int y = 0; y < kTileHeight; ++y) {
      for (std::uint64_t row = rows[y]; row != 0; row &= row - 1) {
        visit(y * kTileWidth + std::countr_zero(row));
      }
    }
  }

  std::array<std::uint64_t, kTileHeight> rows{};
};

/// Calls `visit(place)` on each set bit, lowest first.
template <class Visit>
void each_bit(unsigned bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

/// The places in a pixel, from its centre, at which an edge is sampled: a rank-1 lattice, so that
/// no two share a row or a column.
constexpr int kSubsamples = 8;
constexpr unsigned kAllSubsamples = (1U << kSubsamples) - 1;
using Subsamples = std::array<float, kSubsamples>;
constexpr Subsamples kSubsampleX = {-.4375F, -.3125F, -.1875F, -.0625F,
                                    .0625F,  .1875F,  .3125F,  .4375F};
constexpr Subsamples kSubsampleY = {-.3125F, .0625F,  .4375F,  -.1875F,
                                    .1875F,  -.4375F, -.0625F, .3125F};

/// The mean of the places of some subsamples, as x and y, and the reciprocal of the width that they
/// stand for; by their bits.
constexpr auto kSubsampleSets = [] {
  constexpr Subsamples kRoots = {2.83F, 2, 1.63F, 1.41F, 1.26F, 1.15F, 1.07F, 1};  // Of 8 / count.
  struct Set {
    float x = 0;
    float y = 0;
    float sharpness = 1;
  };
  std::array<Set, kAllSubsamples + 1> sets{};
  for (unsigned bits = 1; bits < sets.size(); ++bits) {
    const int count = std::popcount(bits);
    for (int s = 0; s < kSubsamples; ++s) {
      if ((bits >> s & 1U) == 0) continue;
      sets[bits].x += kSubsampleX[s];
      sets[bits].y += kSubsampleY[s];
    }
    sets[bits] = {sets[bits].x / static_cast<float>(count),
                  sets[bits].y / static_cast<float>(count), kRoots[count - 1]};
  }
  return sets;
}();

constexpr float kFar = std::numeric_limits<float>::infinity();

/// A point of a face that a ray met: corner 0 + u * (corner 1 - corner 0) + v * (corner 2 - ...).
struct Hit {
  static constexpr std::uint32_t kFlipped = 1U << 31U;
  static constexpr std::uint32_t kMiss = ~kFlipped;

  std::uint32_t draw() const { return tag & ~kFlipped; }
  /// This, without what a derived type adds.
  const Hit& point() const { return *this; }

  float depth = kFar;
  float u = 0;
  float v = 0;
  std::uint32_t face = 0;
  /// The draw, plus kFlipped where the ray met the side that the normals do not leave; or kMiss.
  std::uint32_t tag = kMiss;
};

/// One hit of a pixel that has more than one, or is only partly covered.
struct ListedHit : Hit {
  float weight;  ///< Its alpha, times what the hits before it let through.
  std::uint16_t pixel;
  std::uint8_t subsamples;  ///< The ones that it stands for. It lies at their middle.
};

/// What the rays through one tile found.
struct Tile {
  Hit at(int pixel) const { return {depth[pixel], u[pixel], v[pixel], face[pixel], tag[pixel]}; }

  /// Forgets every hit, but leaves the planes stale.
  void clear_masks() {
    hit = listed = broken = {};
    list = std::vector<ListedHit>();
  }
  void clear() {
    clear_masks();
    depth.fill(kFar);
    tag.fill(Hit::kMiss);
  }

  PixelMask hit;
  /// The pixels that are drawn from `list`, which is in their order, and not from their centre.
  PixelMask listed;
  std::vector<ListedHit> list;
  /// In an automatic View, the pixels that an edge touches, even if it parts no subsamples.
  PixelMask broken;
  // The nearest hit at each pixel's centre. u, v and face mean nothing on a miss.
  alignas(64) Plane<std::uint32_t> tag;
  Plane<std::uint32_t> face;
  Plane<float> depth;
  Plane<float> u;
  Plane<float> v;
};

/// How a picture is cut into tiles.
struct TileGrid {
  TileGrid(int picture_width, int picture_height)
      : width(picture_width),
        height(picture_height),
        columns((width + kTileWidth - 1) / kTileWidth),
        rows((height + kTileHeight - 1) / kTileHeight) {}

  std::size_t count() const { return static_cast<std::size_t>(columns) * rows; }
  int left(std::size_t tile) const { return static_cast<int>(tile % columns) * kTileWidth; }
  int top(std::size_t tile) const { return static_cast<int>(tile / columns) * kTileHeight; }
  /// How much of a tile lies in the picture.
  int width_of(std::size_t tile) const { return std::min(kTileWidth, width - left(tile)); }
  int height_of(std::size_t tile) const { return std::min(kTileHeight, height - top(tile)); }
  std::size_t tile_at(int x, int y) const {
    return static_cast<std::size_t>(y / kTileHeight) * columns + x / kTileWidth;
  }
  static int pixel_at(int x, int y) { return y % kTileHeight * kTileWidth + x % kTileWidth; }
  PixelMask inside(std::size_t tile) const {
    PixelMask mask;
    std::fill_n(mask.rows.begin(), height_of(tile),
                ~std::uint64_t{0} >> (kTileWidth - width_of(tile)));
    return mask;
  }

  int width;
  int height;
  int columns;
  int rows;
};

/// One plane of a tile with a border of a pixel from its neighbours. Past the picture's own edge
/// it repeats the last pixel.
template <class T>
struct Bordered {
  static constexpr int kPitch = kTileWidth + 2;

  /// `plane_of(tile)` gives a pointer to a tile's Plane, or null to read `absent`.
  template <class PlaneOf>
  Bordered(const TileGrid& grid, std::size_t tile, T absent, const PlaneOf& plane_of) {
    const int left = grid.left(tile);
    const int width = grid.width_of(tile);
    const std::array<int, 3> xs{std::max(left - 1, 0), left,
                                std::min(left + width, grid.width - 1)};
    for (int y = -1; y <= kTileHeight; ++y) {
      const int row = std::clamp(grid.top(tile) + y, 0, grid.height - 1);
      const auto source = [&](int x) -> const T* {
        const Plane<T>* plane = plane_of(grid.tile_at(x, row));
        return plane != nullptr ? plane->data() + TileGrid::pixel_at(x, row) : nullptr;
      };
      T* to = &values[(y + 1) * kPitch];
      if (const T* middle = source(xs[1])) {
        std::copy_n(middle, kTileWidth, to + 1);
      } else {
        std::fill_n(to + 1, kTileWidth, absent);
      }
      const T* before = source(xs[0]);
      const T* after = source(xs[2]);
      to[0] = before != nullptr ? *before : absent;
      std::fill(to + 1 + width, to + kPitch, after != nullptr ? *after : absent);
    }
  }

  const T* row(int y) const { return &values[(y + 1) * kPitch + 1]; }

  std::array<T, kPitch*(kTileHeight + 2)> values;
};

/// The mask of the pixels x of a row for which `test(x)` holds. The tests vectorise.
template <class Test>
std::uint64_t row_mask(const Test& test) {
  std::array<std::uint8_t, kTileWidth> passed;
  for (int x = 0; x < kTileWidth; ++x) passed[x] = test(x) ? 1 : 0;
  const auto words = std::bit_cast<std::array<std::uint64_t, kTileWidth / 8>>(passed);
  std::uint64_t mask = 0;
  // The product gathers the low bit of each byte in its top byte.
  for (unsigned k = 0; k < words.size(); ++k)
    mask |= words[k] * 0x0102040810204080U >> 56U << 8 * k;
  return mask;
}

}  // namespace inkcast

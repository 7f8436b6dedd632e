#pragma once

#include <cstdint>
#include <cstring>

#include "inkcast/trace/packets.h"
#include "inkcast/trace/tile.h"

// A bundle of rays covers a square block of pixels. A tile has 64, numbered by rows.

namespace inkcast {

constexpr int kBlock = 4;
constexpr int kBlocksAcross = kTileWidth / kBlock;
constexpr int kBlocks = kTilePixels / kBundle;
constexpr unsigned kWholeBlock = (1U << kBundle) - 1;

/// A block's top-left pixel.
constexpr int corner_of(int block) {
  return block / kBlocksAcross * kBlock * kTileWidth + block % kBlocksAcross * kBlock;
}

inline unsigned block_bits(const PixelMask& mask, int block) {
  unsigned bits = 0;
  for (int row = 0; row < kBlock; ++row) {
    bits |= mask.bits(corner_of(block) + row * kTileWidth, kBlock) << (row * kBlock);
  }
  return bits;
}

template <class T>
Lanes<T> read_block(const Plane<T>& plane, int block) {
  Lanes<T> lanes;
  for (int row = 0; row < kBlock; ++row) {
    std::memcpy(&lanes[row * kBlock], &plane[corner_of(block) + row * kTileWidth],
                kBlock * sizeof(T));
  }
  return lanes;
}

template <class T>
void write_block(const Lanes<T>& lanes, int block, Plane<T>& plane) {
  for (int row = 0; row < kBlock; ++row) {
    std::memcpy(&plane[corner_of(block) + row * kTileWidth], &lanes[row * kBlock],
                kBlock * sizeof(T));
  }
}

template <class... T>
[[gnu::always_inline]] inline void prefetch_block(int block, const Plane<T>&... planes) {
  for (int row = 0; row < kBlock; ++row) {
    (__builtin_prefetch(&planes[corner_of(block) + row * kTileWidth], 1), ...);
  }
}

/// Those of some blocks that are joined, side to side, to the first of them.
inline std::uint64_t first_connected(std::uint64_t blocks) {
  constexpr std::uint64_t kLeftColumn = 0x0001000100010001U;
  std::uint64_t patch = blocks & -blocks;
  for (std::uint64_t before = 0; patch != before;) {
    before = patch;
    patch |= blocks & ((patch << 1U & ~kLeftColumn) | (patch & ~kLeftColumn) >> 1U |
                       patch << kBlocksAcross | patch >> kBlocksAcross);
  }
  return patch;
}

}  // namespace inkcast

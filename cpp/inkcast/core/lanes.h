#pragma once

#include <array>

namespace inkcast {

/// Rays and samples go in bundles of 16 neighbours, whatever the width of the machine's vectors.
constexpr int kBundle = 16;

template <class T>
using Lanes = std::array<T, kBundle>;

constexpr Lanes<unsigned> kLaneBits = {1,   2,   4,    8,    16,   32,   64,    128,
                                       256, 512, 1024, 2048, 4096, 8192, 16384, 32768};

/// The mask of the first N lanes for which `test(lane)` holds. The tests vectorise.
template <int N = kBundle, class Test>
unsigned lane_mask(const Test& test) {
  unsigned mask = 0;
#pragma GCC unroll 1
  for (int i = 0; i < N; ++i) mask |= kLaneBits[i] & (test(i) ? ~0U : 0U);
  return mask;
}

}  // namespace inkcast

#pragma once

// Include this before any Highway header. Newer AVX-512 levels and SSSE3 offer our loops nothing,
// and scalable vectors cannot be held in arrays.
#define HWY_DISABLED_TARGETS \
  (HWY_AVX10_2 | HWY_AVX3_SPR | HWY_AVX3_ZEN4 | HWY_AVX3_DL | HWY_SSSE3 | HWY_ALL_SVE | HWY_RVV)

#include <string>
#include <vector>

namespace inkcast {

/// The widest vector of any target, in floats. Arrays that SIMD loops run over are padded to it.
constexpr int kMaxLanes = 16;

constexpr std::size_t padded(std::size_t count) {
  return (count + kMaxLanes - 1) / kMaxLanes * kMaxLanes;
}

/// The instruction sets that this build and this machine share, best first: "avx512", "avx2"...
std::vector<std::string> simd_targets();

/// Shades with the named instruction set from now on.
void use_simd_target(const std::string& name);

/// The instruction set that INKCAST_SIMD limits shading and tracing to; empty where it is unset.
std::string simd_limit();

}  // namespace inkcast

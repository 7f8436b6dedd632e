#include "inkcast/expr/flats.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "inkcast/core/lanes.h"
#include "inkcast/core/math.h"
#include "inkcast/core/simd.h"
#include "inkcast/core/vectorised.h"
#include "inkcast/expr/machine.h"

namespace inkcast {
namespace {

using Group = Eigen::Array<float, kGroup, 1>;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr std::size_t kGroupBytes = kGroup * sizeof(float);

}  // namespace

const float* Flats::group(std::size_t slot, std::size_t index) const {
  return kept_ + kept_offset(*tape_, slot, index * kGroup);
}

void Flats::bound(const Tape::Gate& gate, float* low, float* high) const {
  constexpr float kHalfWidth = 0.501F;  // Of a Cover with a slope of 1, and some for rounding.
  const Group sharp = Group::Constant(kSharp);
  for (std::size_t g = 0; g < groups_; ++g) {
    const float* x = group(gate.value, g);
    const float* slope = gate.slope ? group(*gate.slope, g) : sharp.data();
    Group from;
    Group to;
#pragma GCC unroll 1
    for (int i = 0; i < Group::SizeAtCompileTime; ++i) {
      const float reach = kHalfWidth / slope[i];
      const float below = x[i] - reach;
      const float above = x[i] + reach;
      const bool sound = reach + 0 * x[i] > 0;  // Not for a NaN, an infinity or a falling slope.
      from[i] = sound ? below : -kInfinity;
      to[i] = sound ? above : kInfinity;
    }
    low[g] = from.minCoeff();
    high[g] = to.maxCoeff();
  }
}

bool Flats::survey(const Tape& tape, const float* kept, std::size_t count) {
  tape_ = &tape;
  kept_ = kept;
  groups_ = padded(count) / kGroup;
  never_flat_.assign(padded(groups_), 0);
  return vectorised([&] {
    for (const std::uint32_t slot : tape.ungated) {
      for (std::size_t g = 0; g < groups_; ++g) {
        const auto* bytes = reinterpret_cast<const std::byte*>(group(slot, g));
        never_flat_[g] |=
            std::memcmp(bytes, bytes + sizeof(float), kGroupBytes - sizeof(float)) != 0 ? 1 : 0;
      }
      if (2 * std::ranges::count(never_flat_, 1U) > static_cast<std::ptrdiff_t>(groups_))
        return false;
    }
    const std::size_t pitch = padded(groups_);
    bounds_.assign(2 * pitch * tape.gates.size(), kInfinity);
    for (std::size_t k = 0; k < tape.gates.size(); ++k) {
      bound(tape.gates[k], &bounds_[2 * k * pitch], &bounds_[(2 * k + 1) * pitch]);
    }
    edges_.resize(tape.gates.size());
    packed_.resize(kept_size(tape, padded(groups_) + padded(count)));
    for (std::size_t slot = 0; slot < tape.kept_count; ++slot) {
      for (std::size_t g = 0; g < padded(groups_); ++g) {
        packed_[kept_offset(tape, slot, g)] = *group(slot, std::min(g, groups_ - 1));
      }
    }
    return true;
  });
}

unsigned Flats::uneven(std::size_t first) const {
  const std::size_t pitch = padded(groups_);
  std::array<std::uint32_t, kMaxLanes> flags;  // NOLINT(*-member-init)
  std::copy_n(&never_flat_[first], kMaxLanes, flags.begin());
  const float* low = bounds_.data() + first;
  for (const float edge : edges_) {
#pragma GCC unroll 1
    for (int i = 0; i < kMaxLanes; ++i)
      flags[i] |= (edge < low[i] ? 0U : 1U) & (edge > low[pitch + i] ? 0U : 1U);
    low += 2 * pitch;
  }
  const unsigned real = (1U << std::min<std::size_t>(groups_ - first, kMaxLanes)) - 1;
  return real & lane_mask([&](int i) { return flags[i] != 0; });
}

std::size_t Flats::pack(const float* uniforms, std::span<Packing> places) {
  return vectorised([&] {
    const Tape& tape = *tape_;
    const std::size_t slots = tape.kept_count;
    for (std::size_t k = 0; k < edges_.size(); ++k) edges_[k] = uniforms[tape.gates[k].edge];
    const auto groups = static_cast<std::uint32_t>(groups_);
    for (std::uint32_t g = 0; g < groups; ++g) places[g].code = Packing::single(g).code;

    std::size_t count = padded(groups);
    const auto append = [&](std::size_t index) {
      const float* from = group(0, index);
      float* to = packed_.data() + kept_offset(tape, 0, count);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        std::memcpy(to + slot * kBatch, from + slot * kBatch, kGroupBytes);
      }
      count += kGroup;
    };
    constexpr std::size_t kAtOnce = 64;
    for (std::size_t first = 0; first < groups; first += kAtOnce) {
      std::uint64_t bits = 0;
      for (std::size_t k = 0; k < kAtOnce && first + k < groups; k += kMaxLanes) {
        bits |= std::uint64_t{uneven(first + k)} << k;
      }
      for (; bits != 0; bits &= bits - 1) {
        places[first + std::countr_zero(bits)] = Packing::whole(count);
        append(first + std::countr_zero(bits));
      }
    }
    if (count != padded(count)) append(0);  // To fill the last vector.
    return count;
  });
}

}  // namespace inkcast

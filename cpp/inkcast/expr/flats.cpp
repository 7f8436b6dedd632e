#include "inkcast/expr/flats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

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
  never_flat_.assign(groups_, 0);
  return vectorised([&] {
    for (const std::uint32_t slot : tape.ungated) {
      for (std::size_t g = 0; g < groups_; ++g) {
        const auto* bytes = reinterpret_cast<const std::byte*>(group(slot, g));
        never_flat_[g] |=
            std::memcmp(bytes, bytes + sizeof(float), kGroupBytes - sizeof(float)) != 0 ? 1 : 0;
      }
      if (2 * std::ranges::count(never_flat_, 1U) > std::ssize(never_flat_)) return false;
    }
    bounds_.resize(2 * groups_ * tape.gates.size());
    for (std::size_t k = 0; k < tape.gates.size(); ++k) {
      bound(tape.gates[k], &bounds_[2 * k * groups_], &bounds_[(2 * k + 1) * groups_]);
    }
    not_flat_.resize(groups_);
    uneven_.resize(groups_);
    packed_.resize(kept_size(tape, padded(groups_) + padded(count)));
    for (std::size_t slot = 0; slot < tape.kept_count; ++slot) {
      for (std::size_t g = 0; g < padded(groups_); ++g) {
        packed_[kept_offset(tape, slot, g)] = *group(slot, std::min(g, groups_ - 1));
      }
    }
    return true;
  });
}

std::size_t Flats::pack(const float* uniforms, std::span<Packing> places) {
  return vectorised([&] {
    const Tape& tape = *tape_;
    const std::size_t groups = groups_;
    std::uint32_t* __restrict flags = not_flat_.data();
    std::ranges::copy(never_flat_, flags);
    for (std::size_t k = 0; k < tape.gates.size(); ++k) {
      const float edge = uniforms[tape.gates[k].edge];
      const float* low = &bounds_[2 * k * groups];
      const float* high = low + groups;
      for (std::size_t g = 0; g < groups; ++g) {
        flags[g] |= (edge < low[g] ? 0U : 1U) & (edge > high[g] ? 0U : 1U);
      }
    }
    std::uint32_t* __restrict uneven = uneven_.data();
    std::size_t count = 0;
    for (std::uint32_t g = 0; g < groups; ++g) {
      uneven[count] = g;
      count += flags[g];
    }
    for (std::uint32_t g = 0; g < groups; ++g) places[g] = Packing::single(g);
    // The last is repeated to fill a whole vector. There is room, as `groups` fills whole ones.
    for (; count * kGroup != padded(count * kGroup); ++count) uneven[count] = uneven[count - 1];

    const std::size_t slots = tape.kept_count;
    for (std::size_t i = 0; i < count; ++i) {
      const float* from = group(0, uneven[i]);
      float* to = packed_.data() + kept_offset(tape, 0, padded(groups) + i * kGroup);
      places[uneven[i]] = Packing::whole(padded(groups) + i * kGroup);
      for (std::size_t slot = 0; slot < slots; ++slot) {
        std::memcpy(to + slot * kBatch, from + slot * kBatch, kGroupBytes);
      }
    }
    return padded(groups) + count * kGroup;
  });
}

}  // namespace inkcast

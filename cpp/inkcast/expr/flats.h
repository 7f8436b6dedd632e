#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/expr/tape.h"

namespace inkcast {

/// Samples are packed in groups of this many.
constexpr std::size_t kGroup = 8;

/// Where the results of one group lie in a packed list.
struct Packing {
  std::size_t first() const { return code / kGroup; }
  bool flat() const { return code % kGroup == 0; }
  /// The place of any of its samples, by that sample's own index.
  std::size_t of(std::size_t sample) const { return first() + (sample & code) % kGroup; }

  static Packing whole(std::size_t first) {
    return {static_cast<std::uint32_t>((first + 1) * kGroup - 1)};
  }
  static Packing single(std::uint32_t place) { return {place * std::uint32_t{kGroup}}; }

  std::uint32_t code;
};

/// Spares a sweep the samples that provably equal their neighbours.
///
/// A group is *flat* in a variant if no step's edge falls among its values, and all else that the
/// variant stage reads is the same throughout. That stage then runs on a packed list: one sample of
/// every group, and then the whole of each uneven one.
class Flats {
 public:
  /// Looks at what the shared stage left in `kept`, which must last. Says whether enough groups
  /// might be flat.
  bool survey(const Tape& tape, const float* kept, std::size_t count);

  /// Packs the samples that a variant needs into `packed()`, notes where each group went, and gives
  /// their number.
  std::size_t pack(const float* uniforms, std::span<Packing> places);
  float* packed() { return packed_.data(); }

 private:
  const float* group(std::size_t slot, std::size_t index) const;
  /// A bit for each of kMaxLanes groups from `first` on that `edges_` leave uneven.
  unsigned uneven(std::size_t first) const;
  void bound(const Tape::Gate& gate, float* low, float* high) const;

  const Tape* tape_ = nullptr;
  const float* kept_ = nullptr;
  std::size_t groups_ = 0;
  /// Whether each group is uneven in every variant. Like `bounds_`, it fills whole vectors.
  Buffer<std::uint32_t> never_flat_;
  /// For each gate, the lowest and then the highest edge that touches each group.
  Buffer<float> bounds_;
  std::vector<float> edges_;  ///< Of each gate, in the variant that is packed.
  Buffer<float> packed_;
};

}  // namespace inkcast

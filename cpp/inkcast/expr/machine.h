#pragma once

#include <cstddef>
#include <span>

#include "inkcast/expr/tape.h"
#include "inkcast/scene/texture.h"

namespace inkcast {

/// Samples in a batch. A few dozen registers of this size stay in the L1 cache.
constexpr std::size_t kBatch = 256;

/// What a tape keeps lies batch by batch, with a register for each slot.
inline std::size_t kept_offset(const Tape& tape, std::size_t slot, std::size_t sample) {
  return (sample / kBatch * tape.kept_count + slot) * kBatch + sample % kBatch;
}
inline std::size_t kept_size(const Tape& tape, std::size_t count) {
  return (count + kBatch - 1) / kBatch * kBatch * tape.kept_count;
}

/// Rows that a Gather reads: four 32-bit words from `words + row * stride`, all of them readable.
struct Table {
  const float* words = nullptr;
  std::size_t stride = 0;
};

/// The memory that instructions work on. A register is kBatch floats, aligned to 64 bytes.
struct Machine {
  /// One variant's uniforms. If null, the Uniform bank is `kept`, with a variant in each lane.
  const float* uniforms = nullptr;
  const float* const* inputs = nullptr;
  std::size_t first_sample = 0;
  float* kept = nullptr;
  float* temporaries = nullptr;
  const Table* tables = nullptr;
  const Texture* const* textures = nullptr;

  float* target(const Slot& slot) const {
    if (slot.bank == Slot::None) return nullptr;
    return (slot.bank == Slot::Temporary ? temporaries : kept) + slot.index * kBatch;
  }
  const float* source(const Slot& slot) const {
    return slot.bank == Slot::Input ? inputs[slot.index] + first_sample : target(slot);
  }
};

/// Runs the instructions on `count` samples, a multiple of kMaxLanes up to kBatch, with the best
/// SIMD target.
void execute(std::span<const Instruction> code, const Machine& machine, std::size_t count);

}  // namespace inkcast

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "inkcast/expr/node.h"

namespace inkcast {

/// A component of a named Input or Param.
struct Leaf {
  std::string name;
  int index = 0;
};

/// Where a tape keeps a value.
struct Slot {
  enum Bank : std::uint8_t {
    None,
    Uniform,  ///< One number for all samples.
    Input,
    Kept,  ///< Lasts from the shared stage through all variants.
    Temporary,
  };
  Bank bank = None;
  std::uint32_t index = 0;
};

struct Instruction {
  static constexpr int kMostOperands = 6;

  Op op = Op::Copy;
  /// As many as the op takes. A MulAdd or NegMulAdd may have more, and its third is then their sum
  /// of products: c * d, c * d + e, or c * d + e * f. Only a product's first factor may be uniform.
  std::uint8_t operands = 0;
  std::uint32_t resource = 0;
  std::array<Slot, kMostOperands> args;
  std::array<Slot, 4> results;  ///< Only a Gather or Sample has more than the first.
};

/// A graph with its duplicates merged, as three straight lists of instructions.
///
/// An instruction's stage depends on which parameters are swept. Its arithmetic does not, so a
/// variant of a sweep has the same bits as when it is run alone.
struct Tape {
  static constexpr std::size_t kMaxNodes = 200000;

  /// A step in the variant stage between a uniform and a kept value, by their slots.
  struct Gate {
    std::uint32_t edge;
    std::uint32_t value;
    std::optional<std::uint32_t> slope;  ///< Kept too. A hard step has none.
  };

  Tape(std::span<const NodePtr> roots, const std::function<bool(const Node& param)>& is_swept);

  /// The instructions as text, one a line.
  std::string listing() const;

  std::vector<Instruction> uniform;  ///< Run once for each variant, on no sample.
  std::vector<Instruction> shared;   ///< Run once for each sample, for all variants.
  std::vector<Instruction> variant;  ///< Run for each sample of each variant.
  std::vector<Slot> outputs;         ///< Never in the Uniform bank.
  /// Where anything is swept, all that the variant stage knows of a sample is in the Kept bank: it
  /// passes through these gates, or is one of these slots.
  std::vector<Gate> gates;
  std::vector<std::uint32_t> ungated;
  bool swept = false;

  std::vector<Leaf> inputs;
  /// The uniforms are the params, then the constants, then what `uniform` computes.
  std::vector<Leaf> params;
  std::vector<float> constants;
  std::vector<std::string> tables;
  std::vector<std::string> textures;
  std::uint32_t uniform_count = 0;
  std::uint32_t kept_count = 0;
  std::uint32_t temporary_count = 0;
};

}  // namespace inkcast

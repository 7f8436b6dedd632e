#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/expr/flats.h"
#include "inkcast/expr/machine.h"
#include "inkcast/expr/tape.h"

namespace inkcast {

/// A parameter's value in each variant: `first[variant * stride]`.
struct Values {
  const float* first;
  std::size_t stride = 0;
};

/// What a tape's names stand for. Each throws for a name that it does not know.
class Bindings {
 public:
  virtual ~Bindings() = default;
  virtual Values param(const Leaf& leaf) const = 0;
  virtual Table table(const std::string& name) const = 0;
  virtual const Texture& texture(const std::string& name) const = 0;
};

/// A tape with its names bound and its uniforms worked out for each variant.
struct Program {
  Program(std::shared_ptr<const Tape> code, const Bindings& bindings, std::size_t variants);

  std::shared_ptr<const Tape> tape;
  std::size_t variant_count;
  std::vector<float> uniforms;
  std::vector<Table> tables;
  std::vector<const Texture*> textures;
};

/// Runs a program on a list of samples. Reusing one reuses its memory.
class Evaluator {
 public:
  /// Gets the outputs for samples [first, first + count), each readable up to padded(count).
  using Sink = std::function<void(std::size_t first, std::size_t count, const float* const*)>;

  /// Runs the shared stage. `inputs` follow the tape's, are aligned to 64 bytes, hold sound values
  /// up to padded(count), and last until the final `run`.
  void start(const Program& program, std::span<const float* const> inputs, std::size_t count);
  void run(std::size_t variant, const Sink& sink);

  /// A variant's outputs, with some equal samples given once.
  struct Packed {
    /// Each is aligned, and readable up to padded(count) and a group beyond.
    const float* const* outputs;
    std::size_t count;
    const Packing* groups;
  };
  /// The result lasts until the next call.
  Packed run_packed(std::size_t variant);

 private:
  void run_stage(std::span<const Instruction> code, std::size_t variant, float* kept,
                 std::size_t count, const Sink& sink);

  const Program* program_ = nullptr;
  std::vector<const float*> inputs_;
  std::vector<const float*> outputs_;
  std::size_t count_ = 0;
  Buffer<float> kept_;
  Buffer<float> temporaries_;
  bool has_flats_ = false;
  Flats flats_;
  std::vector<Packing> groups_;
  Buffer<float> results_;
};

}  // namespace inkcast

#include "inkcast/expr/program.h"

#include <utility>

#include "inkcast/core/simd.h"

namespace inkcast {
namespace {

/// Makes room without keeping what was there.
void reserve(Buffer<float>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer = Buffer<float>(size);
}

}  // namespace

Program::Program(std::shared_ptr<const Tape> code, const Bindings& bindings, std::size_t variants)
    : tape(std::move(code)), uniforms(variants * tape->uniform_count) {
  for (const std::string& name : tape->tables) tables.push_back(bindings.table(name));
  for (const std::string& name : tape->textures) textures.push_back(&bindings.texture(name));

  const std::string texels = "texels.";
  std::vector<Values> given;
  for (const Leaf& leaf : tape->params) {
    if (leaf.name.starts_with(texels)) {
      const Texture::Level& top = bindings.texture(leaf.name.substr(texels.size())).levels()[0];
      given.push_back({leaf.index == 0 ? &top.width : &top.height});
    } else {
      given.push_back(bindings.param(leaf));
    }
  }
  for (const float& constant : tape->constants) given.push_back({&constant});

  // The uniform stage runs on the same machine as the others, with a variant in each lane.
  const std::size_t width = tape->uniform_count;
  Buffer<float> lanes(width * kBatch);
  const Machine machine{.kept = lanes.data()};
  for (std::size_t first = 0; first < variants; first += kBatch) {
    const std::size_t count = std::min(kBatch, variants - first);
    for (std::size_t k = 0; k < given.size(); ++k) {
      for (std::size_t i = 0; i < padded(count); ++i) {
        lanes[k * kBatch + i] = given[k].first[(first + std::min(i, count - 1)) * given[k].stride];
      }
    }
    execute(tape->uniform, machine, padded(count));
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t k = 0; k < width; ++k)
        uniforms[(first + i) * width + k] = lanes[k * kBatch + i];
    }
  }
}

Machine Evaluator::machine_for(std::size_t variant, std::size_t first) {
  const Tape& tape = *program_->tape;
  return {.uniforms = program_->uniforms.data() + variant * tape.uniform_count,
          .inputs = inputs_.data(),
          .first_sample = first,
          .kept = kept_.data() + first * tape.kept_count,
          .temporaries = temporaries_.data(),
          .tables = program_->tables.data(),
          .textures = program_->textures.data()};
}

void Evaluator::start(const Program& program, std::span<const float* const> inputs,
                      std::size_t count) {
  const Tape& tape = *program.tape;
  program_ = &program;
  inputs_.assign(inputs.begin(), inputs.end());
  outputs_.resize(tape.outputs.size());
  count_ = count;
  reserve(kept_, (count + kBatch - 1) / kBatch * kBatch * tape.kept_count);
  reserve(temporaries_, kBatch * tape.temporary_count);
  for (std::size_t first = 0; first < count && !tape.shared.empty(); first += kBatch) {
    execute(tape.shared, machine_for(0, first), padded(std::min(kBatch, count - first)));
  }
}

void Evaluator::run(std::size_t variant, const Sink& sink) {
  const Tape& tape = *program_->tape;
  for (std::size_t first = 0; first < count_; first += kBatch) {
    const std::size_t count = std::min(kBatch, count_ - first);
    const Machine machine = machine_for(variant, first);
    execute(tape.variant, machine, padded(count));
    for (std::size_t k = 0; k < outputs_.size(); ++k) outputs_[k] = machine.source(tape.outputs[k]);
    sink(first, count, outputs_.data());
  }
}

}  // namespace inkcast

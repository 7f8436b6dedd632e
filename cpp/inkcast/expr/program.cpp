#include "inkcast/expr/program.h"

#include <utility>

#include "inkcast/core/simd.h"

namespace inkcast {
namespace {

/// Fewer variants do not repay a survey for flat groups.
constexpr std::size_t kManyVariants = 8;

/// Makes room without keeping what was there.
void reserve(Buffer<float>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer = Buffer<float>(size);
}

}  // namespace

Program::Program(std::shared_ptr<const Tape> code, const Bindings& bindings, std::size_t variants)
    : tape(std::move(code)), variant_count(variants), uniforms(variants * tape->uniform_count) {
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

void Evaluator::run_stage(std::span<const Instruction> code, std::size_t variant, float* kept,
                          std::size_t count, const Sink& sink) {
  const Tape& tape = *program_->tape;
  for (std::size_t first = 0; first < count; first += kBatch) {
    const Machine machine{.uniforms = program_->uniforms.data() + variant * tape.uniform_count,
                          .inputs = inputs_.data(),
                          .first_sample = first,
                          .kept = kept + kept_offset(tape, 0, first),
                          .temporaries = temporaries_.data(),
                          .tables = program_->tables.data(),
                          .textures = program_->textures.data()};
    const std::size_t some = std::min(kBatch, count - first);
    execute(code, machine, padded(some));
    if (!sink) continue;
    for (std::size_t k = 0; k < outputs_.size(); ++k) outputs_[k] = machine.source(tape.outputs[k]);
    sink(first, some, outputs_.data());
  }
}

void Evaluator::start(const Program& program, std::span<const float* const> inputs,
                      std::size_t count) {
  const Tape& tape = *program.tape;
  program_ = &program;
  inputs_.assign(inputs.begin(), inputs.end());
  outputs_.resize(tape.outputs.size());
  count_ = count;
  reserve(kept_, kept_size(tape, count));
  reserve(temporaries_, kBatch * tape.temporary_count);
  if (!tape.shared.empty()) run_stage(tape.shared, 0, kept_.data(), count, nullptr);
  has_flats_ = tape.swept && program.variant_count >= kManyVariants && count >= kBatch / 4 &&
               flats_.survey(tape, kept_.data(), count);
  groups_.resize(padded(count) / kGroup);
  for (std::size_t g = 0; g < groups_.size(); ++g) groups_[g] = Packing::whole(g * kGroup);
}

void Evaluator::run(std::size_t variant, const Sink& sink) {
  run_stage(program_->tape->variant, variant, kept_.data(), count_, sink);
}

Evaluator::Packed Evaluator::run_packed(std::size_t variant) {
  const Tape& tape = *program_->tape;
  const float* uniforms = program_->uniforms.data() + variant * tape.uniform_count;
  const std::size_t count = has_flats_ ? flats_.pack(uniforms, groups_) : count_;
  const std::size_t pitch = padded(count);
  reserve(results_, pitch * outputs_.size());
  run_stage(tape.variant, variant, has_flats_ ? flats_.packed() : kept_.data(), count,
            [this, pitch](std::size_t first, std::size_t some, const float* const* values) {
              for (std::size_t k = 0; k < outputs_.size(); ++k) {
                std::copy_n(values[k], padded(some), &results_[k * pitch + first]);
              }
            });
  for (std::size_t k = 0; k < outputs_.size(); ++k) outputs_[k] = &results_[k * pitch];
  return {outputs_.data(), count, groups_.data()};
}

}  // namespace inkcast

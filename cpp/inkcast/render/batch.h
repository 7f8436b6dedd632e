#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "inkcast/core/simd.h"
#include "inkcast/render/field.h"
#include "inkcast/render/shader.h"

namespace inkcast {

/// Pixels are shaded in runs of one widest vector.
constexpr int kRun = kMaxLanes;
constexpr unsigned kWholeRun = (1U << kRun) - 1;

/// One tile of one pass, with the frame's fields on it.
struct Source {
  Source(const View& view, const Pass& pass, std::size_t index, float sample_sharpness = 1);

  /// The place in the picture of a pixel's sample, or of a listed hit.
  Vec2f place_of(int pixel) const {
    return origin + Eigen::Vector2i(pixel % kTileWidth, pixel / kTileWidth).cast<float>();
  }
  Vec2f place_of(const ListedHit& hit) const;

  const Tile* tile;
  Vec2f origin;
  float sharpness;
  std::vector<const FieldTile*> fields;
};

/// Those of kRun neighbouring centres whose bits are set.
struct Run {
  const Source* source;
  std::uint16_t pixel;
  std::uint16_t lanes;
};

/// A sample that is not simply a pixel's centre.
struct Fragment {
  Hit hit;
  Vec2f place;
  float sharpness = 1;  ///< The reciprocal of the width that it stands for, in pixels.
  /// Where its fields come from: that entry of the list if `listed` is not -1; else that subsample
  /// of the pixel if it is not -1; else the centre. With no source they are all full.
  const Source* source = nullptr;
  std::int32_t listed = -1;
  std::uint16_t pixel = 0;
  std::int8_t subsample = -1;
};

/// The samples that one kernel shades: every lane of each run, and then the fragments.
struct Batch {
  std::size_t size() const { return runs.size() * kRun + fragments.size(); }

  std::uint32_t key = 0;
  std::vector<Run> runs;
  std::vector<Fragment> fragments;
};

/// Sorts samples into batches by a key. Reusing one reuses its memory.
class Batches {
 public:
  void clear();
  /// The place in `all()` of the key's batch, which starts empty.
  std::size_t place_of(std::uint32_t key) {
    const bool known =
        key < places_.size() && places_[key] < used_ && batches_[places_[key]].key == key;
    return known ? places_[key] : begin(key);
  }
  Batch& operator[](std::uint32_t key) { return batches_[place_of(key)]; }
  std::span<Batch> all() { return std::span(batches_).first(used_); }

  /// Adds the centres in `pixels` as runs, each to the batch of `keys[its draw]`, and then calls
  /// `added(place in all(), run)`.
  template <class Added>
  void add_centres(const Source& source, const PixelMask& pixels,
                   std::span<const std::uint32_t> keys, const Added& added) {
    for (int pixel = 0; pixel < kTilePixels; pixel += kRun) {
      const std::uint32_t* tags = &source.tile->tag[pixel];
      for (unsigned left = pixels.bits(pixel, kRun); left != 0;) {
        const std::uint32_t tag = tags[std::countr_zero(left)];
        const std::uint32_t key = keys[tag & ~Hit::kFlipped];
        std::uint32_t others = 0;

#pragma GCC unroll 1
        for (int i = 0; i < kRun; ++i)
          others |= (tags[i] ^ tag) & ((left & kLaneBits[i]) != 0 ? ~0U : 0U);
        unsigned lanes = left;
        each_bit(others != 0 ? left : 0, [&](int i) {
          if (keys[tags[i] & ~Hit::kFlipped] != key) lanes &= ~(1U << i);
        });
        left &= ~lanes;
        const std::size_t place = place_of(key);
        batches_[place].runs.push_back(
            {&source, static_cast<std::uint16_t>(pixel), static_cast<std::uint16_t>(lanes)});
        added(place, batches_[place].runs.back());
      }
    }
  }

 private:
  std::size_t begin(std::uint32_t key);

  std::vector<Batch> batches_;
  std::vector<std::uint32_t> places_;  ///< By key; stale unless that batch has the key.
  std::size_t used_ = 0;
};

/// Runs a kernel on a batch, filling in only the columns that it reads.
class BatchRunner {
 public:
  void start(const Kernel& kernel, const Batch& batch);
  Evaluator::Packed run(std::size_t variant) { return evaluator_.run_packed(variant); }

  /// Runs the first variant, and calls `on_run(run, outputs, at)` for each run, whose values are
  /// `outputs[k][at + lane]`, and `on_fragment(its index, outputs, at)` for each fragment.
  template <class OnRun, class OnFragment>
  void visit(const Kernel& kernel, const Batch& batch, const OnRun& on_run,
             const OnFragment& on_fragment) {
    start(kernel, batch);
    const std::size_t dense = batch.runs.size() * kRun;
    evaluator_.run(0, [&](std::size_t first, std::size_t count, const float* const* outputs) {
      for (std::size_t at = 0; at < count; at += first + at < dense ? kRun : 1) {
        if (first + at < dense) {
          on_run(batch.runs[(first + at) / kRun], outputs, at);
        } else {
          on_fragment(first + at - dense, outputs, at);
        }
      }
    });
  }

 private:
  Buffer<float> columns_;
  std::vector<const float*> pointers_;
  Evaluator evaluator_;
};

/// A shader bound to each part of a View's scene, for work that has one variant.
struct PartKernels {
  PartKernels(const View& view, const Shader& shader, Filtering filtering,
              const Arguments& arguments = {}, const Lighting& lighting = {});

  const Kernel& operator[](std::uint32_t part) const { return *kernels[part]; }

  std::vector<std::unique_ptr<Kernel>> kernels;
  std::vector<std::uint32_t> keys;  ///< Each draw's part.
};

/// The scratch memory of one tile's work.
struct Workbench {
  Batches batches;
  BatchRunner runner;
};

/// Evaluates `kernels` on fragments that have no source, into a row of `values` for each.
void evaluate_fragments(const PartKernels& kernels, std::span<const Fragment> fragments,
                        std::span<float> values);

/// Evaluates `kernels` at a tile's centres, into a plane for each output.
void evaluate_centres(const PartKernels& kernels, const Source& source,
                      std::span<Plane<float>> planes);

}  // namespace inkcast

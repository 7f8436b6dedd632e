#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "inkcast/render/batch.h"
#include "inkcast/render/frame.h"

namespace inkcast {

/// Where a run's samples go in a tile, and which of its lanes.
struct RunTarget {
  std::uint16_t pixel;
  std::uint16_t lanes;
};

/// How one tile's pixels come from shaded samples. It is the same for every variant of a Job.
///
/// Most pixels are just their centre's colour. The rest are *mixed*: a weighted sum of samples,
/// over the background. Reusing a plan reuses its memory.
class TilePlan {
 public:
  /// Adds `weight` times a sample's colour to a mixed pixel.
  struct Term {
    std::uint32_t sample;
    std::uint32_t slot;
    float weight;
  };
  /// What becomes of one batch's colours.
  struct Uses {
    std::vector<RunTarget> direct;  ///< One for each run.
    std::vector<Term> terms;
    std::vector<Term> of_fragments;
  };

  void make(const Frame& frame, std::size_t tile);

  /// A batch's key is its place in `Frame::kernels`.
  std::span<Batch> batches() { return batches_.all(); }
  const Uses& uses(std::size_t batch) const { return uses_[batch]; }
  /// The pixel in each slot, and the sum of its weights.
  std::span<const std::uint16_t> mixed() const { return mixed_; }
  std::span<const float> cover() const { return cover_; }

 private:
  /// The ink on one pixel: each subsample's depth and opacity.
  struct Inked {
    Subsamples depth;
    Subsamples opacity;
  };

  void add_pass(const Pass& pass, const Frame::PassData& data, std::size_t tile);
  void add_centre(const Source& source, std::size_t batch, std::uint32_t sample, int pixel);
  void add_listed(const Source& source, int pixel, std::span<const ListedHit> hits);
  /// Adds the ink of a pixel, of which `open` reaches the camera at each subsample.
  void add_ink(int pixel, const Source& source, const Subsamples& open);
  Inked ink_at(int pixel) const;
  const Frame::Inking& inking_of(std::uint32_t owner) const;

  Uses& uses_of(std::size_t batch);
  Term term(std::uint32_t sample, int pixel, float weight);
  void add_fragment(std::uint32_t kernel, const Fragment& fragment, int pixel, float weight);

  const Frame* frame_ = nullptr;
  const Frame::PassData* pass_ = nullptr;
  float pass_weight_ = 1;
  std::deque<Source> sources_;
  Batches batches_;
  std::vector<Uses> uses_;
  std::size_t uses_begun_ = 0;
  PixelMask has_slot_;
  Plane<std::uint16_t> slots_;
  std::vector<std::uint16_t> mixed_;
  std::vector<float> cover_;
  InkTile ink_;
};

}  // namespace inkcast

#include "inkcast/render/plan.h"

#include <algorithm>
#include <cmath>

#include "inkcast/core/lookahead.h"
#include "inkcast/core/vectorised.h"

namespace inkcast {
namespace {

constexpr float kShare = 1.0F / kSubsamples;

/// Depth's change per pixel along an axis: the gentler of its one-sided differences.
float depth_slope(const Tile& tile, int pixel, int at, int end, int step) {
  const float before = at > 0 ? tile.depth[pixel] - tile.depth[pixel - step] : kFar;
  const float after = at + 1 < end ? tile.depth[pixel + step] - tile.depth[pixel] : kFar;
  const float slope = std::abs(before) < std::abs(after) ? before : after;
  return std::isfinite(slope) ? slope : 0;
}

}  // namespace

void TilePlan::make(const Frame& frame, std::size_t tile) {
  frame_ = &frame;
  pass_weight_ = 1 / static_cast<float>(frame.passes.size());
  sources_.clear();
  batches_.clear();
  uses_begun_ = 0;
  has_slot_ = {};
  mixed_.clear();
  cover_.clear();
  for (std::size_t k = 0; k < frame.passes.size(); ++k) {
    vectorised([&] { add_pass(frame.view.passes()[k], frame.passes[k], tile); });
  }
  for (std::size_t batch = 0; batch < batches().size(); ++batch) {
    Uses& uses = uses_[batch];
    for (Term term : uses.of_fragments) {
      term.sample += batches()[batch].runs.size() * kRun;
      uses.terms.push_back(term);
    }
  }
}

void TilePlan::add_pass(const Pass& pass, const Frame::PassData& data, std::size_t tile) {
  pass_ = &data;
  Source& source = sources_.emplace_back(frame_->view, pass, tile, 1 / std::sqrt(pass_weight_));
  if (source.tile != nullptr) {
    prefetch(std::span(source.tile->list));
    for (const auto& field : data.fields) prefetch(std::span((*field)[tile].get(), 1));
  }
  ink_.touched = {};
  for (const Frame::Inking& inking : data.inkings) inking.raster.draw(pass, tile, ink_);

  PixelMask bare = ink_.touched;
  if (source.tile != nullptr) {
    const Tile& hits = *source.tile;
    PixelMask mixed = frame_->passes.size() > 1 ? hits.hit : ink_.touched;
    for (const auto& field : data.fields) {
      source.fields.push_back((*field)[tile].get());
      mixed |= source.fields.back()->split;
    }
    const auto use = [&](std::size_t batch, const Run& run) {
      const unsigned lanes = run.lanes & mixed.bits(run.pixel, kRun);
      const auto first = static_cast<std::uint32_t>(uses_of(batch).direct.size() * kRun);
      uses_[batch].direct.push_back({run.pixel, static_cast<std::uint16_t>(run.lanes & ~lanes)});
      const int pixel = run.pixel;
      each_bit(lanes, [&](int i) { add_centre(source, batch, first + i, pixel + i); });
    };
    batches_.add_centres(source, hits.hit.without(hits.listed), frame_->surface_of_draw, use);

    auto next = hits.list.begin();
    hits.listed.each([&](int pixel) {
      const auto first = next;
      while (next != hits.list.end() && next->pixel == pixel) ++next;
      add_listed(source, pixel, {first, next});
    });
    bare = bare.without(hits.hit).without(hits.listed);
  }
  bare.each([&](int pixel) { add_ink(pixel, source, ink_at(pixel).opacity); });
}

/// A pixel with one opaque hit, which ink or a shadow's edge may divide.
void TilePlan::add_centre(const Source& source, std::size_t batch, std::uint32_t sample,
                          int pixel) {
  const Tile& tile = *source.tile;
  Subsamples shown;
  shown.fill(1);
  if (ink_.touched.has(pixel)) {
    const bool sloped = frame_->view.is_auto();
    const float dx = sloped ? depth_slope(tile, pixel, pixel % kTileWidth, kTileWidth, 1) : 0;
    const float dy =
        sloped ? depth_slope(tile, pixel, pixel / kTileWidth, kTileHeight, kTileWidth) : 0;
    Inked ink = ink_at(pixel);
    for (int s = 0; s < kSubsamples; ++s) {
      const float depth = tile.depth[pixel] + dx * kSubsampleX[s] + dy * kSubsampleY[s];
      ink.opacity[s] = ink.depth[s] < depth ? ink.opacity[s] : 0;
      shown[s] = 1 - ink.opacity[s];
    }
    add_ink(pixel, source, ink.opacity);
  }
  const auto share_of = [&shown](unsigned subsamples) {
    float sum = 0;
    each_bit(subsamples, [&](int s) { sum += shown[s]; });
    return sum * kShare;
  };

  // Subsamples that see the same of every light are shaded as one, at their middle.
  const FieldTile::Split* first_split = nullptr;
  for (unsigned left = kAllSubsamples; left != 0;) {
    const int leader = std::countr_zero(left);
    unsigned group = left;
    for (const FieldTile* field : source.fields) {
      if (!field->split.has(pixel)) continue;
      first_split = &field->split_at(pixel);
      const auto& values = first_split->values;
      for (int s = 0; s < kSubsamples; ++s) group &= values[s] == values[leader] ? ~0U : ~(1U << s);
    }
    left &= ~group;
    const float weight = share_of(group);
    if (first_split == nullptr) {
      uses_[batch].terms.push_back(term(sample, pixel, weight));
      continue;
    }
    const auto& set = kSubsampleSets[group];
    const Vec2f middle(set.x, set.y);
    const auto& slopes = first_split->slopes;
    Hit hit = tile.at(pixel);
    hit.u += slopes[0] * middle.x() + slopes[3] * middle.y();
    hit.v += slopes[1] * middle.x() + slopes[4] * middle.y();
    hit.depth += slopes[2] * middle.x() + slopes[5] * middle.y();
    add_fragment(frame_->surface_of_draw[hit.draw()],
                 {hit, source.place_of(pixel) + middle, set.sharpness * set.sharpness, &source, -1,
                  static_cast<std::uint16_t>(pixel), static_cast<std::int8_t>(leader)},
                 pixel, weight);
  }
}

void TilePlan::add_listed(const Source& source, int pixel, std::span<const ListedHit> hits) {
  const bool inked = ink_.touched.has(pixel);
  const Inked ink = inked ? ink_at(pixel) : Inked{};
  Subsamples open = ink.opacity;
  for (const ListedHit& hit : hits) {
    float shown = 0;
    each_bit(hit.subsamples, [&](int s) {
      const bool before_ink = hit.depth <= ink.depth[s];
      shown += before_ink ? 1 : 1 - ink.opacity[s];
      open[s] -= before_ink ? hit.weight * ink.opacity[s] : 0;
    });
    const float sharpness = source.sharpness * kSubsampleSets[hit.subsamples].sharpness;
    add_fragment(frame_->surface_of_draw[hit.draw()],
                 {hit.point(), source.place_of(hit), sharpness, &source,
                  static_cast<std::int32_t>(&hit - source.tile->list.data())},
                 pixel, hit.weight * shown * kShare);
  }
  if (inked) add_ink(pixel, source, open);
}

const Frame::Inking& TilePlan::inking_of(std::uint32_t owner) const {
  return *--std::ranges::upper_bound(pass_->inkings, owner, {}, &Frame::Inking::first_owner);
}

TilePlan::Inked TilePlan::ink_at(int pixel) const {
  const InkTile::Pixel& ink = ink_.pixels[pixel];
  Inked result{ink.depth, {}};
  for (int s = 0; s < kSubsamples; ++s) result.opacity[s] = ink.depth[s] < kFar ? 1 : 0;
  for (int s = 0; s < kSubsamples && !frame_->view.world().opaque(); ++s) {
    if (result.opacity[s] == 0) continue;
    const Frame::Inking& inking = inking_of(ink.owner[s]);
    result.opacity[s] = inking.raster.ribbons().opacities[ink.owner[s] - inking.first_owner];
  }
  return result;
}

/// The ink of each outline on a pixel takes its colour from one point of the surface.
void TilePlan::add_ink(int pixel, const Source& source, const Subsamples& open) {
  const auto& owners = ink_.pixels[pixel].owner;
  unsigned left = 0;
  for (int s = 0; s < kSubsamples; ++s) left |= open[s] > 0 ? 1U << s : 0;
  while (left != 0) {
    const std::uint32_t owner = owners[std::countr_zero(left)];
    const Frame::Inking& inking = inking_of(owner);
    const Buffer<PictureEdge>& edges = inking.raster.ribbons().edges;
    float weight = 0;
    each_bit(left, [&](int s) {
      if (owners[s] - inking.first_owner >= edges.size()) return;
      weight += open[s] * kShare;
      left &= ~(1U << s);
    });
    const PictureEdge& edge = edges[owner - inking.first_owner];
    const Vec2f place = source.place_of(pixel);
    const Vec2f span = edge.ends[1] - edge.ends[0];
    const float along = (place - edge.ends[0]).dot(span) / std::max(span.squaredNorm(), 1e-12F);
    const Hit hit = edge.hit_at(std::clamp(along, 0.0F, 1.0F), frame_->view.lens().orthographic);
    add_fragment(frame_->surface_of_draw[hit.draw()] + 1 + inking.outline, {hit, place}, pixel,
                 weight);
  }
}

TilePlan::Uses& TilePlan::uses_of(std::size_t batch) {
  if (batch == uses_begun_) {
    if (uses_begun_++ == uses_.size()) uses_.emplace_back();
    uses_[batch].direct.clear();
    uses_[batch].terms.clear();
    uses_[batch].of_fragments.clear();
  }
  return uses_[batch];
}

TilePlan::Term TilePlan::term(std::uint32_t sample, int pixel, float weight) {
  if (!has_slot_.has(pixel)) {
    has_slot_.set(pixel);
    slots_[pixel] = mixed_.size();
    mixed_.push_back(pixel);
    cover_.push_back(0);
  }
  cover_[slots_[pixel]] += weight * pass_weight_;
  return {sample, slots_[pixel], weight * pass_weight_};
}

void TilePlan::add_fragment(std::uint32_t kernel, const Fragment& fragment, int pixel,
                            float weight) {
  if (weight <= 0) return;
  const std::size_t place = batches_.place_of(kernel);
  std::vector<Fragment>& fragments = batches()[place].fragments;
  uses_of(place).of_fragments.push_back(term(fragments.size(), pixel, weight));
  fragments.push_back(fragment);
}

}  // namespace inkcast

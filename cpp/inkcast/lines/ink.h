#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "inkcast/trace/edges.h"
#include "inkcast/trace/view.h"

// Outlines that are drawn at a View's own subsamples, so that they meet surfaces with no gap.

namespace inkcast {

using InkSettings = std::map<std::string, float>;

/// Which side of its edges an outline lies on, and what hides it.
enum class InkRule : std::uint8_t {
  /// Outside the edge, leaning away from the camera; nearer surfaces hide it.
  Shell,
  /// Half on each side, over everything.
  Over,
  /// On the side of the edge's face, over everything.
  Inside,
  /// On the given subsamples of the one pixel at which each edge lies, over everything.
  Dots,
};

/// The subsamples that an outline is kept to, by what they show.
enum class InkMask : std::uint8_t { Anywhere, OnItsObject, OffItsObject, Background };

/// The edges that one outline draws along.
struct Ribbons {
  InkRule rule = InkRule::Shell;
  InkMask mask = InkMask::Anywhere;
  Buffer<PictureEdge> edges;
  std::vector<float> opacities;
  std::vector<std::array<float, 2>> scales;  ///< Of the widths. It may be empty.
  std::vector<std::uint8_t> subsamples;      ///< For InkRule::Dots.
  /// In pixels, at both ends of each edge. The renderer fills them in, from the outline's graph.
  std::vector<std::array<float, 2>> widths;
};

/// The nearest ink at each subsample of a tile.
struct InkTile {
  struct Pixel {
    alignas(32) Subsamples depth;
    std::array<std::uint32_t, kSubsamples> owner;
  };

  PixelMask touched;  ///< The rest of `pixels` is stale.
  Plane<Pixel> pixels;
};

/// Draws ribbons into tiles.
class RibbonRaster {
 public:
  /// An edge's ink is owned by `first_owner` plus its index.
  RibbonRaster(const View& view, Ribbons ribbons, std::uint32_t first_owner);

  const Ribbons& ribbons() const { return ribbons_; }
  bool reaches(std::size_t tile) const { return !bins_.near(tile).empty(); }
  void draw(const Pass& pass, std::size_t tile, InkTile& ink) const;

 private:
  void draw_edges(const Pass& pass, std::size_t tile, InkTile& ink) const;

  const View* view_;
  Ribbons ribbons_;
  std::uint32_t first_owner_;
  EdgeBins bins_;
};

}  // namespace inkcast

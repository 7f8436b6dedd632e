#pragma once

#include <cstdint>
#include <vector>

#include "inkcast/lines/chains.h"
#include "inkcast/lines/segment.h"

namespace inkcast {

enum class Seen : std::uint8_t {
  Visible,
  Hidden,
  /// On a hollow contour that only its own fold hides. On a coarse mesh that may be a mere kink.
  Doubtful,
  /// On a contour whose hits cancel, but that does not come clear of the mesh when moved outwards.
  /// It is near a junction if it leads to a visible part, and else an artefact inside the solid.
  Likely,
  /// On the rim of what the smooth surface covers, though the mesh is in the way. It closes a gap
  /// if it leads to a visible part, and else bounds a hole that one bad normal makes.
  Rim,
};

inline bool unsure(Seen seen) { return seen != Seen::Visible && seen != Seen::Hidden; }

/// A stretch of a segment, between two shares of the way along it, that is seen or hidden whole.
/// `from` exceeds `to` where its chain runs through the segment backwards.
struct Stretch {
  std::uint32_t segment;
  float from;
  float to;
  Seen seen;
  Link link;
};

/// The lines of a few objects. No stroke passes from one object to another, so sheaves are worked
/// on side by side.
struct Sheaf {
  Segments segments;  ///< Clipped to the picture.
  Chains chains{std::span<const End>()};
  std::vector<Stretch> stretches;  ///< In the chains' order.
};

}  // namespace inkcast

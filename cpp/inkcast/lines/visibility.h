#pragma once

#include <span>
#include <vector>

#include "inkcast/lines/chains.h"
#include "inkcast/lines/crossings.h"
#include "inkcast/lines/sight.h"

namespace inkcast {

/// A stretch of a segment, between two shares of the way along it, that is seen or hidden whole.
/// `from` exceeds `to` where its chain runs through the segment backwards.
struct Stretch {
  std::uint32_t segment;
  float from;
  float to;
  Seen seen;
  bool starts_chain;
  bool starts_loop;
};

Projected project(const Lens& lens, const Segment& segment);

/// Divides chains of clipped segments into seen and hidden stretches, in the chains' order.
/// `crossings` holds the outlines that may hide a plain segment, then those for a smooth one.
///
/// Segments are cut where an outline crosses them, and one ray judges each piece. A segment that
/// passes through a surface is cut finely, and the place is sought by bisection.
std::vector<Stretch> split_by_sight(const Lens& lens, const LineSight& sight,
                                    const Segments& segments, const Chains& chains,
                                    const std::array<Crossings, 2>& crossings);

}  // namespace inkcast

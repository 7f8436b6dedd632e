#pragma once

#include <array>

#include "inkcast/lines/crossings.h"
#include "inkcast/lines/sheaf.h"
#include "inkcast/lines/sight.h"

namespace inkcast {

/// Fills in a sheaf's stretches. `crossings` holds the outlines that may hide a plain segment, then
/// those for a smooth one.
///
/// What is seen of a chain changes only where an outline crosses it, where its surface turns, or
/// where it passes through another. Between such places, rays judge the first and the last piece,
/// and the others only if those differ. A segment that passes through a surface is cut finely, and
/// the place is sought by bisection.
void split_by_sight(const Lens& lens, const LineSight& sight,
                    const std::array<Crossings, 2>& crossings, Sheaf& sheaf);

}  // namespace inkcast

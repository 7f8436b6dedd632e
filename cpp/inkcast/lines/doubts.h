#pragma once

#include <span>

#include "inkcast/lines/visibility.h"

namespace inkcast {

/// Makes every stretch Visible or Hidden. One that its rays left unsure is decided by those that
/// it leads to, along its chain or in the picture.
void settle_doubts(const Lens& lens, const Segments& segments, std::span<Stretch> stretches);

}  // namespace inkcast

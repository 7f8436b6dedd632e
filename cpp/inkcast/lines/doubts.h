#pragma once

#include <span>

#include "inkcast/lines/sheaf.h"
#include "inkcast/scene/camera.h"

namespace inkcast {

/// Makes every stretch Visible or Hidden. One that its rays left unsure is decided by those that
/// it leads to, along its chain or in the picture.
void settle_doubts(const Lens& lens, std::span<Sheaf> sheaves);

}  // namespace inkcast

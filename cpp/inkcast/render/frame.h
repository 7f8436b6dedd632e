#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "inkcast/lines/ink.h"
#include "inkcast/render/field.h"
#include "inkcast/render/job.h"
#include "inkcast/render/shader.h"
#include "inkcast/render/visibility.h"

namespace inkcast {

/// A Job made ready for a View: all that its tiles share.
struct Frame {
  /// One outline of one look, on one pass.
  struct Inking {
    RibbonRaster raster;
    std::uint32_t first_owner;
    std::size_t outline;  ///< Its place among the look's.
  };
  struct PassData {
    std::vector<std::shared_ptr<const Field>> fields;
    std::vector<Inking> inkings;  ///< In their owners' order.
  };

  Frame(const View& seen, Visibility& visibility, const Job& wanted);

  /// Whether any surface or ink might show in a tile.
  bool shows(std::size_t tile) const;

  const View& view;
  const Job& job;
  /// For each look and part that go together: the surface's kernel, then one for each outline.
  std::vector<std::unique_ptr<Kernel>> kernels;
  std::vector<std::uint32_t> surface_of_draw;
  std::vector<PassData> passes;
};

}  // namespace inkcast

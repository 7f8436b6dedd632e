#pragma once

#include <functional>
#include <string>

#include "inkcast/lines/image_edges.h"
#include "inkcast/lines/ink.h"

namespace inkcast {

/// What an outline method may ask for.
struct InkRequest {
  const View& view;
  const Pass& pass;
  const InkSettings& settings;
  /// Whether a draw has this outline.
  std::function<bool(std::uint32_t)> wanted;
  /// The pass's normals, worked out when first asked for.
  std::function<const PassNormals&()> normals;
  Vec3f light;  ///< The direction to the first light.
};

/// The edges that the method of that name draws along, with no widths yet.
Ribbons find_ribbons(const std::string& method, const InkRequest& request);

}  // namespace inkcast

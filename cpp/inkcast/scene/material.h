#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "inkcast/core/color.h"
#include "inkcast/scene/texture.h"

namespace inkcast {

/// A texture, and how it lies on a mesh.
struct Map {
  std::shared_ptr<const Texture> texture;
  std::string uv = "uv";                             ///< The attribute that holds the coordinates.
  std::array<float, 6> transform{1, 0, 0, 0, 1, 0};  ///< 2x3, by rows.
};

enum class AlphaMode : std::uint8_t { Opaque, Mask, Blend };

struct Material {
  Rgba color{0.7F, 0.7F, 0.7F, 1};
  Rgb emission{};
  float normal_scale = 1;
  AlphaMode alpha_mode = AlphaMode::Opaque;
  float alpha_cutoff = 0.5F;
  bool double_sided = true;
  /// The renderer knows "color", "normal" and "emission"; shaders may read any.
  std::map<std::string, Map> maps;

  const Map* map(const std::string& name) const {
    const auto found = maps.find(name);
    return found == maps.end() ? nullptr : &found->second;
  }
};

}  // namespace inkcast

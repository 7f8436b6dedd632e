#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "inkcast/core/color.h"
#include "inkcast/lines/ink.h"
#include "inkcast/scene/light.h"
#include "inkcast/scene/texture.h"

// What to draw a View with.

namespace inkcast {

class Shader;

/// The values of a style's parameters in each variant, and its textures.
struct Arguments {
  /// Where each Param's components start in a row of `values`.
  std::map<std::string, std::size_t> offsets;
  std::size_t row_width = 0;
  std::vector<float> values;  ///< One row for each variant.
  std::map<std::string, std::shared_ptr<const Texture>> textures;
};

struct Outline {
  std::string method;  ///< One that `find_ribbons` knows.
  InkSettings settings;
  std::shared_ptr<const Shader> color;
  std::shared_ptr<const Shader> width;  ///< In pixels. The first variant's holds for all.
};

struct Lighting {
  std::vector<Light> lights;
  Rgb ambient{};
};

/// How some of a scene is drawn.
struct Look {
  std::shared_ptr<const Shader> surface;
  std::vector<Outline> outlines;
  Arguments arguments;
  Lighting lighting;
};

/// Variants of a picture that differ only in their parameters' values.
struct Job {
  std::vector<Look> looks;
  std::vector<std::uint32_t> look_of_draw;  ///< Empty where all draws have the first.
  std::size_t variants = 1;
  std::optional<Rgb> background = Rgb{1, 1, 1};  ///< None is transparent.

  std::uint32_t look_of(std::uint32_t draw) const {
    return look_of_draw.empty() ? 0 : look_of_draw[draw];
  }
};

}  // namespace inkcast

#pragma once

#include <span>

#include "inkcast/lines/shape.h"
#include "inkcast/scene/camera.h"

namespace inkcast {

/// The curves at which alpha cuts faces away. Get them from `world.derived`.
struct CutoutBorders {
  /// A piece of such a curve. Its ends are the weights of the face's second and third corners.
  struct Piece {
    std::array<Vec2f, 2> ends;
    std::uint32_t face;
  };

  explicit CutoutBorders(const World& world);

  /// Appends an object's, as borders.
  void place(const World& world, const Shape& shape, Segments& out) const;

 private:
  std::vector<std::vector<Piece>> of_part_;
};

/// Removes the stretches of segments that lie where alpha has cut their faces away. The segments
/// have been clipped to the picture.
void trim_cutouts(const World& world, const Lens& lens, std::span<const Shape> shapes,
                  Segments& segments);

}  // namespace inkcast

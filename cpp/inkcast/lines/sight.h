#pragma once

#include <cstdint>
#include <span>

#include "inkcast/lines/shape.h"
#include "inkcast/scene/camera.h"

namespace inkcast {

enum class Seen : std::uint8_t {
  Visible,
  Hidden,
  /// On a hollow contour that only its own fold hides. On a coarse mesh that may be a mere kink.
  Doubtful,
  /// On a contour whose hits cancel, but that does not come clear of the mesh when moved outwards.
  /// It is near a junction if it leads to a visible part, and else an artefact inside the solid.
  Likely,
};

inline bool stops_rays(const Material& material) {
  return material.alpha_mode == AlphaMode::Opaque && material.double_sided;
}

/// A point of a segment whose visibility is wanted.
struct Glance {
  const Segment* segment;
  Vec3f point;
  Seen seen;
};

struct PiercedEdges;

/// Casts rays from lines to the eye.
///
/// A smooth contour lies a little inside the mesh's own silhouette, often on a back face, where a
/// plain ray would find it hidden. So for *smooth* lines, a ray adds up all that it hits: 1 where
/// the face and the interpolated normal agree on which side is seen, and -1 where they do not. In
/// the strip between silhouette and contour the two sheets cancel. The sum thus changes only on
/// crossing a smooth contour: those close exactly, and other lines end exactly on them.
class LineSight {
 public:
  LineSight(const World& world, const Lens& lens, std::span<const Shape> shapes);

  /// Fills in each `seen`. If any segment is smooth, every shape must have been made so.
  void look(std::span<Glance> glances) const;

  /// Whether a segment may pass through a surface, or behind the cut that the near plane makes in
  /// one. If not, it can be hidden only where it crosses an outline.
  bool may_pierce(const Segment& segment) const;

 private:
  bool meets_surface(const Vec3f& from, const Vec3f& to, const Vec3f& normal) const;
  /// With `outside`, casts plain rays from beyond each segment's `clearance`.
  void cast_all(std::span<Glance> glances, bool outside) const;
  void cast_bundle(std::span<Glance> glances, bool outside) const;

  const World& world_;
  const Lens& lens_;
  std::span<const Shape> shapes_;
  RTCScene scene_;
  const PiercedEdges& pierced_;
  bool plain_;  ///< Whether every face stops every ray.
};

}  // namespace inkcast

#pragma once

#include <cstdint>
#include <span>

#include "inkcast/lines/shape.h"
#include "inkcast/lines/sheaf.h"
#include "inkcast/scene/camera.h"

namespace inkcast {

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
///
/// That fails where a line lies inside a solid, between the two sheets of its strip: as where parts
/// pass through each other. So sums are also taken along the whole line of sight, just to each side
/// of a contour or border. Where that is positive the smooth surface *covers* the picture, and the
/// rim of what is covered is always closed.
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
  struct Sum;
  struct Probe;
  /// A probe for each glance, from `offset(glance)` off its point towards the eye.
  template <class Offset>
  Probe aim(std::span<const Glance> glances, const Offset& offset) const;
  /// Gives the lanes on which `blocks(lane, shape, hit)` held. It is not asked of what is cut out.
  template <class Blocks>
  unsigned cast(const Probe& probe, bool filtered, const Blocks& blocks) const;
  void look_at_bundle(std::span<Glance> glances) const;
  /// Those of the `lanes` that lie on the rim of what is covered by their own shells and those in
  /// their `sums`.
  unsigned on_rim(std::span<const Glance> glances, unsigned lanes, std::span<const Sum> sums) const;

  const World& world_;
  const Lens& lens_;
  std::span<const Shape> shapes_;
  RTCScene scene_;
  const PiercedEdges& pierced_;
  bool plain_;  ///< Whether every face stops every ray.
};

}  // namespace inkcast

#pragma once

#include <cstdint>

#include "inkcast/lines/segment.h"
#include "inkcast/scene/surface.h"
#include "inkcast/scene/topology.h"
#include "inkcast/trace/world.h"

namespace inkcast {

inline bool stops_rays(const Material& material) {
  return material.alpha_mode == AlphaMode::Opaque && material.double_sided;
}

/// A place on an edge, between two welded vertices.
struct EdgePoint {
  std::uint32_t from;
  std::uint32_t to;
  float share;  ///< Of the way from one to the other.
};

/// An object as one eye sees it. Angles and curvature do not survive a stretch, so for an object
/// that is stretched, `mesh` is a stretched copy, with the same vertices and faces.
struct Shape {
  /// `unit_eye` is homogeneous.
  Shape(const World& world, std::uint32_t id, const Vec4f& unit_eye);

  /// Fills `surface` and `surface_eye`.
  void smooth();

  Vec3f unit(std::uint32_t vertex) const {
    return unit_positions != nullptr ? unit_positions[vertex]
                                     : object->to_unit * object->mesh->positions[vertex];
  }
  Vec3f unit(const EdgePoint& point) const {
    if (point.share >= 1) return unit(point.to);
    const Vec3f start = unit(point.from);
    return start + point.share * (unit(point.to) - start);
  }
  /// The weights of a face's second and third corners at a point of unit space.
  Vec2f locate(std::uint32_t face, const Vec3f& point) const;
  /// Whether the eye is on the side of the face's Topology::normals.
  bool facing(std::uint32_t face) const {
    return topology->normals[face].dot(eye.head<3>() - eye.w() * mesh->corner(face, 0)) > 0;
  }
  /// A face's normal on the side of the eye, in unit space.
  Vec3f normal_to_eye(std::uint32_t face) const {
    return rotation * (facing(face) ? topology->normals[face] : Vec3f(-topology->normals[face]));
  }
  const Material& material(std::uint32_t face) const {
    return object->mesh->materials[object->mesh->material_of(face)];
  }
  /// Whether the eye sees the back of a single-sided face.
  bool culled(std::uint32_t face) const {
    return !material(face).double_sided && facing(face) == topology->flipped(face);
  }
  /// N.V, times distance, at a node of the surface. Its zeros are the contours.
  float frontness(std::uint32_t node) const {
    return surface->normals[node].dot(surface->view(node, surface_eye));
  }

  std::uint32_t id;
  const Object* object;
  const Mesh* mesh;
  const Topology* topology;
  const Vec3f* unit_positions;
  Mat3f rotation;  ///< From `mesh` to unit space. It may mirror.
  float size;      ///< The length in unit space of one of `mesh`'s units.
  Vec4f eye;       ///< In `mesh`'s space.
  const SmoothSurface* surface = nullptr;
  Vec4f surface_eye = Vec4f::Zero();
};

/// Where a field that has these values at the ends of a half-edge is zero. Both faces of the edge
/// get the very same answer.
inline EdgePoint zero_on(const Topology& topology, HalfEdge edge, float at_tail, float at_head) {
  const std::uint32_t tail = topology.tail(edge);
  const std::uint32_t head = topology.head(edge);
  return tail < head ? EdgePoint{tail, head, at_tail / (at_tail - at_head)}
                     : EdgePoint{head, tail, at_head / (at_head - at_tail)};
}

}  // namespace inkcast

#pragma once

#include <embree4/rtcore.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "inkcast/core/buffer.h"
#include "inkcast/core/math.h"
#include "inkcast/scene/mesh.h"

namespace inkcast {

struct Instance {
  std::shared_ptr<const Mesh> mesh;
  Affine3d transform = Affine3d::Identity();
};

/// An instance, placed in unit space. Its index is its `object_id`.
struct Object {
  const Mesh* mesh;
  Affine3f to_unit;
  Affine3f from_unit;
  std::uint32_t first_draw;  ///< Add a face's material to get its draw.
  bool mirrored;
};

/// The faces of one mesh that have one material: what is shaded in one batch.
struct Part {
  const Mesh* mesh;
  const Material* material;
  /// A mesh that is used once is copied into unit space. For any other this is null, and
  /// `World::object_rows` places the mesh's own positions.
  const Vec3f* unit_positions;
  std::uint32_t first_object;
  /// Whether a hit counts wherever a ray meets the front of a face.
  bool opaque;
  /// What alpha is read from; each may be null.
  const Map* color_map;
  const Attribute* uvs;
  const Attribute* colors;
};

/// One part of one object.
struct Draw {
  std::uint32_t object;
  std::uint32_t part;
};

/// A scene ready for rays. It lives in *unit space*: the world, moved and scaled so that the scene
/// fills the unit ball. That is why no picture depends on a scene's scale or position.
class World {
 public:
  static constexpr std::size_t kMaxDraws = std::size_t{1} << 24U;
  /// Floats in a draw's row: `to_unit` as three rows of four, then three rows of a normal's
  /// transform. The spare fourth places of the latter hold the object id, the handedness, and the
  /// factor by which `to_unit` scales lengths.
  static constexpr int kRowWidth = 24;

  explicit World(std::vector<Instance> instances);

  const Vec3d& centre() const { return centre_; }
  double radius() const { return radius_; }
  std::span<const Object> objects() const { return objects_; }
  std::span<const Part> parts() const { return parts_; }
  std::span<const Draw> draws() const { return draws_; }
  const float* object_rows() const { return rows_.data(); }
  const Part& part_of(std::uint32_t draw) const { return parts_[draws_[draw].part]; }
  /// Whether every part is opaque.
  bool opaque() const { return opaque_; }

  /// The Embree scene, built when first asked for.
  RTCScene embree() const;
  /// The object that an Embree hit lies on, from its instID and geomID. A miss has neither.
  static std::uint32_t object_of(std::uint32_t instance, std::uint32_t geometry) {
    return instance == RTC_INVALID_GEOMETRY_ID ? geometry : instance;
  }
  /// The draw that an Embree hit lies on.
  std::uint32_t draw_of(std::uint32_t instance, std::uint32_t geometry, std::uint32_t face) const {
    const Object& object = objects_[object_of(instance, geometry)];
    return object.first_draw + object.mesh->material_of(face);
  }

  /// The material's alpha at a point of a face: 0 or 1 unless it blends.
  float alpha(std::uint32_t draw, std::uint32_t face, float u, float v) const;

  /// The largest dot product of a used vertex, in unit space, with each direction.
  std::vector<float> support(std::span<const Vec3f> directions) const;

  /// About how far a point of unit space is from the nearest surface, by a hundred rays; or
  /// `limit`.
  float clearance(const Vec3f& point, float limit) const;

  /// `T(*this)`, computed when first asked for. It takes a lock: call it outside inner loops.
  template <class T>
  const T& derived() const {
    return cache_.get<T>(*this);
  }

 private:
  void measure();
  void place();

  std::vector<Instance> instances_;
  Vec3d centre_ = Vec3d::Zero();
  double radius_ = 1;
  std::vector<Object> objects_;
  std::vector<Part> parts_;
  std::vector<Draw> draws_;
  std::vector<Buffer<Vec3f>> unit_positions_;
  Buffer<float> rows_;
  bool opaque_ = true;
  DerivedCache cache_;
};

}  // namespace inkcast

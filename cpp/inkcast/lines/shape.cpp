#include "inkcast/lines/shape.h"

#include <map>
#include <memory>
#include <utility>

namespace inkcast {
namespace {

/// Splits a linear map into a rotation, which may mirror, after a triangular stretch.
std::pair<Mat3d, Mat3d> split_rotation(const Mat3d& linear) {
  Mat3d rotation = linear;
  for (int i = 0; i < 3; ++i) {
    for (int j = 0; j < i; ++j)
      rotation.col(i) -= rotation.col(j).dot(rotation.col(i)) * rotation.col(j);
    rotation.col(i).normalize();
  }
  return {rotation, rotation.transpose() * linear};
}

/// Each object's mesh, with any stretch applied to it and not left in its transform.
struct RigidObjects {
  struct Entry {
    const Mesh* mesh;
    Mat3f rotation;
    float size;
    Affine3f from_unit;
  };

  explicit RigidObjects(const World& world) {
    for (const Object& object : world.objects()) {
      const auto [rotation, stretch] = split_rotation(object.to_unit.linear().cast<double>());
      const double size = stretch.diagonal().maxCoeff();
      const Mat3f shape = (stretch / size).cast<float>().triangularView<Eigen::Upper>();
      Entry entry{object.mesh, rotation.cast<float>(), static_cast<float>(size), object.from_unit};
      if (!shape.isIdentity(1e-4F)) {
        const Affine3f bake =
            Affine3f(shape) * Eigen::Translation3f(-object.mesh->bounds().center());
        entry.mesh = &stretched(*object.mesh, bake);
        entry.from_unit = bake * object.from_unit;
      }
      entries.push_back(entry);
    }
  }

  std::vector<Entry> entries;

 private:
  const Mesh& stretched(const Mesh& mesh, const Affine3f& bake) {
    std::unique_ptr<Mesh>& copy = copies_[{&mesh, {bake.data(), bake.data() + 9}}];
    if (!copy) {
      MeshData data;
      data.positions.reserve(mesh.positions.size());
      for (const Vec3f& position : mesh.positions) data.positions.emplace_back(bake * position);
      data.faces = mesh.faces;
      data.crease_angle = mesh.crease_angle;
      copy = std::make_unique<Mesh>(std::move(data));
    }
    return *copy;
  }

  std::map<std::pair<const Mesh*, std::vector<float>>, std::unique_ptr<Mesh>> copies_;
};

}  // namespace

Shape::Shape(const World& world, std::uint32_t id, const Vec4f& unit_eye)
    : id(id), object(&world.objects()[id]) {
  const RigidObjects::Entry& rigid = world.derived<RigidObjects>().entries[id];
  mesh = rigid.mesh;
  topology = &mesh->derived<Topology>();
  unit_positions = world.part_of(object->first_draw).unit_positions;
  rotation = rigid.rotation;
  size = rigid.size;
  eye.head<3>() = rigid.from_unit.matrix() * unit_eye;
  eye.w() = unit_eye.w();
}

Vec2f Shape::locate(std::uint32_t face, const Vec3f& point) const {
  const Face& corners = mesh->faces[face];
  const Vec3d origin = unit(corners[0]).cast<double>();
  const Vec3d a = unit(corners[1]).cast<double>() - origin;
  const Vec3d b = unit(corners[2]).cast<double>() - origin;
  const Vec3d offset = point.cast<double>() - origin;
  const Vec3d normal = a.cross(b);
  const Eigen::Vector2d weights(offset.cross(b).dot(normal), a.cross(offset).dot(normal));
  // A little inside, since a repeating texture starts afresh on the edge itself.
  const Vec2f exact = (weights / std::max(normal.squaredNorm(), 1e-300)).cast<float>();
  return (exact.array() * 0.9999F + 0.0001F / 3).max(0).min(1);
}

void Shape::smooth() {
  surface = &mesh->derived<SmoothSurface>();
  surface_eye = surface->to_local(eye);
}

}  // namespace inkcast

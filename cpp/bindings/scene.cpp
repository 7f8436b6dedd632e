// Meshes, materials, cameras, lights and the World, made from arrays that Python has checked.

#include <cstring>
#include <optional>

#include "common.h"
#include "inkcast/core/error.h"
#include "inkcast/scene/camera.h"
#include "inkcast/scene/light.h"
#include "inkcast/trace/device.h"
#include "inkcast/trace/world.h"

namespace inkcast {
namespace {

using py::literals::operator""_a;
using Indices = Array<std::uint32_t>;

/// Copies an array into rows of type Row.
template <class Row, class T>
Buffer<Row> rows_of(const Array<T>& array) {
  const auto bytes = static_cast<std::size_t>(array.nbytes());
  if (bytes % sizeof(Row) != 0) fail("an array does not divide into whole rows");
  Buffer<Row> rows(bytes / sizeof(Row));
  if (bytes > 0) std::memcpy(static_cast<void*>(rows.data()), array.data(), bytes);
  return rows;
}

template <int Rows, int Columns>
Eigen::Matrix<double, Rows, Columns> matrix_of(const double* values) {
  return Eigen::Map<const Eigen::Matrix<double, Rows, Columns, Eigen::RowMajor>>(values);
}

template <class T>
std::shared_ptr<Texture> make_texture(const py::array_t<T, py::array::c_style>& rgba, bool srgb,
                                      bool nearest, int wrap_u, int wrap_v) {
  const TextureOptions options{
      srgb, nearest, {static_cast<Wrap>(wrap_u), static_cast<Wrap>(wrap_v)}};
  const std::span<const T> values(rgba.data(), rgba.size());
  const auto height = static_cast<int>(rgba.shape(0));
  const auto width = static_cast<int>(rgba.shape(1));
  return released([&] { return std::make_shared<Texture>(values, width, height, options); });
}

/// (domain, values, indices)
using AttributeArrays = std::tuple<int, Array<float>, std::optional<Indices>>;

std::shared_ptr<Mesh> make_mesh(const Array<float>& positions, const Indices& faces,
                                const std::map<std::string, AttributeArrays>& attributes,
                                std::vector<Material> materials,
                                const std::optional<Indices>& face_materials,
                                std::optional<float> crease_angle) {
  MeshData data;
  data.positions = rows_of<Vec3f>(positions);
  data.faces = rows_of<Face>(faces);
  for (const auto& [name, arrays] : attributes) {
    const auto& [domain, values, indices] = arrays;
    data.attributes[name] = {static_cast<Domain>(domain), static_cast<int>(values.shape(1)),
                             rows_of<float>(values),
                             indices ? rows_of<Face>(*indices) : Buffer<Face>()};
  }
  data.materials = std::move(materials);
  if (face_materials) data.face_materials = rows_of<std::uint32_t>(*face_materials);
  data.crease_angle = crease_angle;
  return released([&] { return std::make_shared<Mesh>(std::move(data)); });
}

std::shared_ptr<World> make_world(const std::vector<std::shared_ptr<Mesh>>& meshes,
                                  const Array<double>& transforms) {
  if (transforms.size() != 16 * std::ssize(meshes)) fail("each mesh needs one 4x4 transform");
  std::vector<Instance> instances;
  instances.reserve(meshes.size());
  for (std::size_t i = 0; i < meshes.size(); ++i) {
    instances.push_back({meshes[i], Affine3d(matrix_of<3, 4>(transforms.data() + 16 * i))});
  }
  return released([&] { return std::make_shared<World>(std::move(instances)); });
}

}  // namespace

void bind_scene(py::module_ m) {
  py::class_<Texture, std::shared_ptr<Texture>>(m, "Texture")
      .def(py::init(&make_texture<std::uint8_t>))
      .def(py::init(&make_texture<float>));

  py::class_<Map>(m, "Map").def(
      py::init<std::shared_ptr<Texture>, std::string, std::array<float, 6>>(),
      "texture"_a.none(false), "uv"_a, "transform"_a);

  py::class_<Material>(m, "Material")
      .def(py::init([](Rgba color, Rgb emission, float normal_scale, int alpha_mode, float cutoff,
                       bool double_sided, std::map<std::string, Map> maps) {
        return Material{color,  emission,     normal_scale,   static_cast<AlphaMode>(alpha_mode),
                        cutoff, double_sided, std::move(maps)};
      }));

  py::class_<Mesh, std::shared_ptr<Mesh>>(m, "Mesh").def(py::init(&make_mesh));

  py::class_<World, std::shared_ptr<World>>(m, "World")
      .def(py::init(&make_world))
      .def_property_readonly("centre",
                             [](const World& world) {
                               const Vec3d& c = world.centre();
                               return std::tuple(c.x(), c.y(), c.z());
                             })
      .def_property_readonly("radius", &World::radius)
      .def("clearance",
           [](const World& world, const std::array<double, 3>& point, double limit) {
             const Vec3f unit =
                 ((Vec3d(point.data()) - world.centre()) / world.radius()).cast<float>();
             const auto most = static_cast<float>(limit / world.radius());
             return world.radius() * released([&] { return world.clearance(unit, most); });
           })
      .def("support", [](const World& world, const Array<float>& directions) {
        const Buffer<Vec3f> rows = rows_of<Vec3f>(directions);
        return released([&] { return world.support(rows); });
      });

  using Nine = std::array<double, 9>;
  py::class_<Camera>(m, "Camera")
      .def(py::init([](std::array<double, 3> eye, Nine axes, Nine intrinsics, bool orthographic,
                       double near, double far, int width, int height) {
        return Camera{Vec3d(eye.data()),
                      matrix_of<3, 3>(axes.data()),
                      matrix_of<3, 3>(intrinsics.data()),
                      orthographic,
                      near,
                      far,
                      width,
                      height};
      }))
      .attr("MAX_SIDE") = Camera::kMaxSide;

  py::class_<Light>(m, "Light")
      .def(py::init([](int kind, std::array<double, 3> place, double radius, Rgb color,
                       bool shadows, double reach, double range, float decay,
                       std::array<float, 3> axis, float cos_inner, float cos_outer) {
             return Light{{static_cast<LightKind>(kind), place, radius},
                          color,
                          shadows,
                          reach,
                          range,
                          decay,
                          axis,
                          cos_inner,
                          cos_outer};
           }),
           "kind"_a, "place"_a, "radius"_a, "color"_a, "shadows"_a, "reach"_a = 1, "range"_a = 0,
           "decay"_a = 0, "axis"_a = std::array<float, 3>{}, "cos_inner"_a = 1, "cos_outer"_a = 0);

  m.attr("MAX_TRIANGLES") = Mesh::kMaxTriangles;
  m.attr("MAX_DRAWS") = World::kMaxDraws;
  m.attr("MAX_TEXTURE_SIDE") = Texture::kMaxSide;
  m.def("thread_count", thread_count).def("packet_width", packet_width);
}

}  // namespace inkcast

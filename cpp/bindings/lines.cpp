#include <optional>

#include "common.h"
#include "inkcast/core/error.h"
#include "inkcast/lines/find_lines.h"
#include "inkcast/lines/line_fields.h"
#include "inkcast/lines/paint.h"

namespace inkcast {
namespace {

/// Strokes, with what it takes to put them back in the world.
struct Found : Strokes {
  Vec3d centre;
  double radius;
};

/// An array with `width` numbers, or one if that is 0, for each item.
template <class T, class Items, class Read>
py::array_t<T> column(const Items& items, py::ssize_t width, const Read& read) {
  std::vector<py::ssize_t> shape{std::ssize(items)};
  if (width > 0) shape.push_back(width);
  py::array_t<T> array(shape);
  T* out = array.mutable_data();
  for (const auto& item : items) {
    for (py::ssize_t i = 0; i < std::max<py::ssize_t>(width, 1); ++i)
      *out++ = static_cast<T>(read(item, i));
  }
  return array;
}

template <class T, class Items, class Item, class Member>
py::array_t<T> column(const Items& items, Member Item::* member) {
  if constexpr (std::is_class_v<Member>) {
    return column<T>(items, Member::RowsAtCompileTime,
                     [=](const Item& item, py::ssize_t i) { return (item.*member).data()[i]; });
  } else {
    return column<T>(items, 0, [=](const Item& item, py::ssize_t /*i*/) { return item.*member; });
  }
}

template <class Item, class T>
std::span<const Item> rows(const Array<T>& array) {
  return {reinterpret_cast<const Item*>(array.data()),
          static_cast<std::size_t>(array.nbytes()) / sizeof(Item)};
}

Found find(const World& world, const Camera& camera, const LineOptions::ByKind<bool>& kinds,
           const LineOptions::ByKind<float>& thresholds, std::optional<float> shortest,
           float crease_angle, int smoothing, bool hidden, const std::array<float, 3>& light,
           const std::optional<std::vector<float>>& levels) {
  const Lens lens(camera, world.centre(), world.radius());
  LineOptions options = default_line_options(lens);
  options.kinds = kinds;
  options.thresholds = thresholds;
  if (shortest) {
    options.shortest.fill(*shortest);
    options.shortest_network = *shortest;
  }
  options.crease_angle = crease_angle;
  options.smoothing = smoothing;
  options.hidden = hidden;
  options.light = Vec3f(light.data());
  if (levels) options.levels = *levels;
  return {released([&] { return find_lines(world, lens, options); }), world.centre(),
          world.radius()};
}

py::dict fields(const World& world, const Camera& camera, int smoothing,
                const Array<std::int32_t>& objects, const Array<std::int32_t>& faces,
                const Array<float>& weights) {
  const Lens lens(camera, world.centre(), world.radius());
  const std::vector<FieldSample> samples = released([&] {
    return sample_fields(world, lens, smoothing, rows<std::int32_t>(objects),
                         rows<std::int32_t>(faces), rows<Vec3f>(weights));
  });
  py::dict result;
  result["normal"] = column<float>(samples, &FieldSample::normal);
  result["k1"] = column<float>(samples, &FieldSample::k1);
  result["k2"] = column<float>(samples, &FieldSample::k2);
  result["e1"] = column<float>(samples, &FieldSample::e1);
  result["e2"] = column<float>(samples, &FieldSample::e2);
  result["radial"] = column<float>(samples, &FieldSample::radial);
  result["radial_derivative"] = column<float>(samples, &FieldSample::radial_derivative);
  result["view_dependent"] = column<float>(samples, &FieldSample::view_dependent);
  result["view_direction"] = column<float>(samples, &FieldSample::view_direction);
  result["feature_size"] = column<float>(samples, &FieldSample::feature_size);
  return result;
}

void paint(py::array_t<float, py::array::c_style> canvas, const Array<float>& dabs,
           const Array<std::int64_t>& starts) {
  if (canvas.ndim() != 3 || canvas.shape(2) != 4) fail("the canvas must have shape (H, W, 4)");
  const std::span pixels(reinterpret_cast<Rgba*>(canvas.mutable_data()), canvas.size() / 4);
  const auto width = static_cast<int>(canvas.shape(1));
  released([&] { paint_marks(rows<Dab>(dabs), rows<std::int64_t>(starts), width, pixels); });
}

}  // namespace

void bind_lines(py::module_ m) {
  m.attr("KINDS") = py::tuple(py::cast(kLineKindNames));
  m.attr("DEFAULT_SMOOTHING") = Curvature::kDefaultSmoothing;
  m.attr("MOST_SMOOTHING") = Curvature::kMostSmoothing;
  py::class_<Found>(m, "Found")
      .def("points", [](const Found& f) { return column<float>(f.points, &StrokePoint::picture); })
      .def("normals", [](const Found& f) { return column<float>(f.points, &StrokePoint::normal); })
      .def("strengths",
           [](const Found& f) { return column<float>(f.points, &StrokePoint::strength); })
      .def("faces",
           [](const Found& f) { return column<std::int32_t>(f.points, &StrokePoint::face); })
      .def("points3d",
           [](const Found& f) {
             return column<double>(f.points, 3, [&f](const StrokePoint& point, py::ssize_t i) {
               return f.centre.data()[i] + f.radius * point.unit.data()[i];
             });
           })
      .def("depths",
           [](const Found& f) {
             return column<double>(f.points, 0, [&f](const StrokePoint& point, py::ssize_t /*i*/) {
               return f.radius * point.depth;
             });
           })
      .def("ends", [](const Found& f) { return column<std::int64_t>(f.strokes, &Stroke::end); })
      .def("kinds", [](const Found& f) { return column<std::uint8_t>(f.strokes, &Stroke::kind); })
      .def("objects",
           [](const Found& f) { return column<std::int32_t>(f.strokes, &Stroke::object); })
      .def("hidden", [](const Found& f) { return column<bool>(f.strokes, &Stroke::hidden); })
      .def("closed", [](const Found& f) { return column<bool>(f.strokes, &Stroke::closed); });
  m.def("find", &find);
  m.def("fields", &fields);
  m.def("paint", &paint, py::arg("canvas").noconvert(), py::arg("dabs"), py::arg("starts"));
}

}  // namespace inkcast

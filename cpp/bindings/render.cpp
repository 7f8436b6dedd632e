// Shaders, jobs and the renderer.

#include "expr_caster.h"
#include "inkcast/core/error.h"
#include "inkcast/render/renderer.h"

namespace inkcast {
namespace {

using py::literals::operator""_a;
using Shape = std::vector<py::ssize_t>;

Shape shape_of(const Renderer& renderer, py::ssize_t channels) {
  return {renderer.view().lens().height, renderer.view().lens().width, channels};
}

/// The memory of an array that must be written in place, as whole pixels.
template <class Pixel, class Channel>
Pixel* writable(const py::handle& picture, const Shape& shape) {
  using Exact = py::array_t<Channel, py::array::c_style>;
  if (!py::isinstance<Exact>(picture))
    fail("a picture must be a contiguous array of the right type");
  auto array = py::reinterpret_borrow<Exact>(picture);
  if (Shape(array.shape(), array.shape() + array.ndim()) != shape ||
      reinterpret_cast<std::uintptr_t>(array.data()) % alignof(Pixel) != 0) {
    fail("a picture must have the view's height and width, four channels, and aligned pixels");
  }
  return reinterpret_cast<Pixel*>(array.mutable_data());
}

template <class Pixel, class Channel>
void shade(Renderer& renderer, const Job& job, const std::vector<py::object>& pictures) {
  std::vector<Pixel*> targets;
  targets.reserve(pictures.size());
  for (const py::object& each : pictures)
    targets.push_back(writable<Pixel, Channel>(each, shape_of(renderer, 4)));
  released([&] { renderer.shade(job, targets); });
}

template <class T>
py::array_t<T> allocated(const Shape& shape) {
  std::size_t bytes = sizeof(T);
  for (const py::ssize_t side : shape) {
    if (side < 0 || __builtin_mul_overflow(bytes, side, &bytes)) throw std::bad_alloc();
  }
  void* data = allocate_aligned(std::max(bytes, sizeof(T)));
  return py::array_t<T>(shape, static_cast<const T*>(data), py::capsule(data, free_aligned));
}

}  // namespace

void bind_render(py::module_ m) {
  using SharedShader = std::shared_ptr<Shader>;
  py::class_<Shader, SharedShader>(m, "Shader").def(py::init<const Expr&>());

  py::class_<Outline>(m, "Outline")
      .def(py::init<std::string, InkSettings, SharedShader, SharedShader>());

  py::class_<Lighting>(m, "Lighting").def(py::init<std::vector<Light>, Rgb>());

  py::class_<Look>(m, "Look").def(
      py::init([](SharedShader surface, std::vector<Outline> outlines,
                  std::map<std::string, std::size_t> offsets,
                  const std::map<std::string, std::shared_ptr<Texture>>& textures) {
        return Look{std::move(surface),
                    std::move(outlines),
                    {std::move(offsets), 0, {}, {textures.begin(), textures.end()}},
                    {}};
      }),
      "surface"_a.none(false), "outlines"_a, "offsets"_a, "textures"_a);

  py::class_<Job>(m, "Job")
      .def(py::init([](std::size_t variants, const std::optional<Rgb>& background,
                       const Array<std::uint32_t>& looks) {
        return Job{{}, {looks.data(), looks.data() + looks.size()}, variants, background};
      }))
      .def("add", [](Job& job, Look look, std::vector<float> values, Lighting lighting) {
        look.arguments.row_width = values.size() / std::max<std::size_t>(job.variants, 1);
        look.arguments.values = std::move(values);
        look.lighting = std::move(lighting);
        job.looks.push_back(std::move(look));
      });

  py::class_<Renderer, std::shared_ptr<Renderer>>(m, "Renderer")
      .def(py::init([](const std::shared_ptr<World>& world, const Camera& camera, int samples,
                       const std::array<float, 2>& offset) {
             return released([&] {
               return std::make_shared<Renderer>(world, camera, samples, Vec2f(offset.data()));
             });
           }),
           "world"_a.none(false), "camera"_a, "samples"_a, "offset"_a)
      .def("shade", shade<std::uint32_t, std::uint8_t>)
      .def("shade_linear", shade<float, float>)
      .def("evaluate",
           [](Renderer& renderer, const Job& job, float miss) {
             const Look& look = job.looks.at(0);
             auto values = allocated<float>(shape_of(renderer, look.surface->size()));
             float* data = values.mutable_data();
             released([&] { renderer.evaluate(look, miss, data); });
             return values;
           })
      .def("identify",
           [](const Renderer& renderer) {
             const Shape shape = shape_of(renderer, 1);
             auto ids = allocated<std::uint32_t>({3, shape[0], shape[1]});
             const std::array planes{ids.mutable_data(0), ids.mutable_data(1), ids.mutable_data(2)};
             released([&] { renderer.identify(planes[0], planes[1], planes[2]); });
             return ids;
           })
      .def("listing",
           [](Renderer& renderer, const Job& job) {
             return released([&] { return renderer.listing(job); });
           })
      .def("stats", [](const Renderer& renderer) {
        return std::map<std::string, std::size_t>{{"primary_rays", renderer.view().ray_count()},
                                                  {"shadow_rays", renderer.shadow_ray_count()},
                                                  {"bytes", renderer.view().bytes()}};
      });

  m.def("develop", [](const py::array& linear, const std::optional<Rgb>& background,
                      const py::object& pixels) {
    const Shape shape{linear.shape(0), linear.shape(1), 4};
    const std::span<float> picture(writable<float, float>(linear, shape), linear.size());
    auto* bytes = pixels.is_none() ? nullptr : writable<std::uint32_t, std::uint8_t>(pixels, shape);
    released([&] { develop(picture, background, bytes); });
  });
  m.def("allocate", allocated<std::uint8_t>).def("allocate_floats", allocated<float>);
  m.attr("MAX_SAMPLES") = View::kMaxSamples;
  m.attr("MAX_OUTLINE_WIDTH") = kMaxOutlineWidth;
}

}  // namespace inkcast

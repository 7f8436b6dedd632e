// Effects, on an (H, W, 4) float32 array that they change in place.

#include "inkcast/render/effects/effects.h"

#include "common.h"
#include "inkcast/core/error.h"

namespace inkcast {
namespace {

using effects::Canvas;

/// A converted copy would take the change and lose it, so only the exact layout is accepted.
Canvas as_canvas(py::array& pixels) {
  if (!py::isinstance<py::array_t<float, py::array::c_style>>(pixels) || !pixels.writeable() ||
      pixels.ndim() != 3 || pixels.shape(2) != 4 || pixels.size() == 0) {
    fail("an effect needs pixels as a writable, contiguous float32 array of shape (H, W, 4)");
  }
  return {static_cast<float*>(pixels.mutable_data()), static_cast<int>(pixels.shape(1)),
          static_cast<int>(pixels.shape(0))};
}

template <class... Settings>
auto on_array(void (*effect)(const Canvas&, Settings...)) {
  return [effect](py::array& pixels, Settings... settings) {
    const Canvas canvas = as_canvas(pixels);
    released([&] { effect(canvas, settings...); });
  };
}

}  // namespace

void bind_effects(py::module_ m) {
  using effects::ToneCurve;
  py::enum_<ToneCurve>(m, "ToneCurve")
      .value("linear", ToneCurve::Linear)
      .value("neutral", ToneCurve::Neutral)
      .value("aces", ToneCurve::Aces)
      .value("reinhard", ToneCurve::Reinhard);
  py::class_<effects::Grade>(m, "Grade").def(py::init<float, float, float, Rgb, Rgb>());
  m.def("tone_map", on_array(effects::tone_map));
  m.def("grade", on_array(effects::grade));
  m.def("vignette", on_array(effects::vignette));
  m.def("paper", on_array(effects::paper));
  m.def("bloom", on_array(effects::bloom));
  m.def("kuwahara", on_array(effects::kuwahara));
}

}  // namespace inkcast

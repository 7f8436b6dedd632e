#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <utility>
#include <vector>

#include "inkcast/core/parallel.h"

namespace py = pybind11;

namespace inkcast {

/// An argument that is converted, if need be, to a contiguous array of T.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Runs `work` without the GIL, and lets Ctrl-C stop it.
template <class Work>
auto released(const Work& work) {
  const py::gil_scoped_release release;
  const InterruptScope interrupts([] {
    const py::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  });
  return work();
}

/// Hands a vector's storage to NumPy, as an array of T, without a copy.
template <class T, class Vector>
py::array_t<T> to_numpy(Vector values, const std::vector<py::ssize_t>& shape) {
  auto owned = std::make_unique<Vector>(std::move(values));
  const auto* data = reinterpret_cast<const T*>(owned->data());
  const py::capsule owner(owned.release(), [](void* held) { delete static_cast<Vector*>(held); });
  return py::array_t<T>(shape, data, owner);
}

}  // namespace inkcast

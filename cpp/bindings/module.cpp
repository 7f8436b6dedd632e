// The extension inkcast._core: one submodule for each file of this folder.

#include <pybind11/pybind11.h>

#include <exception>
#include <new>
#include <utility>

namespace inkcast {

void bind_io(pybind11::module_ m);
void bind_assimp(pybind11::module_ m);
void bind_scene(pybind11::module_ m);
void bind_expr(pybind11::module_ m);
void bind_render(pybind11::module_ m);
void bind_kernels(pybind11::module_ m);
void bind_effects(pybind11::module_ m);
void bind_lines(pybind11::module_ m);
void bind_fit(pybind11::module_ m);

}  // namespace inkcast

PYBIND11_MODULE(_core, m) {
  m.doc() = "The C++ core of inkcast.";
  pybind11::register_local_exception_translator([](std::exception_ptr error) {
    try {
      if (error) std::rethrow_exception(std::move(error));
    } catch (const std::bad_alloc&) {
      PyErr_SetString(PyExc_MemoryError,
                      "there is not enough memory: use a smaller size, fewer samples or a smaller "
                      "model, or raise the process's limit");
    }
  });
  inkcast::bind_io(m.def_submodule("io"));
  inkcast::bind_assimp(m.def_submodule("assimp"));
  inkcast::bind_scene(m.def_submodule("scene"));
  inkcast::bind_expr(m.def_submodule("expr"));
  inkcast::bind_render(m.def_submodule("render"));
  inkcast::bind_kernels(m.def_submodule("kernels"));
  inkcast::bind_effects(m.def_submodule("effects"));
  inkcast::bind_lines(m.def_submodule("lines"));
  inkcast::bind_fit(m.def_submodule("fit"));
}

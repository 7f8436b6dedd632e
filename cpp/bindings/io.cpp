#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "common.h"
#include "inkcast/io/meshopt.h"
#include "inkcast/io/obj.h"
#include "inkcast/io/polygons.h"
#include "inkcast/io/stl.h"
#include "inkcast/io/table.h"

namespace inkcast {
namespace {

using Bytes = Array<std::uint8_t>;

std::string_view text_of(const Bytes& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), static_cast<std::size_t>(bytes.size())};
}

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// Rows of `width` numbers, or a flat array if that is 1.
template <class T>
py::array rows(Buffer<T>& values, py::ssize_t width = 1) {
  const auto count = static_cast<py::ssize_t>(values.size()) / width;
  if (width == 1) return to_numpy<T>(std::move(values), {count});
  return to_numpy<T>(std::move(values), {count, width});
}

py::dict read_obj(const Bytes& bytes) {
  io::Obj obj = released([&] { return io::read_obj(text_of(bytes)); });
  py::list statements;
  for (const auto& [keyword, text, polygon] : obj.statements) {
    statements.append(py::make_tuple(keyword, py::bytes(text), polygon));
  }
  py::dict result;
  result["positions"] = rows(obj.positions, 3);
  result["colors"] = rows(obj.colors, 3);
  result["uvs"] = rows(obj.uvs, 2);
  result["normals"] = rows(obj.normals, 3);
  result["sizes"] = rows(obj.sizes);
  result["vertex_indices"] = rows(obj.vertex_indices);
  result["uv_indices"] = rows(obj.uv_indices);
  result["normal_indices"] = rows(obj.normal_indices);
  result["statements"] = statements;
  return result;
}

template <io::Table (*read)(std::string_view)>
py::tuple read_table(const Bytes& bytes) {
  io::Table table = released([&] { return read(text_of(bytes)); });
  py::list comments;
  for (const std::string& comment : table.comments) comments.append(py::bytes(comment));
  py::list columns;
  for (io::Element& element : table.elements) {
    for (io::Column& column : element.columns) {
      const auto length = static_cast<py::ssize_t>(column.bytes.size());
      const auto values = to_numpy<std::uint8_t>(std::move(column.bytes), {length});
      columns.append(py::make_tuple(py::bytes(element.name), py::bytes(column.name),
                                    values.attr("view")(column.stored_type), column.declared_type,
                                    column.is_list ? py::object(rows(column.sizes)) : py::none()));
    }
  }
  return py::make_tuple(comments, columns);
}

}  // namespace

void bind_io(py::module_ m) {
  m.attr("NO_INDEX") = io::kNoIndex;
  m.def("read_obj", &read_obj);
  m.def("read_ply", &read_table<io::read_ply>);
  m.def("read_off", &read_table<io::read_off>);
  m.def("read_stl", [](const Bytes& bytes) {
    io::Stl stl = released([&] { return io::read_stl(text_of(bytes)); });
    return py::make_tuple(rows(stl.positions, 3), rows(stl.faces, 3), rows(stl.tags));
  });
  m.def("triangulate", [](const Array<double>& positions, const Array<std::uint32_t>& sizes,
                          const Array<std::uint32_t>& corners) {
    auto triangles = released(
        [&] { return io::triangulate(span_of(positions), span_of(sizes), span_of(corners)); });
    return rows(triangles, 3);
  });
  m.def("decode_meshopt", [](const Bytes& bytes, std::size_t count, std::size_t stride,
                             const std::string& mode, const std::string& filter) {
    auto decoded = io::decode_meshopt(text_of(bytes), count, stride, mode, filter);
    return rows(decoded);
  });
}

}  // namespace inkcast

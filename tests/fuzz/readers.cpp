// libFuzzer targets for the native readers. INKCAST_FUZZ names the one to run; see ./run.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <optional>
#include <string_view>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/core/parallel.h"
#include "inkcast/io/meshopt.h"
#include "inkcast/io/obj.h"
#include "inkcast/io/polygons.h"
#include "inkcast/io/stl.h"
#include "inkcast/io/table.h"

namespace inkcast {

// Coverage must not depend on how threads are scheduled, so pieces run in turn.
void parallel_ranges(std::size_t count, std::size_t grain,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  for (std::size_t i = 0; i < count; i += grain) body(i, std::min(count, i + grain));
}
void poll_interrupt() {}

namespace {

void require(bool holds) {
  if (!holds) std::abort();
}

template <class T>
bool same_bytes(const Buffer<T>& a, const Buffer<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

void require_below(const Buffer<std::uint32_t>& indices, std::size_t count) {
  for (const std::uint32_t index : indices) require(index < count || index == io::kNoIndex);
}

std::optional<io::Obj> try_obj(std::string_view text, std::size_t piece_size) {
  try {
    return io::read_obj(text, piece_size);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Where the text is cut into pieces must not matter.
void obj(std::string_view text) {
  const auto whole = try_obj(text, text.size());
  const auto pieces = try_obj(text, 7);
  require(whole.has_value() == pieces.has_value());
  if (!whole || !pieces) return;
  require(same_bytes(whole->positions, pieces->positions) &&
          same_bytes(whole->colors, pieces->colors) &&
          same_bytes(whole->vertex_indices, pieces->vertex_indices) &&
          same_bytes(whole->uv_indices, pieces->uv_indices) &&
          same_bytes(whole->normal_indices, pieces->normal_indices));
  require_below(whole->uv_indices, whole->uvs.size() / 2);
  require_below(whole->normal_indices, whole->normals.size() / 3);

  std::size_t expected = 0;
  for (const std::uint32_t size : whole->sizes)
    expected += 3 * (std::max<std::size_t>(size, 2) - 2);
  const auto triangles = io::triangulate(whole->positions, whole->sizes, whole->vertex_indices);
  require(triangles.size() == expected);
  require_below(triangles, whole->vertex_indices.size());
}

void check(const io::Table& table) {
  for (const io::Element& element : table.elements) {
    for (const io::Column& column : element.columns) {
      const std::size_t values =
          column.is_list ? std::accumulate(column.sizes.begin(), column.sizes.end(), std::size_t{0})
                         : element.count;
      require(column.bytes.size() == values * (column.stored_type.back() - '0'));
    }
  }
}

void stl(std::string_view file) {
  const io::Stl mesh = io::read_stl(file);
  require(mesh.faces.size() % 3 == 0);
  require_below(mesh.faces, mesh.positions.size() / 3);
}

/// The first four bytes choose the arguments.
void meshopt(std::string_view data) {
  if (data.size() < 4) return;
  const std::vector<std::string_view> modes{"ATTRIBUTES", "TRIANGLES", "INDICES"};
  const std::vector<std::string_view> filters{"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL",
                                              "COLOR"};
  const auto byte = [&](std::size_t i) -> std::size_t {
    return static_cast<std::uint8_t>(data[i]);
  };
  io::decode_meshopt(data.substr(4), byte(0), byte(1), modes[byte(2) % modes.size()],
                     filters[byte(3) % filters.size()]);
}

}  // namespace
}  // namespace inkcast

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const chosen = std::getenv("INKCAST_FUZZ");  // NOLINT(concurrency-mt-unsafe)
  const std::string_view target = chosen == nullptr ? "obj" : chosen;
  const std::string_view file(reinterpret_cast<const char*>(data), size);
  try {
    if (target == "obj") inkcast::obj(file);
    if (target == "ply") inkcast::check(inkcast::io::read_ply(file));
    if (target == "off") inkcast::check(inkcast::io::read_off(file));
    if (target == "stl") inkcast::stl(file);
    if (target == "meshopt") inkcast::meshopt(file);
  } catch (const inkcast::Error& error) {
    // Python decodes the message as UTF-8.
    inkcast::require(std::ranges::all_of(std::string_view(error.what()),
                                         [](char c) { return c >= ' ' && c <= '~'; }));
  }
  return 0;
}

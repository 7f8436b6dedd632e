#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "inkcast/core/buffer.h"

namespace inkcast::io {

/// Marks a corner that names no UV or no normal.
inline constexpr std::uint32_t kNoIndex = UINT32_MAX;

/// A `usemtl`, `mtllib`, `o`, `g` or `s` line, and the number of polygons before it.
struct ObjStatement {
  std::string keyword;
  std::string text;
  std::size_t polygon;
};

/// The contents of an OBJ file, in its order. Indices start at 0 and are in range.
struct Obj {
  Buffer<double> positions;  // three a vertex
  Buffer<float> colors;      // three a vertex, NaN where it has none; empty if none has any
  Buffer<float> uvs;
  Buffer<float> normals;
  Buffer<std::uint32_t> sizes;  // the number of corners of each polygon
  Buffer<std::uint32_t> vertex_indices;
  Buffer<std::uint32_t> uv_indices;      // empty if no corner has one
  Buffer<std::uint32_t> normal_indices;  // likewise
  std::vector<ObjStatement> statements;
};

/// Parses the text in pieces of about `piece_size` bytes, on all cores.
Obj read_obj(std::string_view text, std::size_t piece_size = 1 << 18);

}  // namespace inkcast::io

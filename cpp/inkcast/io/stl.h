#pragma once

#include <cstdint>
#include <string_view>

#include "inkcast/core/buffer.h"

namespace inkcast::io {

/// An STL file's triangles, with equal corners made one vertex, numbered as they first appear.
struct Stl {
  Buffer<double> positions;
  Buffer<std::uint32_t> faces;
  Buffer<std::uint16_t> tags;  // each face's two spare bytes; empty for a text file
};

Stl read_stl(std::string_view file);

}  // namespace inkcast::io

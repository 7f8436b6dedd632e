#pragma once

#include <cstdint>
#include <string_view>

#include "inkcast/core/buffer.h"

namespace inkcast::io {

/// Decodes one buffer view of glTF's EXT_meshopt_compression into `count` rows of `stride` bytes.
Buffer<std::uint8_t> decode_meshopt(std::string_view data, std::size_t count, std::size_t stride,
                                    std::string_view mode, std::string_view filter);

}  // namespace inkcast::io

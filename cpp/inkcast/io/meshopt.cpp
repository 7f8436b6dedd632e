#include "inkcast/io/meshopt.h"

#include <meshoptimizer.h>

#include "inkcast/core/error.h"

namespace inkcast::io {
namespace {

// The library only asserts what it needs of its arguments, so they are all checked here.

using Decoder = int (*)(void*, std::size_t, std::size_t, const unsigned char*, std::size_t);

Decoder decoder_for(std::string_view mode, std::size_t count, std::size_t stride) {
  const bool fits_index = stride == 2 || stride == 4;
  if (mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0) {
    return &meshopt_decodeVertexBuffer;
  }
  if (mode == "TRIANGLES" && fits_index && count % 3 == 0) return &meshopt_decodeIndexBuffer;
  if (mode == "INDICES" && fits_index) return &meshopt_decodeIndexSequence;
  fail("its meshopt mode is unknown, or does not suit ", count, " rows of ", stride, " bytes");
}

auto filter_for(std::string_view filter, std::size_t stride) {
  const bool is_four_numbers = stride == 4 || stride == 8;
  if (filter == "OCTAHEDRAL" && is_four_numbers) return &meshopt_decodeFilterOct;
  if (filter == "COLOR" && is_four_numbers) return &meshopt_decodeFilterColor;
  if (filter == "QUATERNION" && stride == 8) return &meshopt_decodeFilterQuat;
  if (filter == "EXPONENTIAL" && stride % 4 == 0) return &meshopt_decodeFilterExp;
  fail("its meshopt filter is unknown, or does not suit rows of ", stride, " bytes");
}

}  // namespace

Buffer<std::uint8_t> decode_meshopt(std::string_view data, std::size_t count, std::size_t stride,
                                    std::string_view mode, std::string_view filter) {
  const auto decode = decoder_for(mode, count, stride);
  // Constant data packs best: one byte for four columns of a block of 256 rows.
  constexpr std::size_t kBestRatio = 1024;
  if (count == 0 || count > kBestRatio * data.size() / stride) {
    fail("its ", data.size(), " bytes of meshopt data cannot hold ", count, " rows");
  }
  Buffer<std::uint8_t> rows(count * stride);
  const auto* bytes = reinterpret_cast<const unsigned char*>(data.data());
  if (decode(rows.data(), count, stride, bytes, data.size()) != 0) {
    fail("its meshopt data is damaged");
  }
  if (filter != "NONE") filter_for(filter, stride)(rows.data(), count, stride);
  return rows;
}

}  // namespace inkcast::io

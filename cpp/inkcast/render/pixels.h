#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The SIMD loops between linear colours and a picture's bytes.

namespace inkcast {

/// Encodes linear RGB as sRGB bytes, with straight alpha, in runs of kMaxLanes. Each array is
/// aligned to 64 bytes. Null `alpha` is opaque.
void encode_pixels(const float* const* rgb, const float* alpha, std::size_t count,
                   std::uint32_t* pixels);

/// A rectangle of a picture.
struct PixelRows {
  std::uint32_t* first;
  std::size_t pitch;
  std::size_t width;
  std::size_t height;
  /// Whether to write past the cache, as suits results far larger than it.
  bool stream;
};

/// Passes the ends of streamed rows to the rows that continue them, so that a cache line which
/// they share is written once and whole. In two parts it would be fetched from memory twice.
struct Handover {
  static constexpr std::size_t kLine = 16;  ///< Pixels.
  static constexpr std::size_t kMostRows = 16;
  using Ends = std::array<std::array<std::uint32_t, kLine>, kMostRows>;

  Ends* ends = nullptr;
  bool takes = false;  ///< Whether the rows before these left theirs.
  bool leaves = false;
};

/// `from` may be read up to kMaxLanes past its end.
void copy_pixels(const std::uint32_t* from, std::size_t pitch, const PixelRows& to,
                 const Handover& handover);
void fill_pixels(std::uint32_t value, const PixelRows& to);

/// Makes what this thread streamed visible to others.
void finish_streaming();

}  // namespace inkcast

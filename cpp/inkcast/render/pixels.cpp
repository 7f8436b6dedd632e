#include "inkcast/render/pixels.h"

#include "inkcast/core/simd.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkcast/render/pixels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#include <hwy/cache_control.h>

#include <algorithm>

#include "inkcast/expr/op_bodies-inl.h"

HWY_BEFORE_NAMESPACE();
namespace inkcast::HWY_NAMESPACE {
namespace {

constexpr std::size_t kLanes = hn::MaxLanes(Floats());
constexpr std::size_t kLine = Handover::kLine;
using Packed = hn::Vec<Words>;

/// Adding 2^23 rounds a value from 0 to 255 into a float's low byte.
HWY_INLINE Packed rounded(V value) { return hn::BitCast(Words(), hn::Add(value, all(0x1p23F))); }

/// 255 times the sRGB curve. Its power segment is a polynomial in the square root, fitted at
/// Chebyshev nodes, and within 0.06 of a level.
HWY_INLINE Packed encoded(const float* channel) {
  constexpr float kPolynomial[] = {-188.95211F, 704.57503F, -1072.4136F, 875.5351F,
                                   -450.64973F, 397.48693F, -10.601667F};
  const V linear = body::saturate(hn::Load(Floats(), channel));
  const V root = hn::Sqrt(linear);
  V curve = all(kPolynomial[0]);
  for (std::size_t k = 1; k < std::size(kPolynomial); ++k)
    curve = hn::MulAdd(curve, root, all(kPolynomial[k]));
  return rounded(
      hn::IfThenElse(hn::Lt(linear, all(0.0031308F)), hn::Mul(linear, all(12.92F * 255)), curve));
}

/// The shifts push each float's exponent out of the word; only red's needs masking.
HWY_INLINE Packed packed(const float* r, const float* g, const float* b, Packed alpha) {
  const Packed green_blue = hn::Or(hn::ShiftLeft<8>(encoded(g)), hn::ShiftLeft<16>(encoded(b)));
  return hn::Or(hn::OrAnd(green_blue, encoded(r), word(0xFF)), alpha);
}

void encode_all(const float* const* rgb, const float* alpha, std::size_t count,
                std::uint32_t* pixels) {
  for (std::size_t i = 0; i < count; i += kLanes) {
    const V cover = alpha != nullptr ? body::saturate(hn::Load(Floats(), alpha + i)) : all(1);
    const Packed top = hn::ShiftLeft<24>(rounded(hn::Mul(cover, all(255))));
    hn::Store(packed(rgb[0] + i, rgb[1] + i, rgb[2] + i, top), Words(), pixels + i);
  }
}

/// `read(d, y, x)` gives a vector of pixels; it may read past a row's end.
template <class Read>
HWY_INLINE void write_rows(const PixelRows rows, const Handover handover, const Read& read) {
  const Words d;
  // The last line's worth of the rows before, and then the first of these.
  HWY_ALIGN std::uint32_t joints[Handover::kMostRows][2 * kLine];
  for (std::size_t y = 0; y < rows.height && handover.ends != nullptr; ++y) {
    std::uint32_t* end = (*handover.ends)[y].data();
    for (std::size_t x = 0; x < kLine; x += kLanes) {
      if (handover.takes) hn::Store(hn::LoadU(d, end + x), d, joints[y] + x);
      hn::Store(read(d, y, x), d, joints[y] + kLine + x);
      hn::StoreU(read(d, y, rows.width - kLine + x), d, end + x);
    }
  }
  for (std::size_t y = 0; y < rows.height; ++y) {
    std::uint32_t* to = rows.first + y * rows.pitch;
    const auto store = [&](std::size_t x, std::size_t end) HWY_ATTR {
      for (; x + kLanes <= end; x += kLanes) hn::StoreU(read(d, y, x), d, to + x);
      // Masked stores are slow on some CPUs.
      const hn::Full128<std::uint32_t> four;
      for (; x + 4 <= end; x += 4) hn::StoreU(read(four, y, x), four, to + x);
      if (x < end) hn::StoreN(read(four, y, x), four, to + x, end - x);
    };
    // Only whole cache lines may be streamed.
    const std::size_t to_line = -(reinterpret_cast<std::uintptr_t>(to) / 4) % kLine;
    std::size_t x = rows.stream ? std::min(to_line, rows.width) : rows.width;
    if (!handover.takes) store(0, x);
    for (std::size_t i = x; handover.takes && x > 0 && i < x + kLine; i += kLanes) {
      hn::Stream(hn::LoadU(d, joints[y] + i), d, to + i - kLine);
    }
    for (const std::size_t end = x + (rows.width - x) / kLine * kLine; x < end; x += kLanes) {
      hn::Stream(read(d, y, x), d, to + x);
    }
    if (!handover.leaves) store(x, rows.width);
  }
}

void copy_rows(const std::uint32_t* from, std::size_t pitch, const PixelRows& to,
               const Handover& handover) {
  write_rows(to, handover, [=](auto d, std::size_t y, std::size_t x) HWY_ATTR {
    return hn::LoadU(d, from + y * pitch + x);
  });
}

void fill_rows(std::uint32_t value, const PixelRows& to) {
  write_rows(to, {}, [=](auto d, std::size_t /*y*/, std::size_t /*x*/) HWY_ATTR {
    return hn::Set(d, value);
  });
}

}  // namespace
}  // namespace inkcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace inkcast {

HWY_EXPORT(encode_all);
HWY_EXPORT(copy_rows);
HWY_EXPORT(fill_rows);

void encode_pixels(const float* const* rgb, const float* alpha, std::size_t count,
                   std::uint32_t* pixels) {
  HWY_DYNAMIC_DISPATCH(encode_all)(rgb, alpha, count, pixels);
}

void copy_pixels(const std::uint32_t* from, std::size_t pitch, const PixelRows& to,
                 const Handover& handover) {
  HWY_DYNAMIC_DISPATCH(copy_rows)(from, pitch, to, handover);
}

void fill_pixels(std::uint32_t value, const PixelRows& to) {
  HWY_DYNAMIC_DISPATCH(fill_rows)(value, to);
}

void finish_streaming() { hwy::FlushStream(); }

}  // namespace inkcast
#endif

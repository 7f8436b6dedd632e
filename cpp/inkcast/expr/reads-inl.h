// The ops that read tables and textures. Compiled once for each SIMD target.
#if defined(INKCAST_EXPR_READS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef INKCAST_EXPR_READS_INL_H
#undef INKCAST_EXPR_READS_INL_H
#else
#define INKCAST_EXPR_READS_INL_H
#endif

#include <hwy/highway.h>

#include <cstring>

#include "inkcast/core/simd.h"
#include "inkcast/expr/machine.h"
#include "inkcast/expr/op_bodies-inl.h"

HWY_BEFORE_NAMESPACE();
namespace inkcast::HWY_NAMESPACE {

using Ints = hn::RebindToSigned<Floats>;

struct Four {
  V at[4];
};

/// Fills each 128-bit block of a vector with a row: those of rows[0], rows[4], rows[8]...
template <class D>
HWY_INLINE hn::Vec<D> load_rows(D d, const Table& table, const float* rows) {
  if constexpr (hn::MaxLanes(D()) == 4) {
    std::uint32_t row = 0;
    std::memcpy(&row, rows, sizeof row);
    return hn::LoadU(d, table.words + row * table.stride);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_rows(half, table, rows + hn::MaxLanes(half)),
                       load_rows(half, table, rows));
  }
}

/// Whole rows and a transpose cost a fraction of four gather instructions.
HWY_INLINE Four gather(const Table& table, const float* rows) {
  const Floats d;
  const V r0 = load_rows(d, table, rows);
  const V r1 = load_rows(d, table, rows + 1);
  const V r2 = load_rows(d, table, rows + 2);
  const V r3 = load_rows(d, table, rows + 3);
  const V xy_even = hn::InterleaveLower(d, r0, r2);
  const V xy_odd = hn::InterleaveLower(d, r1, r3);
  const V zw_even = hn::InterleaveUpper(d, r0, r2);
  const V zw_odd = hn::InterleaveUpper(d, r1, r3);
  return {{hn::InterleaveLower(d, xy_even, xy_odd), hn::InterleaveUpper(d, xy_even, xy_odd),
           hn::InterleaveLower(d, zw_even, zw_odd), hn::InterleaveUpper(d, zw_even, zw_odd)}};
}

HWY_INLINE Four gather(const Table& table, hn::Vec<Ints> rows) {
  HWY_ALIGN float stored[kMaxLanes];
  hn::Store(hn::BitCast(Floats(), rows), Floats(), stored);
  return gather(table, stored);
}

/// Brings a coordinate into [0, 1], even NaN.
HWY_INLINE V wrapped(V x, Wrap wrap) {
  if (wrap == Wrap::Repeat) x = hn::Sub(x, hn::Floor(x));
  if (wrap == Wrap::Mirror) x = hn::Abs(hn::NegMulAdd(all(2), hn::Round(hn::Mul(x, all(0.5F))), x));
  return body::saturate(x);
}

/// One channel, without its bias, of the texel whose two words start at `pair.at[word]`.
HWY_INLINE V decode(const Four& pair, int first_word, int channel) {
  const auto both = hn::BitCast(Words(), pair.at[first_word + channel / 2]);
  const auto code = channel % 2 == 0 ? hn::And(both, word(0xFFFF)) : hn::ShiftRight<16>(both);
  return hn::BitCast(Floats(),
                     hn::Add(hn::ShiftLeft<Texture::kCodeShift>(code), word(Texture::kCodeBase)));
}

/// `steepness` narrows the blend between texels: 1 is bilinear.
HWY_INLINE Four bilinear(const Texture& texture, V u, V v, V level, V steepness) {
  const Table levels{reinterpret_cast<const float*>(texture.levels().data()), 4};
  const Table texels{reinterpret_cast<const float*>(texture.texels()), 2};
  const Four shape = gather(levels, hn::ConvertTo(Ints(), level));
  const V x = hn::MulSub(u, shape.at[0], all(0.5F));
  const V y = hn::MulSub(v, shape.at[1], all(0.5F));
  const V left = hn::Floor(x);
  const V bottom = hn::Floor(y);
  const V s = body::cover(all(0.5F), hn::Sub(x, left), steepness);
  const V t = body::cover(all(0.5F), hn::Sub(y, bottom), steepness);
  const auto pitch = hn::BitCast(Ints(), shape.at[3]);
  const auto at = hn::Add(hn::Add(hn::BitCast(Ints(), shape.at[2]), hn::ConvertTo(Ints(), left)),
                          hn::Mul(hn::ConvertTo(Ints(), bottom), pitch));
  const Four low = gather(texels, at);
  const Four high = gather(texels, hn::Add(at, pitch));
  Four color;
  for (int c = 0; c < 4; ++c) {
    color.at[c] = body::mix(body::mix(decode(low, 0, c), decode(low, 2, c), s),
                            body::mix(decode(high, 0, c), decode(high, 2, c), s), t);
  }
  return color;
}

/// Trilinear filtering over `width` texels. A nearest-filtered texture blends only over that width.
HWY_INLINE Four sample(const Texture& texture, V u, V v, V width) {
  const TextureOptions& options = texture.options();
  u = wrapped(u, options.wrap[0]);
  v = wrapped(v, options.wrap[1]);
  const V steepness = options.nearest ? hn::Div(all(1), body::saturate(width)) : all(1);
  // A float's bits are its base-2 logarithm, linear between powers of two.
  const V bits = hn::ConvertTo(Floats(), hn::BitCast(Ints(), hn::MaxNumber(width, all(1))));
  const V coarsest = all(static_cast<float>(texture.levels().size() - 1));
  const V detail = hn::Min(hn::MulSub(bits, all(0x1p-23F), all(127)), coarsest);
  const V level = hn::Floor(detail);
  Four color = bilinear(texture, u, v, level, steepness);
  if (!hn::AllTrue(Floats(), hn::Eq(detail, level))) {
    const Four coarser = bilinear(texture, u, v, hn::Ceil(detail), steepness);
    for (int c = 0; c < 4; ++c) {
      color.at[c] = body::mix(color.at[c], coarser.at[c], hn::Sub(detail, level));
    }
  }
  for (V& channel : color.at) channel = hn::Add(channel, all(texture.bias()));
  return color;
}

}  // namespace inkcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

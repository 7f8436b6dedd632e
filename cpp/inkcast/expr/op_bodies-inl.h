// What each elementwise op computes. Compiled once for each SIMD target.
#if defined(INKCAST_EXPR_OP_BODIES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef INKCAST_EXPR_OP_BODIES_INL_H
#undef INKCAST_EXPR_OP_BODIES_INL_H
#else
#define INKCAST_EXPR_OP_BODIES_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

#include <limits>

#include "inkcast/expr/ops.h"

HWY_BEFORE_NAMESPACE();
namespace inkcast::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::ScalableTag<float>;
using Words = hn::RebindToUnsigned<Floats>;
using V = hn::Vec<Floats>;

HWY_INLINE V all(float value) { return hn::Set(Floats(), value); }
HWY_INLINE hn::Vec<Words> word(std::uint32_t value) { return hn::Set(Words(), value); }

namespace body {

HWY_INLINE V copy(V a) { return a; }
HWY_INLINE V neg(V a) { return hn::Neg(a); }
HWY_INLINE V abs(V a) { return hn::Abs(a); }
HWY_INLINE V add(V a, V b) { return hn::Add(a, b); }
HWY_INLINE V sub(V a, V b) { return hn::Sub(a, b); }
HWY_INLINE V mul(V a, V b) { return hn::Mul(a, b); }
HWY_INLINE V div(V a, V b) { return hn::Div(a, b); }
HWY_INLINE V min(V a, V b) { return hn::Min(a, b); }
HWY_INLINE V max(V a, V b) { return hn::Max(a, b); }
HWY_INLINE V mul_add(V a, V b, V c) { return hn::MulAdd(a, b, c); }
HWY_INLINE V mul_sub(V a, V b, V c) { return hn::MulSub(a, b, c); }
HWY_INLINE V neg_mul_add(V a, V b, V c) { return hn::NegMulAdd(a, b, c); }
HWY_INLINE V floor(V a) { return hn::Floor(a); }
HWY_INLINE V cell(V a) { return hn::Floor(a); }

/// NaN becomes 0.
HWY_INLINE V saturate(V a) { return min(hn::MaxNumber(a, all(0)), all(1)); }
HWY_INLINE V sqrt(V a) { return hn::Sqrt(max(a, all(0))); }
/// One step of third order takes the hardware's estimate to within an ulp, in far less time than a
/// root and a division.
HWY_INLINE V rsqrt(V a) {
  const V x = min(max(a, all(1 / (kSharp * kSharp))), all(std::numeric_limits<float>::max()));
  const V y = hn::ApproximateReciprocalSqrt(x);
  const V error = neg_mul_add(mul(x, y), y, all(1));
  return mul_add(mul(y, error), mul_add(error, all(0.375F), all(0.5F)), y);
}

HWY_INLINE V exp(V a) { return hn::Exp(Floats(), min(a, all(89))); }
HWY_INLINE V log(V a) {
  using Limits = std::numeric_limits<float>;
  return hn::Log(Floats(), hn::Clamp(a, all(Limits::min()), all(Limits::max())));
}

/// Highway's sine and cosine hold up to 39000, so whole turns are taken from larger angles.
HWY_INLINE V in_range(V angle) {
  const V turns = mul(angle, all(0.15915494F));
  const V reduced = mul(sub(turns, hn::Round(turns)), all(6.2831853F));
  return hn::IfThenElse(hn::Gt(abs(angle), all(39000)), reduced, angle);
}
HWY_INLINE V sin(V a) { return hn::Sin(Floats(), in_range(a)); }
HWY_INLINE V cos(V a) { return hn::Cos(Floats(), in_range(a)); }
HWY_INLINE V asin(V a) { return hn::Asin(Floats(), hn::Clamp(a, all(-1), all(1))); }
HWY_INLINE V acos(V a) { return hn::Acos(Floats(), hn::Clamp(a, all(-1), all(1))); }
HWY_INLINE V atan2(V y, V x) { return hn::Atan2(Floats(), y, x); }

HWY_INLINE V pow(V x, V e) {
  const V zero = all(0);
  const auto vanishes = hn::And(hn::Eq(x, zero), hn::Gt(e, zero));
  const V size = hn::IfThenZeroElse(vanishes, exp(mul(e, log(abs(x)))));
  const V half = mul(e, all(0.5F));
  const V signed_size = hn::IfThenElse(hn::Eq(floor(half), half), size, neg(size));
  return hn::IfThenElse(hn::Lt(x, zero), hn::IfThenElseZero(hn::Eq(floor(e), e), signed_size),
                        size);
}

HWY_INLINE V step(V edge, V x) { return hn::IfThenElseZero(hn::Ge(x, edge), all(1)); }
HWY_INLINE V linstep(V a, V b, V x) {
  return hn::IfThenElse(hn::Eq(a, b), step(a, x), saturate(div(sub(x, a), sub(b, a))));
}
HWY_INLINE V smoothstep(V a, V b, V x) {
  const V t = linstep(a, b, x);
  return mul(mul(t, t), neg_mul_add(all(2), t, all(3)));
}
HWY_INLINE V cover(V edge, V x, V slope) {
  // Unless the slope is sound, as where a derivative overflowed, the step stays hard.
  const auto blends = hn::Lt(slope, all(kSharp / 10));
  return hn::IfThenElse(blends, saturate(mul_add(sub(x, edge), slope, all(0.5F))), step(edge, x));
}

/// Exact at both ends.
HWY_INLINE V mix(V a, V b, V t) { return mul_add(t, b, neg_mul_add(t, a, a)); }
HWY_INLINE V select(V c, V a, V b) {
  return hn::IfThenElse(hn::Ge(c, all(1)), a, hn::IfThenElse(hn::Gt(c, all(0)), mix(b, a, c), b));
}

/// Two rounds of multiply and xor-shift on each operand, with MurmurHash3's constants.
HWY_INLINE V hash(V a, V b) {
  auto state = word(0x9E3779B9U);
  for (const V operand : {a, b}) {
    state = hn::Add(state, hn::BitCast(Words(), add(operand, all(0))));  // -0 hashes as 0.
    state = hn::Mul(hn::Xor(state, hn::ShiftRight<16>(state)), word(0x85EBCA6BU));
    state = hn::Mul(hn::Xor(state, hn::ShiftRight<13>(state)), word(0xC2B2AE35U));
    state = hn::Xor(state, hn::ShiftRight<16>(state));
  }
  return sub(hn::BitCast(Floats(), hn::Or(hn::ShiftRight<9>(state), word(0x3F800000U))), all(1));
}

}  // namespace body
}  // namespace inkcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif

#pragma once

#include <string>

#include "inkcast/expr/expr.h"

// Maths on Expr, under GLSL's names. Where GLSL leaves a result undefined, ops.h says what it is.

namespace inkcast {

inline Expr abs(const Expr& x) { return apply_to(Op::Abs, x); }
inline Expr sqrt(const Expr& x) { return apply_to(Op::Sqrt, x); }
inline Expr inversesqrt(const Expr& x) { return apply_to(Op::Rsqrt, x); }
inline Expr exp(const Expr& x) { return apply_to(Op::Exp, x); }
inline Expr log(const Expr& x) { return apply_to(Op::Log, x); }
inline Expr sin(const Expr& x) { return apply_to(Op::Sin, x); }
inline Expr cos(const Expr& x) { return apply_to(Op::Cos, x); }
inline Expr asin(const Expr& x) { return apply_to(Op::Asin, x); }
inline Expr acos(const Expr& x) { return apply_to(Op::Acos, x); }
inline Expr floor(const Expr& x) { return apply_to(Op::Floor, x); }
inline Expr saturate(const Expr& x) { return apply_to(Op::Saturate, x); }
inline Expr min(const Expr& a, const Expr& b) { return apply_to(Op::Min, a, b); }
inline Expr max(const Expr& a, const Expr& b) { return apply_to(Op::Max, a, b); }
inline Expr atan2(const Expr& y, const Expr& x) { return apply_to(Op::Atan2, y, x); }
inline Expr step(const Expr& edge, const Expr& x) { return apply_to(Op::Step, edge, x); }
inline Expr mix(const Expr& a, const Expr& b, const Expr& t) { return apply_to(Op::Mix, a, b, t); }
inline Expr dFdx(const Expr& x) { return apply_to(Op::Ddx, x); }
/// The change per pixel down the picture.
inline Expr dFdy(const Expr& x) { return apply_to(Op::Ddy, x); }

/// floor(x), for a pattern that is continuous where x is whole. A plain floor that feeds a pattern
/// has the whole shader run four times a pixel to smooth its jumps; this does not.
inline Expr cell(const Expr& x) { return apply_to(Op::Cell, x); }
/// saturate((x - a) / (b - a)).
inline Expr linstep(const Expr& a, const Expr& b, const Expr& x) {
  return apply_to(Op::Linstep, a, b, x);
}
inline Expr smoothstep(const Expr& a, const Expr& b, const Expr& x) {
  return apply_to(Op::Smoothstep, a, b, x);
}
/// `a` where the condition is 1 and `b` where it is 0.
inline Expr where(const Expr& condition, const Expr& a, const Expr& b) {
  return apply_to(Op::Select, condition, a, b);
}
/// `x` worked out at the corners of each triangle and interpolated.
inline Expr per_vertex(const Expr& x) { return apply_to(Op::PerVertex, x); }

Expr pow(const Expr& x, const Expr& exponent);
Expr exp2(const Expr& x);
Expr log2(const Expr& x);
Expr tan(const Expr& x);
Expr ceil(const Expr& x);
/// Halves round up.
Expr round(const Expr& x);
Expr fract(const Expr& x);
Expr mod(const Expr& x, const Expr& period);
Expr sign(const Expr& x);
Expr clamp(const Expr& x, const Expr& low, const Expr& high);
Expr radians(const Expr& degrees);
Expr degrees(const Expr& radians);
Expr fwidth(const Expr& x);
/// The length of x's gradient in the picture, per pixel.
Expr slope(const Expr& x);

Expr dot(const Expr& a, const Expr& b);
Expr cross(const Expr& a, const Expr& b);
Expr length(const Expr& v);
Expr distance(const Expr& a, const Expr& b);
/// The zero vector stays zero.
Expr normalize(const Expr& v);
Expr reflect(const Expr& incident, const Expr& normal);
/// Rec. 709 luminance of a linear colour.
Expr luminance(const Expr& color);
/// A number in [0, 1) that depends, without pattern, on every component of `seed`.
Expr hash(const Expr& seed);

/// RGBA of the named texture, filtered over the pixel.
Expr texture(const std::string& name, const Expr& uv);
/// RGBA of the named texture, filtered over `width` of its texels.
Expr texture(const std::string& name, const Expr& uv, const Expr& width);
/// The named texture's width and height. It is the Param "texels." + name.
Expr texture_size(const std::string& name);

}  // namespace inkcast

#include "inkcast/expr/functions.h"

#include <algorithm>
#include <numbers>

namespace inkcast {

Expr pow(const Expr& x, const Expr& exponent) {
  // Small whole powers, as in a Fresnel term, are far cheaper as products.
  for (int n = 1; n <= 16 && exponent.size() == 1; ++n) {
    if (!exponent.node()->is(static_cast<float>(n))) continue;
    if (n == 1) return x;
    const Expr root = pow(x, n / 2);
    return n % 2 == 0 ? root * root : root * root * x;
  }
  return apply_to(Op::Pow, x, exponent);
}

Expr exp2(const Expr& x) { return exp(x * std::numbers::ln2); }
Expr log2(const Expr& x) { return log(x) * std::numbers::log2e; }
Expr tan(const Expr& x) { return sin(x) / cos(x); }
Expr ceil(const Expr& x) { return -floor(-x); }
Expr round(const Expr& x) { return floor(x + 0.5); }
Expr fract(const Expr& x) { return x - floor(x); }
Expr mod(const Expr& x, const Expr& period) { return x - period * floor(x / period); }
Expr sign(const Expr& x) { return step(0, x) - step(x, 0); }
Expr clamp(const Expr& x, const Expr& low, const Expr& high) { return min(max(x, low), high); }
Expr radians(const Expr& degrees) { return degrees * (std::numbers::pi / 180); }
Expr degrees(const Expr& radians) { return radians * (180 / std::numbers::pi); }
Expr fwidth(const Expr& x) { return abs(dFdx(x)) + abs(dFdy(x)); }
Expr slope(const Expr& x) { return sqrt(pow(dFdx(x), 2) + pow(dFdy(x), 2)); }

Expr dot(const Expr& a, const Expr& b) {
  const int size = std::max(a.size(), b.size());
  const Expr products = a.sized(size, "dot's first vector") * b.sized(size, "dot's second vector");
  Expr sum = products[0];
  for (int k = 1; k < size; ++k) sum = sum + products[k];
  return sum;
}

Expr cross(const Expr& a, const Expr& b) {
  const Expr p = a.sized(3, "cross's first vector");
  const Expr q = b.sized(3, "cross's second vector");
  return p.swizzle("yzx") * q.swizzle("zxy") - p.swizzle("zxy") * q.swizzle("yzx");
}

Expr length(const Expr& v) { return sqrt(dot(v, v)); }
Expr distance(const Expr& a, const Expr& b) { return length(a - b); }
Expr normalize(const Expr& v) { return v * inversesqrt(dot(v, v)); }

Expr reflect(const Expr& incident, const Expr& normal) {
  return incident - 2 * dot(normal, incident) * normal;
}

Expr luminance(const Expr& color) {
  return dot(color.sized(3, "luminance's colour"), vec(0.2126, 0.7152, 0.0722));
}

Expr hash(const Expr& seed) {
  Expr result = apply_to(Op::Hash, seed[0], seed.size() > 1 ? seed[1] : Expr(0));
  for (int k = 2; k < seed.size(); ++k) result = apply_to(Op::Hash, result, seed[k]);
  return result;
}

Expr texture(const std::string& name, const Expr& uv) {
  const Expr at = uv.sized(2, "a texture coordinate");
  return read(Op::Lookup, name, {at.node(0), at.node(1)});
}

Expr texture(const std::string& name, const Expr& uv, const Expr& width) {
  const Expr at = uv.sized(2, "a texture coordinate");
  return read(Op::Sample, name, {at.node(0), at.node(1), width.sized(1, "a filter width").node()});
}

Expr texture_size(const std::string& name) { return Expr::param("texels." + name, 2); }

}  // namespace inkcast

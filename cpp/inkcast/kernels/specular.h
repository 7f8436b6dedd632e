#pragma once

#include <algorithm>
#include <numbers>

#include "inkcast/expr/functions.h"

// Highlights and rims. Vectors are unit; `light` and `view` point away from the surface.

namespace inkcast::kernels {

/// H. It is the zero vector where the light is opposite the eye.
inline Expr halfway(const Expr& light, const Expr& view) { return normalize(light + view); }

/// R, the light's mirror direction.
inline Expr reflection(const Expr& normal, const Expr& light) {
  return 2 * dot(normal, light) * normal - light;
}

/// V.R, without forming R.
inline Expr mirror_alignment(const Expr& normal, const Expr& light, const Expr& view) {
  return 2 * dot(normal, light) * dot(normal, view) - dot(light, view);
}

/// Blinn 1977.
inline Expr blinn_phong(const Expr& normal, const Expr& halfway, const Expr& exponent) {
  return pow(saturate(dot(normal, halfway)), exponent);
}

/// Phong 1975.
inline Expr phong(const Expr& normal, const Expr& light, const Expr& view, const Expr& exponent) {
  return pow(saturate(mirror_alignment(normal, light, view)), exponent);
}

/// The exponent of Unity's legacy shaders.
inline Expr exponent_from_gloss(const Expr& gloss) { return 128 * gloss; }

/// The exponent of Unity's Universal Render Pipeline.
inline Expr exponent_from_smoothness(const Expr& smoothness) { return exp2(10 * smoothness + 1); }

/// The N.H at which (N.H)^exponent is one half. A step here costs no power per pixel.
inline Expr highlight_edge(const Expr& exponent) {
  return exp(-std::numbers::ln2 / max(exponent, 1e-6));
}

/// (1 - N.V)^power: the shape of Schlick's approximation.
inline Expr fresnel(const Expr& normal, const Expr& view, const Expr& power) {
  return pow(1 - saturate(dot(normal, view)), power);
}

/// A hard band where 1 - N.V passes `edge`.
inline Expr rim(const Expr& normal, const Expr& view, const Expr& edge) {
  return step(dot(normal, view), 1 - edge);
}

/// Anjyo and Hiramitsu 2003, from ports: H in the tangent frame, after their five operations. The
/// highlight is where its z is over 1 - epsilon. `rotate` is in degrees.
inline Expr shaped_halfway(const Expr& halfway, const Expr& normal, const Expr& tangent,
                           const Expr& scale, const Expr& rotate, const Expr& translate,
                           const Expr& split, const Expr& square, const Expr& square_power) {
  const Expr across = normalize(cross(normal, tangent));
  Expr h = vec(dot(halfway, cross(across, normal)), dot(halfway, across), dot(halfway, normal));
  // A number that a shader leaves at a literal 0 costs nothing.
  const auto move = [&h](const Expr& amount, const Expr& xy) {
    const auto is_zero = [](const NodePtr& node) { return node->is(0); };
    if (!std::ranges::all_of(amount.nodes(), is_zero)) h = normalize(vec(xy, h.z()));
  };
  const auto xy = [&h] { return h.swizzle("xy"); };
  const auto in_x = [](const Expr& amount) { return amount.size() == 1 ? vec(amount, 0) : amount; };

  move(scale, (1 - in_x(scale)) * xy());
  if (!rotate.node()->is(0)) {
    const Expr c = cos(radians(rotate));
    const Expr s = sin(radians(rotate));
    h = vec(c * h.x() - s * h.y(), s * h.x() + c * h.y(), h.z());
  }
  move(translate, xy() + in_x(translate));
  // A smoothed sign would pass through 0, and draw a bright line down the middle of the gap.
  move(split, xy() - in_x(split) * (xy() / max(abs(xy()), 1e-20)));
  // |sin 2t| of the azimuth t. The often-quoted min(acos x, acos y) makes no square.
  const Expr diagonal = saturate(2 * abs(h.x() * h.y()) / max(dot(xy(), xy()), 1e-20));
  move(square, (1 - square * pow(diagonal, square_power)) * xy());
  return h;
}

/// 1 inside the highlight of `shaped_halfway`.
inline Expr shaped_highlight(const Expr& halfway, const Expr& normal, const Expr& tangent,
                             const Expr& epsilon, const Expr& scale, const Expr& rotate,
                             const Expr& translate, const Expr& split, const Expr& square,
                             const Expr& square_power) {
  const Expr h = shaped_halfway(halfway, normal, tangent, scale, rotate, translate, split, square,
                                square_power);
  return step(1 - epsilon, h.z());
}

/// One lobe of Kajiya and Kay's strand highlight, moved along the strand; from ports.
/// `shift_map` is a map's value, with 0.5 for no change.
inline Expr hair_lobe(const Expr& tangent, const Expr& normal, const Expr& halfway,
                      const Expr& exponent, const Expr& shift, const Expr& shift_map) {
  const Expr c = dot(normalize(tangent + (shift + shift_map - 0.5) * normal), halfway);
  return smoothstep(-1, 0, c) * pow(saturate(1 - c * c), 0.5 * exponent);
}

}  // namespace inkcast::kernels

#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/expr/functions.h"
#include "inkcast/kernels/specular.h"

// Bands, ramps and the terms of published cel shaders. `facing` is always N.L, from -1 to 1.

namespace inkcast::kernels {

/// A step, or with a `softness` a smooth one of that width about the same edge.
inline Expr soft_step(const Expr& edge, const Expr& x, const std::optional<Expr>& softness) {
  return softness ? smoothstep(edge - 0.5 * *softness, edge + 0.5 * *softness, x) : step(edge, x);
}

/// Flat tones, which change at rising thresholds. A sum of steps, so that each edge is smoothed
/// over its pixel and has a gradient.
inline Expr bands(const Expr& x, const std::vector<Expr>& thresholds,
                  const std::vector<Expr>& tones, const std::optional<Expr>& softness) {
  if (tones.size() != thresholds.size() + 1) {
    fail("there must be one more tone than thresholds, but there are ", tones.size(), " tones and ",
         thresholds.size(), " thresholds");
  }
  Expr tone = tones[0];
  for (std::size_t k = 0; k < thresholds.size(); ++k) {
    tone = tone + (tones[k + 1] - tones[k]) * soft_step(thresholds[k], x, softness);
  }
  return tone;
}

/// Straight lines between colours at rising positions, and flat beyond the ends.
inline Expr gradient(const Expr& x, const std::vector<Expr>& positions,
                     const std::vector<Expr>& colors) {
  if (colors.empty() || colors.size() != positions.size()) {
    fail("a gradient needs a colour for each position, and at least one, but has ", colors.size(),
         " colours and ", positions.size(), " positions");
  }
  Expr color = colors[0];
  for (std::size_t k = 1; k < colors.size(); ++k) {
    color = color + (colors[k] - colors[k - 1]) * linstep(positions[k - 1], positions[k], x);
  }
  return color;
}

/// Applies a cast shadow to a term that rises with N.L: in shadow it is no more than its value at
/// the terminator. This equals the term of `shadowed_facing`, but smoothing cannot then leak light
/// along a terminator that lies in shadow.
inline Expr shadowed(const Expr& term, const Expr& at_terminator, const Expr& shadow) {
  return mix(min(term, at_terminator), term, shadow);
}

/// smoothstep(edge, edge + softness, N.L), with shadows. It is written from the dark side so that
/// a hard edge at 0 leaves them dark.
inline Expr two_tone(const Expr& facing, const Expr& shadow, const Expr& edge,
                     const Expr& softness) {
  const auto lit = [&](const Expr& x) { return 1 - smoothstep(-edge - softness, -edge, -x); };
  return shadowed(lit(facing), lit(0), shadow);
}

/// Barla et al. 2006: 1 at the depth `near`, falling to 0 at `ratio` times that.
inline Expr xtoon_depth(const Expr& depth, const Expr& near, const Expr& ratio) {
  return saturate(1 - (log(depth) - log(near)) * (1 / max(log(ratio), 1e-6)));
}

/// Barla et al. 2006: 1 within `near` of the depth `focus`, falling to 0 at `ratio` times as far on
/// either side, evenly in the logarithm of depth.
inline Expr xtoon_focus(const Expr& depth, const Expr& focus, const Expr& near, const Expr& ratio) {
  const auto side = [&](int way) {
    const auto at = [&](const Expr& offset) {
      return log(max(focus + way * offset, 1e-3 * focus));
    };
    const Expr blurred = at(ratio * near);
    return (blurred - log(depth)) * (way / max(way * (blurred - at(near)), 1e-6));
  };
  return saturate(min(side(-1), side(1)));
}

/// Barla et al. 2006: |N.V|^power.
inline Expr xtoon_orientation(const Expr& normal, const Expr& view, const Expr& power) {
  return pow(saturate(abs(dot(normal, view))), power);
}

/// After Ciro Continisio's shader: a rim on the lit side, widest when the light is behind.
inline Expr side_light(const Expr& normal, const Expr& light, const Expr& view) {
  const Expr edge = clamp(1.7 - 4 * dot(normal, light) + dot(light, view), 0.2, 1.1);
  return step(edge, fresnel(normal, view, 8));
}

/// After Ciro Continisio's shader: a rim all round, when the camera looks into the light.
inline Expr back_light(const Expr& normal, const Expr& light, const Expr& view,
                       const Expr& camera_forward) {
  return step(1.01 - 2.3 * saturate(dot(light, camera_forward) - 0.6), fresnel(normal, view, 3));
}

/// Where a brush texture is read: turned by `angle` radians about the centre, and repeated
/// `tiling` times across its lines, which run along u.
inline Expr dab_coordinates(const Expr& uv, const Expr& angle, const Expr& tiling) {
  const Expr p = uv.sized(2, "the texture coordinate") - 0.5;
  const Expr u = cos(angle) * p.x() + sin(angle) * p.y() + 0.5;
  const Expr v = cos(angle) * p.y() - sin(angle) * p.x() + 0.5;
  return vec(u, tiling * v);
}

/// Mitchell et al. 2007: the stronger of a highlight and a broad, Fresnel-masked rim highlight.
inline Expr tf2_specular(const Expr& normal, const Expr& light, const Expr& view,
                         const Expr& exponent, const Expr& rim_exponent,
                         const Expr& specular_fresnel, const Expr& rim) {
  return max(specular_fresnel * phong(normal, light, view, exponent),
             fresnel(normal, view, 4) * rim * phong(normal, light, view, rim_exponent));
}

/// Mitchell et al. 2007: the share of ambient light that rims surfaces which face up.
inline Expr tf2_rim(const Expr& normal, const Expr& view, const Expr& up, const Expr& rim) {
  return saturate(dot(normal, up)) * fresnel(normal, view, 4) * rim;
}

/// Guilty Gear Xrd, reconstructed: [(N.L + 1) bias > 0.5], with shadows. A bias of 0.5 puts the
/// edge at the terminator, and one below 0.25 is never lit.
inline Expr xrd_lit(const Expr& facing, const Expr& shadow, const Expr& bias) {
  return shadowed((facing + 1) * bias > 0.5, bias > 0.5, shadow);
}

/// After Unity-chan Toon Shader: 1 in shade, fading to 0 over `feather` as (N.L + 1) / 2 rises to
/// `step`.
inline Expr anime_shade(const Expr& facing, const Expr& shadow, const Expr& step,
                        const Expr& feather) {
  const auto lit = [&](const Expr& x) {
    return 1 - linstep(-step, feather - step, -0.5 * x - 0.5);
  };
  return 1 - shadowed(lit(facing), lit(0), shadow);
}

/// VRMC_materials_mtoon 1.0: 1 where the base colour shows and 0 where the shade colour does.
inline Expr mtoon_lit(const Expr& facing, const Expr& shadow, const Expr& shift,
                      const Expr& toony) {
  const auto lit = [&](const Expr& x) { return 1 - linstep(toony - 1, 1 - toony, -x - shift); };
  return shadowed(lit(facing), lit(0), shadow);
}

/// VRMC_materials_mtoon 1.0's parametric rim.
inline Expr mtoon_rim(const Expr& normal, const Expr& view, const Expr& power, const Expr& lift) {
  return pow(saturate(1 - dot(normal, view) + lift), max(power, 1e-5));
}

/// Where a picture of a sphere shows this normal. The frame follows the direction to the eye, as
/// in VRMC_materials_mtoon 1.0, so that perspective does not slide the picture's rim inwards.
inline Expr matcap_coordinates(const Expr& normal, const Expr& view, const Expr& camera_up) {
  const Expr right = normalize(cross(camera_up, view));
  return 0.495 * vec(dot(right, normal), dot(cross(view, right), normal)) + 0.5;
}

/// The texture coordinate of a face-shadow map: mirrored while the light is not towards `right`.
inline Expr face_coordinates(const Expr& uv, const Expr& light, const Expr& right) {
  return vec(where(dot(light, right) >= 0, uv.x(), 1 - uv.x()), uv.y());
}

/// 1 where a face-shadow map says lit. The map holds how far round the head the light may go,
/// from 0 (straight ahead) to 1 (behind). A light straight overhead counts as at the side.
inline Expr face_shadow(const Expr& map, const Expr& light, const Expr& forward, const Expr& up) {
  const Expr level = normalize(light - dot(light, up) * up);
  return step(0.5 - 0.5 * dot(level, forward), map);
}

/// A soft light from the eye, on surfaces that face the way the head does. It lifts a face out of
/// shade and leaves the rest of the head alone.
inline Expr face_fill(const Expr& normal, const Expr& view, const Expr& forward) {
  return saturate(dot(normal, view)) * smoothstep(0, 0.5, dot(normal, forward));
}

}  // namespace inkcast::kernels

// The kernel library, as inkcast.kernels.

#include "expr_caster.h"
#include "inkcast/kernels/cel.h"
#include "inkcast/kernels/diffuse.h"
#include "inkcast/kernels/marks.h"
#include "inkcast/kernels/specular.h"
#include "inkcast/kernels/tone.h"

namespace inkcast {

void bind_kernels(py::module_ m) {
  using py::literals::operator""_a;

  m.def("shadowed_facing", kernels::shadowed_facing, "normal"_a, "light"_a, "shadow"_a,
        "N.L for models that light the far side: at most 0 in a cast shadow.");
  m.def("signed_tone", kernels::signed_tone, "normal"_a, "light"_a, "shadow"_a,
        "(shadowed_facing + 1) / 2, to feed a ramp.");
  m.def("lambert", kernels::lambert, "facing"_a, "sat(N.L).");
  m.def("wrapped_lambert", kernels::wrapped_lambert, "facing"_a, "wrap"_a = 1.0,
        "sat((N.L + wrap) / (1 + wrap)).");
  m.def("half_lambert", kernels::half_lambert, "facing"_a, "((N.L + 1) / 2)^2.");
  m.def("gooch_cool", kernels::gooch_cool, "albedo"_a, "blue"_a = 0.4, "alpha"_a = 0.2,
        "(0, 0, blue) + alpha albedo.");
  m.def("gooch_warm", kernels::gooch_warm, "albedo"_a, "yellow"_a = 0.4, "beta"_a = 0.6,
        "(yellow, yellow, 0) + beta albedo.");
  m.def("gooch", kernels::gooch, "facing"_a, "cool"_a, "warm"_a, "mix(cool, warm, (N.L + 1) / 2).");
  m.def("ambient_cube", kernels::ambient_cube, "direction"_a, "right"_a, "left"_a, "up"_a, "down"_a,
        "front"_a, "back"_a,
        "Six colours, for +X, -X, +Y, -Y, +Z and -Z, weighted by the direction's squares.");

  m.def("halfway", kernels::halfway, "light"_a, "view"_a, "H = unit(L + V).");
  m.def("reflection", kernels::reflection, "normal"_a, "light"_a, "R = 2 (N.L) N - L.");
  m.def("mirror_alignment", kernels::mirror_alignment, "normal"_a, "light"_a, "view"_a, "V.R.");
  m.def("blinn_phong", kernels::blinn_phong, "normal"_a, "halfway"_a, "exponent"_a = 48.0,
        "sat(N.H)^exponent.");
  m.def("phong", kernels::phong, "normal"_a, "light"_a, "view"_a, "exponent"_a = 12.0,
        "sat(V.R)^exponent.");
  m.def("exponent_from_gloss", kernels::exponent_from_gloss, "gloss"_a, "128 gloss.");
  m.def("exponent_from_smoothness", kernels::exponent_from_smoothness, "smoothness"_a,
        "2^(10 smoothness + 1).");
  m.def("highlight_edge", kernels::highlight_edge, "exponent"_a,
        "The N.H at which (N.H)^exponent is one half.");
  m.def("fresnel", kernels::fresnel, "normal"_a, "view"_a, "power"_a = 5.0,
        "(1 - sat(N.V))^power.");
  m.def("rim", kernels::rim, "normal"_a, "view"_a, "edge"_a = 0.72,
        "1 where 1 - N.V passes the edge.");
  m.def("shaped_halfway", kernels::shaped_halfway, "halfway"_a, "normal"_a, "tangent"_a,
        "scale"_a = 0.0, "rotate"_a = 0.0, "translate"_a = 0.0, "split"_a = 0.0, "square"_a = 0.0,
        "square_power"_a = 2.0,
        "H in the tangent frame, scaled, rotated (degrees), translated, split and squared.");
  m.def("shaped_highlight", kernels::shaped_highlight, "halfway"_a, "normal"_a, "tangent"_a,
        "epsilon"_a = 0.01, "scale"_a = 0.0, "rotate"_a = 0.0, "translate"_a = 0.0, "split"_a = 0.0,
        "square"_a = 0.0, "square_power"_a = 2.0, "1 where shaped_halfway's z passes 1 - epsilon.");
  m.def("hair_lobe", kernels::hair_lobe, "tangent"_a, "normal"_a, "halfway"_a, "exponent"_a = 80.0,
        "shift"_a = 0.0, "shift_map"_a = 0.5,
        "A Kajiya-Kay highlight on strands along the tangent, shifted along them.");

  m.def("soft_step", kernels::soft_step, "edge"_a, "x"_a, "softness"_a = py::none(),
        "A step, or a smoothstep of that width about the edge.");
  m.def("bands", kernels::bands, "x"_a, "thresholds"_a, "tones"_a, "softness"_a = py::none(),
        "Flat tones or colours, which change at rising thresholds.");
  m.def("gradient", kernels::gradient, "x"_a, "positions"_a, "colors"_a,
        "Straight lines between colours at rising positions.");
  m.def("shadowed", kernels::shadowed, "term"_a, "at_terminator"_a, "shadow"_a,
        "A term that rises with N.L, held in shadow to its value at N.L = 0.");
  m.def("two_tone", kernels::two_tone, "facing"_a, "shadow"_a, "edge"_a = 0.0, "softness"_a = 0.01,
        "smoothstep(edge, edge + softness, N.L), with shadows.");
  m.def("xtoon_depth", kernels::xtoon_depth, "depth"_a, "near"_a, "ratio"_a,
        "sat(1 - ln(depth / near) / ln(ratio)).");
  m.def("xtoon_focus", kernels::xtoon_focus, "depth"_a, "focus"_a, "near"_a, "ratio"_a,
        "1 within near of the depth in focus, falling to 0 at ratio times as far.");
  m.def("xtoon_orientation", kernels::xtoon_orientation, "normal"_a, "view"_a, "power"_a = 1.0,
        "|N.V|^power.");
  m.def("side_light", kernels::side_light, "normal"_a, "light"_a, "view"_a,
        "A hard rim on the lit side.");
  m.def("back_light", kernels::back_light, "normal"_a, "light"_a, "view"_a, "camera_forward"_a,
        "A hard rim all round, when the camera looks into the light.");
  m.def("dab_coordinates", kernels::dab_coordinates, "uv"_a, "angle"_a = 2.3, "tiling"_a = 20.0,
        "UVs turned about their centre (radians), and repeated along v.");
  m.def("tf2_specular", kernels::tf2_specular, "normal"_a, "light"_a, "view"_a, "exponent"_a,
        "rim_exponent"_a, "specular_fresnel"_a, "rim"_a,
        "The stronger of a Phong highlight and a Fresnel-masked broad one.");
  m.def("tf2_rim", kernels::tf2_rim, "normal"_a, "view"_a, "up"_a, "rim"_a,
        "sat(N.up) (1 - sat(N.V))^4 rim.");
  m.def("xrd_lit", kernels::xrd_lit, "facing"_a, "shadow"_a, "bias"_a = 0.5,
        "1 where (N.L + 1) bias > 0.5, with shadows.");
  m.def("anime_shade", kernels::anime_shade, "facing"_a, "shadow"_a, "step"_a, "feather"_a,
        "sat((step - (N.L + 1) / 2) / feather), with shadows.");
  m.def("mtoon_lit", kernels::mtoon_lit, "facing"_a, "shadow"_a, "shift"_a = 0.0, "toony"_a = 0.9,
        "linstep(toony - 1, 1 - toony, N.L + shift), with shadows.");
  m.def("mtoon_rim", kernels::mtoon_rim, "normal"_a, "view"_a, "power"_a = 5.0, "lift"_a = 0.0,
        "sat(1 - N.V + lift)^power.");
  m.def("matcap_coordinates", kernels::matcap_coordinates, "normal"_a, "view"_a, "camera_up"_a,
        "Where a picture of a sphere shows this normal.");
  m.def("face_coordinates", kernels::face_coordinates, "uv"_a, "light"_a, "right"_a,
        "UVs for a face-shadow map, mirrored in u when L.right is negative.");
  m.def("face_shadow", kernels::face_shadow, "map"_a, "light"_a, "forward"_a, "up"_a,
        "1 where map >= (1 - l.forward) / 2, l being L on the head's level plane.");
  m.def("face_fill", kernels::face_fill, "normal"_a, "view"_a, "forward"_a,
        "A soft light from the eye, on surfaces that face forward.");

  m.def("turned", kernels::turned, "point"_a, "degrees"_a,
        "A 2D point's coordinates along and across a direction.");
  m.def("strokes", kernels::strokes, "along"_a, "across"_a, "coverage"_a, "width"_a, "spacing"_a,
        "scale"_a = 1.0,
        "Nested hatching strokes at the whole values of across, which are spacing pixels apart.");
  m.def("surface_strokes", kernels::surface_strokes, "coordinates"_a, "coverage"_a, "width"_a = 1.3,
        "spacing"_a = 3.5, "length"_a = 24.0,
        "Strokes along the first of two surface coordinates, of constant width in pixels.");
  m.def("halftone", kernels::halftone, "pixel"_a, "coverage"_a, "spacing"_a = 6.0, "angle"_a = 45.0,
        "The ink of a screen of round dots.");
  m.def("stipple", kernels::stipple, "distance"_a, "rank"_a, "coverage"_a, "radius"_a, "area"_a,
        "reach"_a,
        "The ink of dots at scattered sites, given the nearest one's distance and rank.");

  m.def("reinhard", kernels::reinhard, "color"_a, "white"_a = 4.0,
        "c (1 + c / white^2) / (1 + c).");
  m.def("aces", kernels::aces, "color"_a, "Narkowicz's fit of the ACES film curve.");
  m.def("neutral", kernels::neutral, "color"_a,
        "A tone curve that keeps hue, and leaves colours below 0.76 alone.");
  m.def("saturation", kernels::saturation, "color"_a, "amount"_a, "mix(luminance, color, amount).");
  m.def("contrast", kernels::contrast, "color"_a, "amount"_a, "0.18 (color / 0.18)^amount.");
  m.def("value_noise", kernels::value_noise, "point"_a,
        "Smooth 2D noise from 0 to 1, with features one unit apart.");
}

}  // namespace inkcast

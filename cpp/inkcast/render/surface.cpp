#include "inkcast/render/surface.h"

#include <vector>

#include "inkcast/core/error.h"
#include "inkcast/expr/functions.h"

namespace inkcast {
namespace {

/// A column of one of the Context's 3-row matrices.
Expr column(const std::string& matrix, int index) { return Expr::param(matrix, 3, 3 * index); }

Expr at_pixel(const std::string& matrix, const Expr& pixel) {
  return column(matrix, 0) * pixel.x() + (column(matrix, 1) * pixel.y() + column(matrix, 2));
}

Expr gather(const std::string& table, const Expr& row) {
  return read(Op::Gather, table, {row.node()});
}

Expr first(const Expr& vector, int size) {
  return vector.swizzle(std::string_view("xyzw").substr(0, size));
}

Expr forward() { return column("@axes", 2); }
Expr to_world(const Expr& point) {
  return point * Expr::param("@radius") + Expr::param("@centre", 3);
}

Expr ray_through(const Expr& pixel, bool orthographic) {
  return orthographic ? forward() : at_pixel("@directions", pixel);
}

/// The unit vector along the part of `v` that lies across the unit vector `n`.
Expr across(const Expr& v, const Expr& n) { return normalize(v - n * dot(n, v)); }

}  // namespace

Triangle::Triangle(const Context& context, Facts& facts)
    : context_(context),
      facts_(facts),
      vertices_(gather("@faces", Expr::input("@face"))),
      derivatives_{Derivative([this](const Node& leaf) { return seed(leaf, 0); }),
                   Derivative([this](const Node& leaf) { return seed(leaf, 1); })} {
  for (int k = 0; k < 3; ++k) {
    const Expr stored = first(gather("@positions", vertices_[k]), 3);
    positions_[k] = facts.instanced ? place(stored) : stored;
  }
  // Ray differentials (Igehy 1999): solve step + ray * dt = edge1 * du + edge2 * dv.
  const Expr ray = ray_through(Expr::input("@pixel", 2), facts.orthographic);
  const Expr edge1 = positions_[1] - positions_[0];
  const Expr edge2 = positions_[2] - positions_[0];
  const Expr for_u = cross(ray, edge2);
  const Expr for_v = cross(edge1, ray);
  const Expr scale = (facts.orthographic ? Expr(1) : Expr::input("@depth")) / dot(edge1, for_u);
  for (const int axis : {0, 1}) {
    const Expr step = column(facts.orthographic ? "@origins" : "@directions", axis);
    const Expr du = dot(step, for_u) * scale;
    const Expr dv = dot(step, for_v) * scale;
    hit_slopes_[axis] = {du, dv, du * dot(edge1, forward()) + dv * dot(edge2, forward())};
  }
}

NodePtr Triangle::seed(const Node& leaf, int axis) const {
  if (leaf.op != Op::Input) return nullptr;
  if (leaf.name == "@pixel") return constant(leaf.index == axis ? 1 : 0);
  if (leaf.name == "@u") return hit_slopes_[axis][0].node();
  if (leaf.name == "@v") return hit_slopes_[axis][1].node();
  if (leaf.name == "@depth") return hit_slopes_[axis][2].node();
  // A soft field comes with its differences between neighbours, as components 1 and 2.
  const bool is_soft = leaf.name == "@occlusion" || leaf.name.starts_with("@penumbra.");
  return is_soft && leaf.index == 0 ? Expr::input(leaf.name, 3).node(1 + axis) : nullptr;
}

int Triangle::width_of(const std::string& attribute) {
  if (!facts_.attributes.contains(attribute))
    facts_.attributes[attribute] = context_.layout(attribute);
  return facts_.attributes[attribute].width;
}

const Triangle::Corners& Triangle::corners(const std::string& attribute) {
  const auto [entry, is_new] = corners_.try_emplace(attribute);
  if (!is_new) return entry->second;
  const int width = width_of(attribute);
  const Facts::Layout layout = facts_.attributes[attribute];
  const Expr face = Expr::input("@face");
  const Expr rows = layout.indexed ? gather("@indices." + attribute, face) : vertices_;
  const Expr flat = gather("@values." + attribute, face);
  for (int k = 0; k < 3; ++k) {
    Expr value = flat;
    if (layout.domain == Domain::Vertex || (layout.domain == Domain::Corner && layout.indexed)) {
      value =
          gather("@values." + attribute, layout.domain == Domain::Vertex ? vertices_[k] : rows[k]);
    } else if (layout.domain == Domain::Corner) {
      value = gather("@corner" + std::to_string(k) + "." + attribute, face);
    }
    entry->second[k] = first(value, width);
  }
  return entry->second;
}

Expr Triangle::object_row(int row) const {
  if (!facts_.instanced) return Expr::param("@object", 4, 4 * row);
  return gather("@object." + std::to_string(row), Expr::input("@draw"));
}

Expr Triangle::turn_normal(const Expr& normal) const {
  if (!facts_.turned) return normal;
  const auto along = [&](int row) { return dot(first(object_row(row), 3), normal); };
  return vec(along(3), along(4), along(5));
}

Expr Triangle::turn_direction(const Expr& direction) const {
  if (!facts_.turned) return direction;
  const auto along = [&](int row) { return dot(first(object_row(row), 3), direction); };
  return vec(along(0), along(1), along(2)) / object_row(5).w();
}

Expr Triangle::place(const Expr& point) const {
  const auto along = [&](int row) { return dot(vec(1, point), object_row(row).swizzle("wxyz")); };
  return vec(along(0), along(1), along(2));
}

Surface Surface::at_sample(Triangle& triangle, const Expr& offset) {
  const auto moved = [&](const Expr& x) {
    return x + triangle.derivative(x, 0) * offset.x() + triangle.derivative(x, 1) * offset.y();
  };
  const bool orthographic = triangle.facts().orthographic;
  Surface surface(triangle);
  surface.pixel = moved(Expr::input("@pixel", 2));
  surface.depth = moved(Expr::input("@depth"));
  surface.u = moved(Expr::input("@u"));
  surface.v = moved(Expr::input("@v"));
  surface.ray = ray_through(surface.pixel, orthographic);
  surface.point = surface.ray * surface.depth +
                  (orthographic ? at_pixel("@origins", surface.pixel) : Expr::param("@eye", 3));
  return surface;
}

Surface Surface::at_corner(Triangle& triangle, int corner) {
  const bool orthographic = triangle.facts().orthographic;
  Surface surface(triangle);
  surface.u = corner == 1 ? 1 : 0;
  surface.v = corner == 2 ? 1 : 0;
  surface.point = triangle.positions()[corner];
  surface.ray = orthographic ? forward() : surface.point - Expr::param("@eye", 3);
  Expr seen = column("@to_picture", 3);
  for (int k = 0; k < 3; ++k) seen = seen + column("@to_picture", k) * surface.point[k];
  surface.depth = seen.z();
  surface.pixel = first(seen, 2) / (orthographic ? Expr(1) : seen.z());
  return surface;
}

Expr Surface::interpolate(const Triangle::Corners& corners) const {
  const auto& [a, b, c] = corners;
  return a.node() == b.node() ? a : a + u * (b - a) + v * (c - a);
}

Expr Surface::attribute(const std::string& name, float fill) {
  std::vector<Expr> parts(4 - triangle_->width_of(name), fill);
  if (parts.size() < 4) parts.insert(parts.begin(), interpolate(triangle_->corners(name)));
  return Expr::join(parts);
}

Expr Surface::map(const std::string& name) {
  const auto found = triangle_->facts().maps.find(name);
  if (found == triangle_->facts().maps.end()) return vec(1, 1, 1, 1);
  Expr uv = first(input("attribute." + found->second.uv), 2);
  if (found->second.transformed) {
    const auto row = [&](int k) { return Expr::param("@transform." + name, 3, 3 * k); };
    uv = vec(dot(row(0), vec(uv, 1)), dot(row(1), vec(uv, 1)));
  }
  return texture("@map." + name, uv);
}

Expr Surface::smooth_normal() {
  const Expr raw = triangle_->turn_normal(interpolate(triangle_->corners("normal")));
  return raw * (inversesqrt(dot(raw, raw)) * Expr::input("@side"));
}

Expr Surface::face_normal() const {
  const auto& [a, b, c] = triangle_->positions();
  const Expr area = cross((b - a) * 1e4, (c - a) * 1e4);  // Scaled, so that its square is a float.
  return normalize(area) * where(apply_to(Op::Cover, Expr(0), dot(area, ray), Expr(kSharp)), -1, 1);
}

Expr Surface::pixel_size() const {
  return Expr::param("@pixel") * (triangle_->facts().orthographic ? Expr(1) : depth);
}

/// Unit, with the handedness in w.
Expr Surface::tangent() {
  const Expr n = input("smooth_normal");
  if (triangle_->width_of("tangent") != 4) return vec(across(column("@axes", 0), n), 1);
  const Expr stored = interpolate(triangle_->corners("tangent"));
  const Expr handedness = triangle_->corners("tangent")[0].w() * triangle_->object_row(4).w();
  return vec(across(triangle_->turn_direction(first(stored, 3)), n),
             handedness * Expr::input("@side"));
}

Expr Surface::normal() {
  Expr n = input("smooth_normal");
  if (!triangle_->facts().maps.contains("normal") || triangle_->width_of("tangent") != 4) return n;
  const Expr bump = first(input("map.normal"), 3) * 2 - 1;
  const Expr tilt = input("tangent") * bump.x() + input("bitangent") * bump.y();
  return normalize(n * bump.z() + tilt * (Expr::param("@normal_scale") * Expr::input("@side")));
}

Expr Surface::input(const std::string& name) {
  if (const auto found = made_.find(name); found != made_.end()) return found->second;
  const Expr value = make_input(name);
  return made_[name] = value;
}

Expr Surface::make_input(const std::string& name) {
  Triangle& t = *triangle_;
  Expr radius = Expr::param("@radius");
  const std::string rest = name.substr(name.find('.') + 1);
  if (name.starts_with("attribute.")) return attribute(rest, 0);
  if (name.starts_with("has_attribute.")) return t.width_of(rest) > 0 ? 1 : 0;
  if (name.starts_with("map.")) return map(rest);
  if (name.starts_with("has_map.")) return t.facts().maps.contains(rest) ? 1 : 0;

  if (name == "smooth_normal") return smooth_normal();
  if (name == "normal") return normal();
  if (name == "face_normal") return face_normal();
  if (name == "front_facing") return 0.5 + 0.5 * Expr::input("@side");
  if (name == "view") return ray * -inversesqrt(dot(ray, ray));
  if (name == "position") return to_world(point);
  if (name == "depth") return depth * radius;
  if (name == "uv") return first(input("attribute.uv"), 2);
  if (name == "barycentric") return vec(1 - u - v, u, v);
  if (name == "tangent_frame") return tangent();
  if (name == "tangent") return first(input("tangent_frame"), 3);
  if (name == "bitangent") {
    return cross(input("smooth_normal"), input("tangent")) * input("tangent_frame").w();
  }
  if (name == "color") return attribute("color", 1);
  if (name == "albedo")
    return Expr::param("@color", 3) * first(input("map.color") * input("color"), 3);
  if (name == "emission") {
    return t.facts().emits ? Expr::param("@emission", 3) * first(input("map.emission"), 3)
                           : vec(0, 0, 0);
  }
  if (name == "pixel") return pixel;
  if (name == "pixel_size") return pixel_size() * radius;
  if (name == "resolution") return Expr::param("@resolution", 2);
  if (name == "principal_curvatures") {
    return first(attribute(name, 0), 2) * (Expr::input("@side") / t.object_row(5).w());
  }
  if (name == "curvature") return dot(input("principal_curvatures"), vec(0.5, 0.5));
  if (name == "principal_direction") {
    return across(t.turn_direction(first(attribute(name, 0), 3)), input("smooth_normal"));
  }
  if (name == "occlusion") return Expr::input("@occlusion");
  if (name == "ambient") return Expr::param("@ambient", 3);

  if (name == "camera.position") return to_world(Expr::param("@eye", 3));
  if (name == "camera.right") return column("@axes", 0);
  if (name == "camera.up") return -column("@axes", 1);
  if (name == "camera.forward") return forward();
  if (name == "object.id") return t.object_row(3).w();
  if (name == "object.position") return to_world(t.place(Expr::param("@box_centre", 3)));
  if (name == "object.radius") return Expr::param("@box_radius") * t.object_row(5).w() * radius;
  if (name == "object.right") return normalize(t.turn_direction(vec(1, 0, 0)));
  if (name == "object.up") return normalize(t.turn_direction(vec(0, 1, 0)));
  if (name == "object.forward") return normalize(t.turn_direction(vec(0, 0, 1)));
  if (name == "scene.center") return Expr::param("@centre", 3);
  if (name == "scene.radius") return radius;
  fail("a shader has no input '", name, "'");
}

Incoming Surface::light(std::size_t index) {
  if (index >= triangle_->facts().lights.size()) return {-forward(), vec(0, 0, 0), 1, 1};
  const Facts::Lamp lamp = triangle_->facts().lights[index];
  const std::string number = std::to_string(index);
  const auto given = [&](int size, int at) { return Expr::param("@light." + number, size, at); };
  const Expr shadow = Expr::input((lamp.soft ? "@penumbra." : "@shadow.") + number);
  Incoming light{given(3, 0), given(3, 3), 1, lamp.shadows ? shadow : Expr(1)};
  if (lamp.kind == LightKind::Sun) return light;

  // The window and the cone are those that KHR_lights_punctual recommends.
  const Expr to_light = given(3, 0) - point;
  const Expr nearness = min(inversesqrt(dot(to_light, to_light)), 1e6);
  light.direction = to_light * nearness;
  light.attenuation = min(pow(given(1, 9) * nearness, given(1, 11)), 1e12) *
                      saturate(1 - pow(given(1, 10) / nearness, 4));
  if (lamp.kind == LightKind::Spot) {
    const Expr cone = linstep(given(1, 12), given(1, 13), -dot(given(3, 6), light.direction));
    light.attenuation = light.attenuation * cone * cone;
  }
  return light;
}

}  // namespace inkcast

#include "inkcast/render/context.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "inkcast/core/error.h"
#include "inkcast/scene/fields.h"

namespace inkcast {
namespace {

using Floats = std::vector<float>;

/// By columns.
template <class Matrix>
Floats floats(const Matrix& matrix) {
  const auto plain = matrix.template cast<float>().eval();
  return {plain.data(), plain.data() + plain.size()};
}

/// Laid out as `Surface::light` reads it.
Floats light_numbers(const Light& light, const World& world) {
  Vec3d place(light.source.place.data());
  if (light.source.kind != LightKind::Sun) place = (place - world.centre()) / world.radius();
  Floats numbers = floats(place);
  numbers.insert(numbers.end(), light.color.begin(), light.color.end());
  numbers.insert(numbers.end(), light.axis.begin(), light.axis.end());
  numbers.insert(numbers.end(),
                 {static_cast<float>(light.reach / world.radius()),
                  light.range > 0 ? static_cast<float>(world.radius() / light.range) : 0,
                  light.decay, light.cos_outer, light.cos_inner});
  return numbers;
}

/// What follows `prefix` in `name`, if it starts with it.
std::optional<std::string> after(const std::string& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return std::nullopt;
  return name.substr(prefix.size());
}

const float* row_of(const World& world, const Part& part) {
  return world.object_rows() +
         std::size_t{World::kRowWidth} * world.objects()[part.first_object].first_draw;
}

Floats own_numbers(const std::string& name, const View& view, const Part& part,
                   const Lighting& lighting) {
  const Lens& lens = view.lens();
  const World& world = view.world();
  const Material& material = *part.material;
  if (name == "@origins") return floats(lens.origins);
  if (name == "@directions") return floats(lens.directions);
  if (name == "@to_picture") return floats(lens.to_picture.matrix());
  if (name == "@eye") return floats(lens.eye);
  if (name == "@axes") return floats(lens.axes);
  if (name == "@pixel") return {lens.pixel};
  if (name == "@resolution") return floats(Eigen::Vector2i(lens.width, lens.height));
  if (name == "@centre") return floats(world.centre());
  if (name == "@radius") return {static_cast<float>(world.radius())};
  if (name == "@ambient") return {lighting.ambient.begin(), lighting.ambient.end()};
  if (name == "@color") return {material.color.begin(), material.color.end()};
  if (name == "@emission") return {material.emission.begin(), material.emission.end()};
  if (name == "@normal_scale") return {material.normal_scale};
  if (name == "@box_centre") return floats(part.mesh->bounds().center());
  if (name == "@box_radius") return {part.mesh->bounds().sizes().stableNorm() / 2};
  if (name == "@object") return {row_of(world, part), row_of(world, part) + World::kRowWidth};
  if (const auto index = after(name, "@light.")) {
    return light_numbers(lighting.lights.at(std::stoul(*index)), world);
  }
  if (const auto map = after(name, "@transform.")) {
    const auto& transform = material.maps.at(*map).transform;
    return {transform.begin(), transform.end()};
  }
  fail("the renderer has no parameter '", name, "'");
}

Table words(const void* data, std::size_t stride) {
  return {static_cast<const float*>(data), stride};
}

}  // namespace

Context::Context(const View& view, const Part& part, const Arguments& arguments,
                 const Lighting& lighting)
    : view_(view), part_(part), arguments_(arguments), lighting_(lighting) {}

Facts Context::facts(Filtering filtering) const {
  const Material& material = *part_.material;
  Facts facts;
  facts.filtering = filtering;
  facts.orthographic = view_.lens().orthographic;
  facts.instanced = part_.unit_positions == nullptr;
  const Mat3f linear = view_.world().objects()[part_.first_object].to_unit.linear();
  facts.turned = facts.instanced || linear != Mat3f::Identity() * std::abs(linear(0, 0));
  facts.emits = material.emission != Rgb{};
  for (const Light& light : lighting_.lights) {
    facts.lights.push_back({light.source.kind, light.shadows, light.source.radius > 0});
  }
  for (const auto& [name, map] : material.maps) {
    facts.maps[name] = {map.uv, map.transform != Map().transform};
    if (map.texture->options().nearest) facts.nearest.push_back("@map." + name);
  }
  for (const auto& [name, texture] : arguments_.textures) {
    if (texture->options().nearest) facts.nearest.push_back(name);
  }
  return facts;
}

Facts::Layout Context::layout(const std::string& attribute) const {
  const Attribute* found = find_attribute(*part_.mesh, attribute);
  if (found == nullptr) return {};
  return {found->width, found->domain, !found->indices.empty()};
}

bool Context::is_swept(const Leaf& leaf) const {
  if (!arguments_.offsets.contains(leaf.name)) return false;
  const Values values = param(leaf);
  for (std::size_t at = values.stride; at < arguments_.values.size(); at += values.stride) {
    if (std::bit_cast<int>(values.first[at]) != std::bit_cast<int>(values.first[0])) return true;
  }
  return false;
}

Values Context::param(const Leaf& leaf) const {
  if (const auto found = arguments_.offsets.find(leaf.name); found != arguments_.offsets.end()) {
    const std::size_t at = found->second + leaf.index;
    if (at < arguments_.row_width) return {&arguments_.values[at], arguments_.row_width};
  } else if (leaf.name.starts_with('@')) {
    const auto [entry, is_new] = made_.try_emplace(leaf.name);
    if (is_new) entry->second = own_numbers(leaf.name, view_, part_, lighting_);
    return {&entry->second.at(leaf.index)};
  }
  fail("the shader reads a parameter '", leaf.name, "' that it was not given");
}

Table Context::table(const std::string& name) const {
  const Mesh& mesh = *part_.mesh;
  if (name == "@faces") return words(mesh.faces.data(), 3);
  if (name == "@positions") {
    return words(part_.unit_positions != nullptr ? part_.unit_positions : mesh.positions.data(), 3);
  }
  if (const auto row = after(name, "@object.")) {
    return words(view_.world().object_rows() + 4 * std::stoul(*row), World::kRowWidth);
  }
  // The rest are "@<which>.<attribute>".
  const Attribute& attribute = *find_attribute(mesh, name.substr(name.find('.') + 1));
  const auto width = static_cast<std::size_t>(attribute.width);
  if (name.starts_with("@indices.")) return words(attribute.indices.data(), 3);
  if (name.starts_with("@values.")) return words(attribute.values.data(), width);
  const auto corner = static_cast<std::size_t>(name[std::string_view("@corner").size()] - '0');
  return words(attribute.values.data() + corner * width, 3 * width);
}

const Texture& Context::texture(const std::string& name) const {
  if (const auto map = after(name, "@map.")) return *part_.material->maps.at(*map).texture;
  const auto found = arguments_.textures.find(name);
  if (found == arguments_.textures.end()) fail("the shader reads an unknown texture '", name, "'");
  return *found->second;
}

}  // namespace inkcast

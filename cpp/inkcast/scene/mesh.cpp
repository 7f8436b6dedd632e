#include "inkcast/scene/mesh.h"

#include <algorithm>
#include <utility>

#include "inkcast/core/error.h"

namespace inkcast {
namespace {

void check_indices(const Buffer<Face>& faces, std::size_t rows, const std::string& what) {
  for (std::size_t f = 0; f < faces.size(); ++f) {
    const std::uint32_t highest = std::max({faces[f][0], faces[f][1], faces[f][2]});
    if (highest >= rows) fail("face ", f, " uses ", what, " ", highest, " of only ", rows);
  }
}

void check_attribute(const std::string& name, const Attribute& attribute, const MeshData& mesh) {
  if (attribute.width < 1 || attribute.width > 4) {
    fail("attribute '", name, "' has ", attribute.width, " components; it may have 1 to 4");
  }
  const std::size_t rows = attribute.values.size() / attribute.width;
  std::size_t given = rows;
  std::size_t needed = mesh.faces.size();
  if (attribute.domain == Domain::Vertex) {
    needed = mesh.positions.size();
  } else if (attribute.domain == Domain::Corner && attribute.indices.empty()) {
    needed *= 3;
  } else if (attribute.domain == Domain::Corner) {
    given = attribute.indices.size();
    check_indices(attribute.indices, rows, "'" + name + "' row");
  }
  if (given != needed) fail("attribute '", name, "' has ", given, " rows and needs ", needed);
}

}  // namespace

Mesh::Mesh(MeshData data) : MeshData(std::move(data)) {
  if (faces.empty()) fail("the mesh has no triangles");
  if (faces.size() > kMaxTriangles) {
    fail("the mesh has ", faces.size(), " triangles; the limit is ", kMaxTriangles);
  }
  check_indices(faces, positions.size(), "vertex");
  for (const auto& [name, attribute] : attributes) check_attribute(name, attribute, *this);
  if (!face_materials.empty() && face_materials.size() != faces.size()) {
    fail("face_materials has ", face_materials.size(), " entries for ", faces.size(), " faces");
  }
  if ((face_materials.empty() ? 0 : std::ranges::max(face_materials)) >= materials.size()) {
    fail("a face uses a material past the mesh's ", materials.size());
  }

  std::vector<std::uint8_t> used(positions.size());
  for (const Face& face : faces) used[face[0]] = used[face[1]] = used[face[2]] = 1;
  for (std::size_t v = 0; v < positions.size(); ++v) {
    if (!positions[v].allFinite()) fail("vertex ", v, " is NaN or infinite");
    if (used[v] != 0) bounds_.extend(positions[v]);
  }
}

const Attribute* Mesh::attribute(const std::string& name) const {
  const auto found = attributes.find(name);
  return found == attributes.end() ? nullptr : &found->second;
}

}  // namespace inkcast

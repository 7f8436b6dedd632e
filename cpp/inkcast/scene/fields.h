#pragma once

#include <string>

#include "inkcast/scene/mesh.h"

namespace inkcast {

/// The attribute of that name, stored or else computed when first asked for, or null:
///
/// - "normal": the ShadingNormals, which are the stored ones if those are sound.
/// - "tangent": xyz along +u, and w = +-1 such that cross(normal, tangent) * w points along +v.
///   Null without "uv".
/// - "principal_curvatures": k1 and k2, with |k1| >= |k2| and convex positive, in the mesh's units.
/// - "principal_direction": the direction of k1. It has no sign of its own, and is given signs
///   that agree across each face.
const Attribute* find_attribute(const Mesh& mesh, const std::string& name);

}  // namespace inkcast

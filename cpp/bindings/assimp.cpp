// Assimp's scene as plain Python values. What they mean is decided in inkcast/io/assimp.py.

#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <assimp/version.h>

#include <assimp/Importer.hpp>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "common.h"

namespace inkcast {
namespace {

py::bytes bytes_of(const aiString& text) { return {text.data, text.length}; }

/// A copy of `count` structs of floats, a row each; None if there are none.
template <class Row>
py::object floats(const Row* data, py::ssize_t count) {
  if (data == nullptr) return py::none();
  constexpr py::ssize_t kWidth = sizeof(Row) / sizeof(float);
  return py::array_t<float>({count, kWidth}, reinterpret_cast<const float*>(data));
}

py::object matrix(const aiMatrix4x4& transform) {
  return py::array_t<float>({4, 4}, &transform.a1);
}

py::tuple bone_of(const aiBone& bone) {
  std::vector<unsigned> vertices;
  std::vector<float> weights;
  for (const aiVertexWeight& weight : std::span(bone.mWeights, bone.mNumWeights)) {
    vertices.push_back(weight.mVertexId);
    weights.push_back(weight.mWeight);
  }
  const auto count = static_cast<py::ssize_t>(weights.size());
  return py::make_tuple(bytes_of(bone.mName), matrix(bone.mOffsetMatrix),
                        to_numpy<unsigned>(std::move(vertices), {count}),
                        to_numpy<float>(std::move(weights), {count}));
}

py::dict mesh_of(const aiMesh& mesh) {
  std::vector<unsigned> sizes;
  std::vector<unsigned> corners;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices < 3) continue;
    sizes.push_back(face.mNumIndices);
    corners.insert(corners.end(), face.mIndices, face.mIndices + face.mNumIndices);
  }
  py::list uvs;
  for (const aiVector3D* set : mesh.mTextureCoords) {
    if (set != nullptr) uvs.append(floats(set, mesh.mNumVertices));
  }
  py::list bones;
  for (const aiBone* bone : std::span(mesh.mBones, mesh.mNumBones)) bones.append(bone_of(*bone));
  py::dict result;
  result["name"] = bytes_of(mesh.mName);
  result["positions"] = floats(mesh.mVertices, mesh.mNumVertices);
  result["normals"] = floats(mesh.mNormals, mesh.mNumVertices);
  result["colors"] = floats(mesh.mColors[0], mesh.mNumVertices);
  result["uvs"] = uvs;
  result["sizes"] = py::array(static_cast<py::ssize_t>(sizes.size()), sizes.data());
  result["corners"] = py::array(static_cast<py::ssize_t>(corners.size()), corners.data());
  result["material"] = mesh.mMaterialIndex;
  result["bones"] = bones;
  return result;
}

/// Each property's bytes and type, under its key and its kind of texture.
py::dict material_of(const aiMaterial& material) {
  py::dict result;
  for (const auto* property : std::span(material.mProperties, material.mNumProperties)) {
    if (property->mIndex != 0) continue;
    result[py::make_tuple(bytes_of(property->mKey), property->mSemantic)] = py::make_tuple(
        static_cast<int>(property->mType), py::bytes(property->mData, property->mDataLength));
  }
  return result;
}

/// The name, and either an image file's bytes or (H, W, 4) BGRA.
py::tuple texture_of(const aiTexture& texture) {
  const auto* data = reinterpret_cast<const char*>(texture.pcData);
  const py::bytes name = bytes_of(texture.mFilename);
  if (texture.mHeight == 0) return py::make_tuple(name, py::bytes(data, texture.mWidth));
  const std::vector<py::ssize_t> shape{texture.mHeight, texture.mWidth, 4};
  return py::make_tuple(name, py::array(py::dtype("u1"), shape, data));
}

/// (name, parent's index, transform, meshes) of each node, parents first.
py::list nodes_of(const aiNode* root) {
  py::list nodes;
  std::vector<std::pair<const aiNode*, int>> pending{{root, -1}};
  for (int index = 0; !pending.empty(); ++index) {
    const auto [node, parent] = pending.back();
    pending.pop_back();
    nodes.append(py::make_tuple(bytes_of(node->mName), parent, matrix(node->mTransformation),
                                std::vector(node->mMeshes, node->mMeshes + node->mNumMeshes)));
    for (unsigned c = node->mNumChildren; c-- > 0;) pending.emplace_back(node->mChildren[c], index);
  }
  return nodes;
}

py::dict metadata_of(const aiMetadata* metadata) {
  py::dict result;
  for (unsigned i = 0; metadata != nullptr && i < metadata->mNumProperties; ++i) {
    const auto store = [&](auto value) {
      if (metadata->Get(i, value)) result[bytes_of(metadata->mKeys[i])] = value;
    };
    store(std::int32_t{});
    store(float{});
    store(double{});
    if (aiString text; metadata->Get(i, text))
      result[bytes_of(metadata->mKeys[i])] = bytes_of(text);
  }
  return result;
}

py::dict read(const std::string& path) {
  Assimp::Importer importer;
  importer.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  const aiScene* scene =
      importer.ReadFile(path, aiProcess_ValidateDataStructure | aiProcess_TransformUVCoords);
  py::dict result;
  if (scene == nullptr || scene->mRootNode == nullptr) {
    result["error"] = py::bytes(importer.GetErrorString());
    return result;
  }
  const auto each = [](auto* const* items, unsigned count, const auto& convert) {
    py::list converted;
    for (const auto* item : std::span(items, count)) converted.append(convert(*item));
    return converted;
  };
  result["meshes"] = each(scene->mMeshes, scene->mNumMeshes, mesh_of);
  result["materials"] = each(scene->mMaterials, scene->mNumMaterials, material_of);
  result["textures"] = each(scene->mTextures, scene->mNumTextures, texture_of);
  result["version"] = aiGetVersionMajor();
  result["nodes"] = nodes_of(scene->mRootNode);
  result["metadata"] = metadata_of(scene->mMetaData);
  return result;
}

}  // namespace

void bind_assimp(py::module_ m) {
  m.def("read", &read);
  m.def("supports",
        [](const std::string& suffix) { return Assimp::Importer().IsExtensionSupported(suffix); });
}

}  // namespace inkcast

import copy
import struct
import warnings

import DracoPy
import numpy as np
import pytest
from scipy.spatial.transform import Rotation, Slerp

import inkcast as ink
from inkcast.io.images import encode_png
from model_files import QUAD_FACES, QUAD_UVS, QUAD_VERTICES, Gltf

PIXEL = encode_png(np.array([[[10, 20, 30]]], np.uint8))
QUARTER_TURN = [0, 0, np.sqrt(0.5), np.sqrt(0.5)]


@pytest.fixture
def gltf():
    return Gltf()


@pytest.fixture
def load(gltf, tmp_path):
    return lambda name="a.glb", **options: ink.load(gltf.save(tmp_path / name), **options)


def placed(scene, index=0):
    mesh, transform, _ = scene.instances[index]
    return mesh.vertices @ transform[:3, :3].T + transform[:3, 3]


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_hierarchy_and_shared_meshes(gltf, load, name):
    mesh, turn = gltf.mesh(), Rotation.random(random_state=0)
    child = gltf.add("nodes", mesh=mesh, name="child", scale=[-1, 2, 3], translation=[1, 0, 0])
    gltf.add("nodes", mesh=mesh, name="parent", children=[child], rotation=list(turn.as_quat()))
    scene = load(name)
    assert (scene.names, len(scene.meshes)) == (("parent", "child"), 1)
    np.testing.assert_array_equal(scene.meshes[0].faces, QUAD_FACES)
    np.testing.assert_allclose(placed(scene, 1), turn.apply(QUAD_VERTICES * (-1, 2, 3) + (1, 0, 0)))


def test_gpu_instances_share_one_mesh(gltf, load):
    rows = {
        "TRANSLATION": gltf.accessor([(0, 0, 0), (0, 0, 5)]),
        "ROTATION": gltf.accessor([(0, 0, 0, 127), (0, 0, 90, 90)], "i1", normalized=True),
    }
    extensions = {"EXT_mesh_gpu_instancing": {"attributes": rows}}
    gltf.add("nodes", mesh=gltf.mesh(), scale=[1, 1, 2], extensions=extensions)
    scene = load()
    assert (len(scene.meshes), scene.triangle_count) == (1, 4)
    np.testing.assert_allclose(placed(scene, 1)[0], (1, -1, 10), atol=1e-6)


def test_quantised_interleaved_and_sparse_accessors(gltf, load):
    rows = np.zeros(4, [("position", "i2", 4), ("color", "u1", 4)])
    rows["position"][:, :3], rows["color"] = 300 * QUAD_VERTICES, (255, 51, 0, 255)
    shared = {"bufferView": gltf.view(rows.tobytes(), byteStride=12), "count": 4}
    sparse = {
        "count": 1,
        "indices": {"bufferView": gltf.view(b"\2"), "componentType": 5121},
        "values": {"bufferView": gltf.view(struct.pack("<3h", 7, 8, -9))},
    }
    attributes = {
        "POSITION": gltf.add("accessors", componentType=5122, type="VEC3", sparse=sparse, **shared),
        "COLOR_0": gltf.add(
            "accessors", componentType=5121, type="VEC4", normalized=True, byteOffset=8, **shared
        ),
        "NORMAL": gltf.accessor([(0, 0, -128)] * 4, "i1", normalized=True),
        "TEXCOORD_1": gltf.accessor([(0, 65535)] * 4, "u2", normalized=True),
        "_LABEL": gltf.accessor([4, 5, 6, 7], "u2"),
    }
    gltf.add("nodes", mesh=gltf.mesh(attributes=attributes))
    mesh = load().meshes[0]
    assert mesh.vertices[1:3].tolist() == [[300, -300, 0], [7, 8, -9]]
    np.testing.assert_allclose(mesh.colors[3], (1, 0.2, 0, 1))
    assert mesh.normals[0].tolist() == [0, 0, -1]
    assert mesh.attributes["uv1"].values[0].tolist() == [0, 0]
    assert mesh.attributes["_LABEL"].values.ravel().tolist() == [4, 5, 6, 7]


def test_strips_and_fans_join_into_one_mesh(gltf, load):
    strip = gltf.primitive(faces=[0, 1, 3, 2], mode=5, material=gltf.add("materials"))
    fan = gltf.primitive(QUAD_VERTICES + 1, None, mode=6)
    gltf.add("nodes", mesh=gltf.add("meshes", primitives=[strip, fan]))
    (mesh,) = load().meshes
    assert mesh.faces.tolist() == [[0, 1, 3], [1, 2, 3], [5, 6, 4], [6, 7, 4]]
    assert mesh.face_materials.tolist() == [0, 0, 1, 1]


def test_draco(gltf, load):
    packed = DracoPy.encode(QUAD_VERTICES, QUAD_FACES, preserve_order=True)
    position = gltf.add("accessors", componentType=5126, type="VEC3", count=4)
    draco = {"bufferView": gltf.view(packed), "attributes": {"POSITION": 0}}
    primitive = {"attributes": {"POSITION": position}}
    primitive["extensions"] = {"KHR_draco_mesh_compression": draco}
    gltf.add("nodes", mesh=gltf.add("meshes", primitives=[primitive]))
    mesh = load().meshes[0]
    np.testing.assert_allclose(mesh.vertices[mesh.faces], QUAD_VERTICES[QUAD_FACES], atol=1e-3)
    draco["bufferView"] = gltf.view(packed[:-9])
    with pytest.raises(ValueError, match="Draco data is damaged"):
        load()


def test_meshopt(gltf, load):
    # Encoded by hand, from the extension's specification. Each byte column of the attributes is a
    # header (3: deltas in whole bytes) and sixteen zigzag deltas; the tail is the first baseline.
    mantissas = (QUAD_VERTICES * 4).astype(np.int32) & 0xFFFFFF
    rows = (mantissas.astype(np.uint32) | 0xFE000000).view(np.uint8)  # times 2 ** -2
    deltas = np.diff(rows, axis=0, prepend=np.zeros((1, 12), np.uint8)).view(np.int8)
    zigzag = ((deltas << 1) ^ (deltas >> 7)).view(np.uint8)
    vertices = b"".join(b"\3" + column.tobytes().ljust(16, b"\0") for column in zigzag.T)
    indices = bytes([0xD1, 0, 4, 4, 6, 8, 4, 0, 0, 0, 0])

    def view(data, **settings):
        index = gltf.view(data)
        packed = {**gltf.json["bufferViews"][index], **settings}
        gltf.json["bufferViews"][index] = {"extensions": {"EXT_meshopt_compression": packed}}
        return index

    data = b"\xa0" + vertices + bytes(32)
    points = view(data, count=4, byteStride=12, mode="ATTRIBUTES", filter="EXPONENTIAL")
    corners = view(indices, count=6, byteStride=2, mode="INDICES")
    position = gltf.add("accessors", bufferView=points, componentType=5126, type="VEC3", count=4)
    index = gltf.add("accessors", bufferView=corners, componentType=5123, type="SCALAR", count=6)
    primitives = [{"attributes": {"POSITION": position}, "indices": index}]
    gltf.add("nodes", mesh=gltf.add("meshes", primitives=primitives))
    mesh = load().meshes[0]
    np.testing.assert_array_equal(mesh.vertices, QUAD_VERTICES)
    np.testing.assert_array_equal(mesh.faces, QUAD_FACES)


def test_materials(gltf, load):
    texture = gltf.texture(PIXEL, wrapS=33071, wrapT=33648, magFilter=9728)
    transform = {"offset": [0.1, 0.2], "rotation": np.pi / 2, "scale": [2, 3], "texCoord": 1}
    reference = {"index": texture, "extensions": {"KHR_texture_transform": transform}}
    material = gltf.add(
        "materials",
        pbrMetallicRoughness={"baseColorFactor": [0.5, 1, 0, 0.25], "baseColorTexture": reference},
        normalTexture={"index": texture, "scale": 2},
        emissiveFactor=[1, 0, 0],
        alphaMode="MASK",
        extensions={"KHR_materials_emissive_strength": {"emissiveStrength": 255}},
    )
    gltf.add("nodes", mesh=gltf.mesh(material=material))
    found = load().materials[0]
    assert (found.color, found.opacity, found.alpha_mode) == ((0.5, 1, 0), 0.25, "mask")
    assert (found.normal_scale, found.double_sided) == (2, False)
    assert found.emission == pytest.approx((255, 0, 0))
    assert found.maps["normal"].pixels is found.texture.pixels
    assert (found.texture.wrap, found.texture.filter) == (("clamp", "mirror"), "nearest")
    # In glTF's terms (1, 1) is scaled to (2, 3), turned to (3, -2) and moved to (3.1, -1.8).
    np.testing.assert_allclose(found.texture.transform @ (1, 0, 1), (3.1, 2.8))
    assert found.texture.uv_set == 1


def test_cameras_and_lights(gltf, load):
    lights = [{"type": "directional"}, {"type": "spot", "intensity": 9, "range": 4, "spot": {}}]
    gltf.json["extensions"] = {"KHR_lights_punctual": {"lights": lights}}
    gltf.add("nodes", mesh=gltf.mesh())
    lenses = {"perspective": {"yfov": np.pi / 3}, "orthographic": {"ymag": 2}}
    for index, (kind, lens) in enumerate(lenses.items()):
        gltf.add(
            "nodes",
            camera=gltf.add("cameras", type=kind, **{kind: lens}),
            extensions={"KHR_lights_punctual": {"light": index}},
            translation=[5, 0, 0],
            rotation=[0, np.sqrt(0.5), 0, np.sqrt(0.5)],
        )
    scene = load()
    (perspective, orthographic), (sun, spot) = scene.cameras, scene.lights
    assert (perspective.fov, orthographic.ortho_height) == pytest.approx((60, 4))
    assert (*perspective.eye, *perspective.target) == pytest.approx((5, 0, 0, 0, 0, 0))
    assert (*sun.direction, *spot.direction) == pytest.approx((1, 0, 0, -1, 0, 0))
    assert (spot.position, spot.intensity, spot.range, spot.outer) == ((5, 0, 0), 9, 4, 45)


def test_morph_weights(gltf, load):
    lift = {"POSITION": gltf.accessor([(0, 0, 1)] * 4)}
    mesh = gltf.add("meshes", primitives=[gltf.primitive(targets=[lift, lift])], weights=[0.5, 0])
    gltf.add("nodes", mesh=mesh)
    gltf.add("nodes", mesh=mesh, weights=[1, 2])
    sampler = {"input": gltf.accessor([0, 1]), "output": gltf.accessor([0, 0, 4, 4])}
    channel = {"sampler": 0, "target": {"node": 0, "path": "weights"}}
    gltf.add("animations", samplers=[sampler], channels=[channel])
    assert [mesh.vertices[0, 2] for mesh in load().meshes] == [0.5, 3]
    assert load(time=0.25).meshes[0].vertices[0, 2] == 2


def animate(gltf, path, times, values, interpolation="LINEAR"):
    sampler = {"input": gltf.accessor(times), "output": gltf.accessor(values)}
    channels = [{"sampler": 0, "target": {"node": 0, "path": path}}]
    samplers = [{**sampler, "interpolation": interpolation}]
    gltf.add("animations", name=interpolation, samplers=samplers, channels=channels)


def test_animation_interpolates(gltf, load):
    gltf.add("nodes", mesh=gltf.mesh())
    turns = Rotation.random(2, random_state=4)
    animate(gltf, "rotation", [1, 3], turns.as_quat() * [[1], [-1]])
    animate(gltf, "translation", [0, 0.1], [(0, 0, 0), (0, 0, 7)], "STEP")
    cubic = [3, 1, 3, 27, 27, 27]  # t cubed and its slope, at 1 and at 3
    animate(gltf, "translation", [1, 3], np.outer(cubic, (0, 0, 1)), "CUBICSPLINE")
    for time in (-5, 1.5, 2.9, 8):
        expected = Slerp([1, 3], turns)(np.clip(time, 1, 3)).apply(QUAD_VERTICES.copy())
        np.testing.assert_allclose(placed(load(time=time)), expected, atol=1e-6)
    assert [placed(load(time=t, animation="STEP"))[0, 2] for t in (0.09, 0.1)] == [0, 7]
    assert placed(load(time=1.5, animation=2))[0, 2] == pytest.approx(1.5**3)
    with pytest.raises(ValueError, match=r"no animation 'Walk'.*STEP"):
        load(animation="Walk")


@pytest.mark.parametrize("move", [[0, 0, 0], [5, 6, 7]])
def test_joints_alone_place_a_skin(gltf, load, move):
    strip = [(x, y, 0) for y in (0, 1, 2) for x in (-0.1, 0.1)]
    attributes = {
        "JOINTS_0": gltf.accessor([(0, 1, 0, 0)] * 6, "u1"),
        "WEIGHTS_0": gltf.accessor([(1 - y / 2, y / 2, 0, 0) for _, y, _ in strip]),
        "NORMAL": gltf.accessor([(1, 0, 0)] * 6),
    }
    elbow = gltf.add("nodes", translation=[0, 1, 0], rotation=QUARTER_TURN)
    root = gltf.add("nodes", children=[elbow])
    unbind = np.tile(np.eye(4), (2, 1, 1))
    unbind[1, 3, 1] = -1
    skin = gltf.add("skins", joints=[root, elbow], inverseBindMatrices=gltf.accessor(unbind))
    mesh = gltf.mesh(strip, None, attributes, mode=5)
    gltf.add("nodes", mesh=mesh, skin=skin, translation=move)
    scene = load()
    bent = [(-0.1, 0), (0.1, 0), (-0.05, 0.95), (0.05, 1.05), (-1, 0.9), (-1, 1.1)]
    np.testing.assert_allclose(placed(scene)[:, :2], bent, atol=1e-6)
    np.testing.assert_allclose(scene.meshes[0].normals[5], (0, 1, 0), atol=1e-6)


def test_an_object_scaled_to_nothing_is_hidden(gltf, load):
    mesh = gltf.mesh()
    gltf.add("nodes", mesh=mesh, name="hidden", scale=[0, 0, 0])
    gltf.add("nodes", mesh=mesh, name="flat", scale=[2, 1, 0])
    assert load().names == ("flat",)
    assert load().bounds.tolist() == [[-2, -1, 0], [2, 1, 0]]


def test_vrm_0_is_turned_and_converted(gltf, load):
    texture = gltf.texture(PIXEL)
    material = gltf.add("materials", extensions={"KHR_materials_unlit": {}})
    gltf.add("nodes", mesh=gltf.mesh(material=material), translation=[0, 0, -1])
    numbers = {"_ShadeShift": -0.5, "_ShadeToony": 0.6, "_OutlineWidth": 2, "_OutlineWidthMode": 2}
    properties = {
        "shader": "VRM/MToon",
        "floatProperties": numbers,
        "vectorProperties": {"_ShadeColor": [0.5, 1, 0, 1]},
        "textureProperties": {"_OutlineWidthTexture": texture},
    }
    gltf.json["extensions"] = {"VRM": {"materialProperties": [properties]}}
    scene = load("a.vrm")
    mtoon = scene.materials[0].extras["mtoon"]
    assert scene.bounds[0, 2] == 1
    assert not scene.materials[0].unlit
    assert mtoon["shadingToonyFactor"] == pytest.approx(0.7)
    assert mtoon["shadingShiftFactor"] == pytest.approx(0.2)
    assert mtoon["shadeColorFactor"] == pytest.approx((0.21404, 1, 0), abs=1e-5)
    assert (mtoon["outlineWidthMode"], mtoon["outlineWidthFactor"]) == ("screenCoordinates", 0.01)
    assert mtoon["outlineWidthMultiplyTexture"].pixels[0, 0, 1] == 10


def test_vrm_1_has_defaults_and_textures(gltf, load):
    mtoon = {"shadingShiftTexture": {"index": gltf.texture(PIXEL), "scale": 0.5}}
    material = gltf.add("materials", extensions={"VRMC_materials_mtoon": mtoon})
    gltf.add("nodes", mesh=gltf.mesh(material=material))
    found = load("a.vrm").materials[0].extras["mtoon"]
    assert (found["shadingToonyFactor"], found["shadingShiftTextureScale"]) == (0.9, 0.5)
    assert found["shadingShiftTexture"].channel_index == 0


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda j: j.update(extensionsRequired=["ACME_fur"]), "requires the extension ACME_fur"),
        (lambda j: j["asset"].update(version="3.0"), "version 3.0"),
        (lambda j: j["accessors"][0].update(count=10**12), r"accessors\[0\].*run past"),
        (lambda j: j["accessors"][0].update(count=10**12, bufferView=-1), "has no data"),
        (lambda j: j["accessors"][0].update(count=3), r"primitives\[0\].*index 3"),
        (lambda j: j["nodes"][0].update(mesh=4), r"nodes\[0\]: meshes\[4\] does not exist"),
        (lambda j: j["nodes"][0].update(children=[0]), "loop"),
        (lambda j: j.update(buffers=[{"uri": "https://example.invalid/a.bin"}]), "network"),
    ],
)
def test_bad_files_name_the_place(gltf, load, edit, message):
    gltf.add("nodes", mesh=gltf.mesh())
    edit(gltf.json)
    with pytest.raises(ValueError, match=f"a.glb: .*{message}"):
        load()


def test_a_buffer_outside_the_folder_must_be_a_bin_file(gltf, load, tmp_path):
    gltf.add("nodes", mesh=gltf.mesh())
    (tmp_path / "model").mkdir()
    for name in ("a b.bin", "notes.txt"):
        (tmp_path / name).write_bytes(gltf.data)
    gltf.json["buffers"] = [{"uri": "../a%20b.bin"}]
    assert load("model/a.gltf").triangle_count == 2
    for uri in ("../notes.txt", str(tmp_path / "notes.txt")):
        gltf.json["buffers"] = [{"uri": uri}]
        with pytest.raises(ValueError, match=r"notes\.txt"):
            load("model/a.gltf")


@pytest.mark.parametrize("binary", [False, True])
def test_a_file_cut_anywhere_is_refused(gltf, tmp_path, binary):
    gltf.add("nodes", mesh=gltf.mesh())
    data = gltf.encode(binary)
    for length in range(1, len(data), 3):
        (tmp_path / "a.glb").write_bytes(data[:length])
        with pytest.raises(ValueError, match=r"a\.glb: (byte|line) \d+"):
            ink.load(tmp_path / "a.glb")


def test_any_wrong_value_loads_or_is_refused(gltf, load):
    attributes = {
        "TEXCOORD_0": gltf.accessor(QUAD_UVS),
        "JOINTS_0": gltf.accessor(np.zeros((4, 4)), "u1"),
        "WEIGHTS_0": gltf.accessor(np.ones((4, 4))),
    }
    pbr = {"baseColorTexture": {"index": gltf.texture(PIXEL)}, "baseColorFactor": [1, 1, 1, 1]}
    material = gltf.add("materials", pbrMetallicRoughness=pbr, alphaMode="BLEND")
    mesh = gltf.mesh(attributes=attributes, material=material, mode=4, targets=[{"POSITION": 0}])
    gltf.add("nodes", rotation=QUARTER_TURN, children=[1], extensions={})
    gltf.add("nodes", mesh=mesh, skin=gltf.add("skins", joints=[0]), weights=[0])
    gltf.add("scenes", nodes=[0])
    animate(gltf, "scale", [0, 1], [(1, 1, 1), (2, 2, 2)])

    def slots(value):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            if isinstance(value[key], dict | list):
                yield from slots(value[key])

    outcomes = set()
    for owner, key in slots(gltf.json):
        right = owner[key]
        for wrong in (None, -1, 1, 0.5, 1e300, float("nan"), "x", [], [[1]], {"a": 1}):
            owner[key] = copy.deepcopy(wrong)
            try:
                with warnings.catch_warnings(action="ignore", category=ink.ModelWarning):
                    outcomes.add(load(time=0.5).triangle_count > 0)
            except ValueError as error:
                outcomes.add("a.glb" in str(error) and "refused")
        owner[key] = right
    assert outcomes == {True, "refused"}

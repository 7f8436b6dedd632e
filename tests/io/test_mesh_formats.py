"""OBJ, PLY, OFF and STL."""

import re
import warnings

import numpy as np
import pytest
from PIL import Image

import inkcast as ink
import model_files as files
from model_files import PYRAMID_FACES, PYRAMID_POLYGONS, PYRAMID_VERTICES, SAMPLES

ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]
TEXT = ["pyramid.obj", "pyramid.off", "text.ply", "text.stl"]
SQUARE = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n"


@pytest.fixture
def load(tmp_path):
    def load(name, data, **options):
        (tmp_path / name).write_bytes(data)
        return ink.load(tmp_path / name, **options).meshes[0]

    return load


def assert_is_pyramid(mesh):
    np.testing.assert_array_equal(mesh.vertices[mesh.faces], PYRAMID_VERTICES[PYRAMID_FACES])
    assert len(mesh.vertices) == 5


@pytest.mark.parametrize("name", SAMPLES)
def test_order_is_kept(load, name):
    mesh = load(name, SAMPLES[name])
    assert_is_pyramid(mesh)
    if not name.endswith("stl"):
        np.testing.assert_array_equal(mesh.faces, PYRAMID_FACES)
        assert mesh.attributes["polygon"].values.ravel().tolist() == [0, 1, 1, 2, 3, 4]


VARIANTS = {
    "crlf": lambda text: text.replace(b"\n", b"\r\n"),
    "cr": lambda text: text.replace(b"\n", b"\r"),
    "bom": lambda text: b"\xef\xbb\xbf" + text,
    "tabs": lambda text: text.replace(b" ", b"\t"),
    "padding": lambda text: text.replace(b"\n", b"  \n\n  "),
    "comments": lambda text: text.replace(b"\n", b" # caf\xe9 1 2 3\n# C:\\\n"),
    "exponents": lambda text: text.replace(b"1.5", b"+15E-1").replace(b"0.25", b".025e+01"),
    "no final newline": lambda text: text.rstrip(),
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", TEXT)
def test_text_as_people_save_it(load, name, variant):
    assert_is_pyramid(load(f"模型 é {name.upper()}", VARIANTS[variant](SAMPLES[name])))


@pytest.mark.parametrize("name", TEXT)
def test_unreadable_text_names_the_cause(load, name):
    with pytest.raises(ValueError, match=rf"{name}: line \d+: .*'1,5'.*decimal point"):
        load(name, SAMPLES[name].replace(b"1.5", b"1,5"))
    with pytest.raises(ValueError, match="UTF-16"):
        load(name, SAMPLES[name].decode().encode("utf-16"))
    with pytest.raises(ValueError, match="NaN"):
        load(name, SAMPLES[name].replace(b"1.5", b"nan"))


@pytest.mark.parametrize("name", [name for name in SAMPLES if not name.endswith("obj")])
def test_a_file_cut_anywhere_is_refused(load, name):
    data = SAMPLES[name]
    for length in range(data.rindex(b"endsolid") if name == "text.stl" else len(data) - 1):
        with pytest.raises(ValueError, match=re.escape(name)):
            load(name, data[:length])


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.obj", SQUARE + b"f 1 2 5\n", "line 5: .*vertex 5.*has 4"),
        ("a.obj", SQUARE + b"f 0 1 2\n", "numbered from 1"),
        ("a.obj", SQUARE + b"vt 0 0\nf 1/1 2/2 3/1\n", "line 6: .*UV 2"),
        ("a.obj", SQUARE + b"f 1 2 3\nf 1 3", "line 6: .*cut short"),
        ("a.obj", SQUARE, "no triangles"),
        ("a.obj", b"junk", "does not seem to be an OBJ"),
        ("a.obj", b"", "empty"),
        ("a.obj", b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        ("a.off", files.off(polygons=[(0, 1, 7)]), "line 8: .*vertex 7"),
        ("a.off", b"OFF\n4000000000 4000000000 0\n0 0 0\n", "1 of 4000000000"),
        ("a.ply", SAMPLES["little.ply"].replace(b"vertex 5", b"vertex 4000000000"), "cut short"),
        ("a.ply", SAMPLES["little.ply"].replace(b"face 5", b"face 4"), "more data"),
        ("a.ply", SAMPLES["text.ply"].replace(b"3 0 3 4", b"3 0 3 -1"), "face 4 uses vertex -1"),
        ("a.stl", SAMPLES["binary.stl"][:80] + b"\xff\xff\xff\0", "0 of 16777215"),
        ("a.xyzzy", b"?", "not a known model format"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_inconsistent_files_name_the_place(load, name, data, message):
    with pytest.raises(ValueError, match=f"{name}: .*{message}"):
        load(name, data)


def test_mutated_files_load_or_are_refused(load):
    random = np.random.default_rng(0)
    outcomes = set()
    for name, data in [*SAMPLES.items(), ("rich.obj", files.RICH_OBJ)] * 150:
        mutant = np.frombuffer(data, np.uint8).copy()
        mutant[random.integers(len(data), size=2)] = random.choice(list(b"\0\n -./0139e\xff"), 2)
        try:
            with warnings.catch_warnings(action="ignore", category=ink.ModelWarning):
                outcomes.add(load(name, mutant.tobytes()).triangle_count > 0)
        except ValueError as error:
            outcomes.add(name in str(error) and "refused")
    assert outcomes == {True, "refused"}


def test_concave_polygons_are_covered_exactly(load):
    random = np.random.default_rng(2)
    for count in range(4, 60, 3):
        angle = (np.arange(count) + random.random(count) * 0.9) * 2 * np.pi / count
        x, y = random.uniform(0.2, 1, count) * [np.cos(angle), np.sin(angle)]
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        mesh = load("a.obj", files.obj(np.c_[x, y, 0 * x] @ turn, [range(count)]))
        areas = np.linalg.det(np.c_[x, y, 0 * x + 1][mesh.faces])
        assert len(areas) == count - 2
        assert areas.min() > 0
        assert areas.sum() == pytest.approx(x @ np.roll(y, -1) - y @ np.roll(x, -1))


def test_a_large_obj_with_relative_indices(load):
    vertices = np.random.default_rng(3).integers(-999, 999, (30000, 3))
    triangle = "v %d %d %d\nv %d %d %d\nv %d %d %d\nvt 0 1\nf -3/-1 -2/-1 \\\n -1/-1\n"
    text = "".join(triangle % tuple(row) for row in vertices.reshape(-1, 9)).encode()
    mesh = load("a.obj", text)
    np.testing.assert_array_equal(mesh.vertices, vertices)
    np.testing.assert_array_equal(mesh.faces.ravel(), np.arange(30000))
    np.testing.assert_array_equal(mesh.attributes["uv"].indices[:, 0], np.arange(10000))
    with pytest.raises(ValueError, match="line 60001"):
        load("a.obj", text + b"v 1 2\n")


def test_obj_corners_keep_their_own_data(load):
    mesh = load("a.obj", SQUARE + b"vt .5 .25\nvn 0 1 1\nf 1/1/1 2/1/1 3/1/1\ng b\nf 1 3 4\n")
    assert mesh.uvs[:, 0].tolist() == [[0.5, 0.25], [0, 0]]
    assert mesh.normals[:, 0].tolist() == [[0, 1, 1], [0, 0, 1]]
    assert mesh.attributes["group"].values.ravel().tolist() == [0, 1]


def test_nan_as_older_windows_programs_print_it(tmp_path):
    path = tmp_path / "a.obj"
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND00 1.#QNAN0 1.#INF\nf 1//1 2//1 3//1\n")
    assert ink.load(path).triangle_count == 1
    path.write_text("v 0 0 0\nv 1 0 0\nv 0 1 1.#INF00\nf 1 2 3\n")
    with pytest.raises(ValueError, match="NaN or infinite"):
        ink.load(path)


def test_obj_smoothing_groups(load):
    roof = b"v 0 1 0\nv 0 1 1\nv 1 0 0\nv -1 0 0\ns 1\nf 1 2 3\n%bf 2 1 4\ns 3\nf 1 3 4\n"
    half = np.sqrt(0.5)
    np.testing.assert_allclose(load("a.obj", roof % b"").normals[0, 0], (0, 1, 0), atol=1e-6)
    np.testing.assert_allclose(load("a.obj", roof % b"s 2\n").normals[0, 0], (half, half, 0))
    assert load("a.obj", b"s off\n" + SAMPLES["pyramid.obj"]).normals is None


def test_mtl(load, tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a b.png")
    Image.new("L", (2, 2), 51).save(tmp_path / "veil.png")
    Image.new("RGB", (2, 2), (128, 128, 255)).save(tmp_path / "n.png")
    (tmp_path / "my lib.mtl").write_bytes(
        b"\xef\xbb\xbfnewmtl glass pane\r\n\tKd 0 0.5 1 # blue\r\nTr 0.25\r\n"
        b"newmtl scan\nKd 0 0 0\nTr 1\nmap_Kd -s 2 3 1 -clamp on a b.png\nmap_d veil.png\n"
        b"map_Bump -bm 1.0 n.png\n"
    )
    text = b"mtllib my lib.mtl\n" + SQUARE + b"usemtl scan\nf 1 2 3 4\nusemtl glass pane\nf 1 3 4\n"
    mesh = load("a.obj", text)
    scan, glass = mesh.materials
    assert mesh.face_materials.tolist() == [0, 0, 1]
    assert (glass.color, glass.opacity) == (ink.srgb(0, 127.5, 255), 0.75)
    assert (scan.color, scan.opacity, list(scan.maps)) == ((1, 1, 1), 1, ["normal"])
    assert scan.texture.pixels[3, 3].tolist() == [255, 0, 0, 51]
    assert scan.texture.transform.tolist() == [[2, 0, 0], [0, 3, 0]]
    assert scan.texture.wrap == ("clamp", "clamp")


def test_blenders_mtl_is_linear(load, tmp_path):
    (tmp_path / "a.mtl").write_text("# Blender 4.2.0 MTL File: 'None'\nnewmtl a\nKd 0.5 0.25 1\n")
    mesh = load("a.obj", b"mtllib a.mtl\nusemtl a\n" + SAMPLES["pyramid.obj"])
    assert mesh.material.color == (0.5, 0.25, 1)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ply_properties_become_attributes(load, encoding):
    colors = {f"uchar {name}": [0, 1, 1, 0, 1] for name in ("red", "green", "blue")}
    vertex = {"double quality": [0.5, 1, 2, 3, 4], **colors}
    uvs = [[k / 8 for k in range(2 * len(polygon))] for polygon in PYRAMID_POLYGONS]
    face = {"int label": [7, -8, 9, 10, 11], "list uchar float texcoord": uvs}
    mesh = load("a.ply", files.ply(encoding, vertex, face))
    assert mesh.attributes["quality"].values.ravel().tolist() == [0.5, 1, 2, 3, 4]
    assert mesh.attributes["label"].values.ravel().tolist() == [7, -8, -8, 9, 10, 11]
    assert mesh.colors[1, 0] == pytest.approx(1 / 255 / 12.92)
    assert (8 * mesh.uvs[2]).tolist() == [[0, 1], [4, 5], [6, 7]]


def test_ply_strips(load):
    strips = {"list uchar int vertex_indices": [(0, 1, 2, 3, -1, 1, 2, 4, 3), (4, 3, 2)]}
    mesh = load("a.ply", files.ply(face=strips).replace(b"element face", b"element tristrips"))
    assert mesh.faces.tolist() == [[0, 1, 2], [1, 3, 2], [1, 2, 4], [2, 3, 4], [4, 3, 2]]


def test_survey_coordinates_keep_their_precision(load):
    far = PYRAMID_VERTICES + 5_000_000
    for name, data in {"a.obj": files.obj(far), "a.off": files.off(far)}.items():
        np.testing.assert_array_equal(load(name, data).vertices, far)


def test_off_dialects(load):
    assert_is_pyramid(load("a.off", SAMPLES["pyramid.off"].replace(b"OFF\n", b"OFF")))
    mesh = load("a.off", b"COFF 3 1 0\n0 0 0 255 0 0 255\n1 0 0 0 255 0\n0 1 0 0 0 0\n3 0 1 2\n")
    assert mesh.colors.tolist() == [[1, 0, 0, 1], [0, 1, 0, 1], [0, 0, 0, 1]]
    mesh = load("a.off", b"OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 0.0 0.0 1.0\n")
    assert mesh.colors.tolist() == [[0, 0, 1, 1]]


def test_stl_colours(load):
    assert load("a.stl", files.stl(True, tag=0xFC00)).colors[0].tolist() == [1, 0, 0, 1]
    magics = files.stl(True, header=b"COLOR=\0\xff\0\xff", tag=0x8000)
    assert load("a.stl", magics).colors[0].tolist() == [0, 1, 0, 1]


def test_up_turns_the_scene_and_leaves_the_vertices(tmp_path):
    (tmp_path / "a.obj").write_bytes(files.obj(PYRAMID_VERTICES[:, [0, 2, 1]] * (1, -1, 1)))
    scene = ink.load(tmp_path / "a.obj", up="z")
    assert scene.bounds.tolist() == [[-1, 0, -1], [1, 1.5, 1]]
    assert scene.meshes[0].vertices[4].tolist() == [0, -0.25, 1.5]
    with pytest.raises(ValueError, match="up must be"):
        ink.load(tmp_path / "a.obj", up="north")

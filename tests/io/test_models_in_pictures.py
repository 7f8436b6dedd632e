"""Files and materials, judged by the pictures that they make."""

import numpy as np
import pytest
from PIL import Image

import inkcast as ink
import model_files as files
from inkcast.io.images import encode_png
from model_files import QUAD_FACES, QUAD_UVS, QUAD_VERTICES, Gltf

# The quad fills this view exactly.
FRONT = ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=2)
OBLIQUE = ink.Camera.look_at((3, 2.5, 6), (0, 0, 0), fov=35)
SUN = [ink.Sun((0.3, 0.8, 0.6)), ink.Ambient(0.2)]
FOUR_COLORS = np.array([[(255, 0, 0), (0, 200, 0)], [(0, 0, 255), (128, 128, 128)]], np.uint8)


def picture(scene, style=None, **options):
    style = style or ink.styles.lambert()
    options = {"camera": OBLIQUE, "lights": SUN, "size": 64, **options}
    return np.asarray(ink.render(scene, style, **options)).astype(int)


def flat(scene, **options):
    return picture(scene, ink.styles.unlit(), **{"camera": FRONT, **options})[..., :3]


def assert_alike(a, b, share=0.002):
    """Equal but for rounding, and for a few samples that fall on the other side of an edge."""
    assert np.ptp(a) > 50
    assert (np.abs(a - b).max(axis=-1) > 2).mean() <= share


def quad(material=None, **more):
    return ink.Mesh(QUAD_VERTICES, QUAD_FACES, uvs=QUAD_UVS, material=material, **more)


def moved(x=0, y=0, z=0, scale=1):
    return np.column_stack([np.eye(3) * scale, (x, y, z)])


def textured_obj(folder, statements):
    (folder / "a.mtl").write_text(f"newmtl a\n{statements}\n")
    rows = [f"v {2 * u - 1} {2 * v - 1} 0\nvt {u} {v}" for u, v in QUAD_UVS]
    text = "\n".join(["mtllib a.mtl", "usemtl a", *rows, "f 1/1 2/2 3/3 4/4\n"])
    (folder / "a.obj").write_text(text)
    return folder / "a.obj"


def test_seams_and_soup_shade_as_the_welded_sphere(tmp_path):
    sphere = ink.shapes.sphere(24)
    welded = ink.Mesh(sphere.vertices, sphere.faces)
    uv = sphere.attributes["uv"]
    split = np.zeros((len(uv.values), 3))
    split[uv.indices] = sphere.vertices[sphere.faces]
    doubled = ink.Mesh(split, uv.indices, uvs=uv.values)
    (tmp_path / "soup.stl").write_bytes(files.stl(True, sphere.vertices[sphere.faces]))

    behind = ink.Camera.look_at((0.3, 0.5, -5), (0, 0, 0))
    style = ink.styles.lambert() + ink.outlines.hull(width=3)
    options = {"camera": behind, "lights": ink.Sun((1, 0.2, -0.5))}
    for other in (doubled, tmp_path / "soup.stl"):
        assert_alike(picture(welded, style, **options), picture(other, style, **options), 0)
    view = ink.trace(doubled, camera=behind, size=64)
    assert np.abs(view["normal"] - view["position"])[view["mask"]].max() < 0.06
    assert np.abs(view["uv"][view["mask"]][:, 0] - 0.5).min() > 0.2  # nothing blends across


def l_solid():
    outline = [(0, 0), (2, 0), (2, 0.6), (0.6, 0.6), (0.6, 2), (0, 2)]
    vertices = np.array([(x - 1, y - 1, z) for z in (0.4, -0.4) for x, y in outline])
    front = np.array([(0, k, k + 1) for k in range(1, 5)])
    sides = [(k, k + 6, (k + 1) % 6 + 6, (k + 1) % 6) for k in range(6)]
    halves = np.array(sides)[:, [(0, 1, 2), (0, 2, 3)]].reshape(-1, 3)
    return vertices, np.vstack([front, front[:, ::-1] + 6, halves])


@pytest.mark.parametrize(("own", "parent"), [(-1, 1), (1, -1), (-1, -1)])
def test_mirroring_flips_the_picture(tmp_path, own, parent):
    def draw(own, parent):
        gltf = Gltf()
        mesh = gltf.mesh(*l_solid(), material=gltf.add("materials", doubleSided=False))
        child = gltf.add("nodes", mesh=mesh, scale=[own, 1, 1])
        gltf.add("nodes", children=[child], scale=[parent, 1, 1])
        style = ink.styles.lambert() + ink.outlines.hull(width=2)
        camera = ink.Camera.look_at((0, 3, 6), (0, 0, 0))
        path = gltf.save(tmp_path / "l.glb")
        return picture(path, style, camera=camera, lights=ink.Sun((0, 1, 0.5)), samples=4)

    assert_alike(draw(own, parent), draw(1, 1)[:, :: own * parent])


@pytest.fixture
def disc():
    y, x = np.mgrid[-1:1:256j, -1:1:256j]
    pixels = np.zeros((256, 256, 4), np.uint8)
    pixels[..., 0], pixels[..., 3] = 255, 255 * (np.hypot(x, y) < 0.7)
    return quad(ink.Material(texture=ink.Texture(pixels, wrap="clamp")))


RADIUS = np.hypot(*(np.mgrid[:64, :64] + 0.5 - 32)) / 32
INSIDE, OUTSIDE = RADIUS < 0.66, RADIUS > 0.74


def test_a_cut_out_has_round_depth_and_mask(disc):
    mask = ink.trace(disc, camera=FRONT, size=64)["mask"]
    assert mask[INSIDE].all()
    assert not mask[OUTSIDE].any()
    scene = ink.Scene([disc]).add(ink.shapes.cube(), moved(z=-3, scale=2))
    depth = ink.trace(scene, camera=FRONT, size=64)["depth"]
    np.testing.assert_allclose(depth[INSIDE], 5, atol=1e-4)
    np.testing.assert_allclose(depth[OUTSIDE], 6, atol=1e-4)


def shadow_of(caster):
    """The floor from above, under a sun that casts the upright quad onto the unit square."""
    scene = ink.Scene().add(ink.shapes.plane(), moved(scale=4)).add(caster, moved(y=2, z=2))
    above = ink.Camera.look_at((0, 9, 0), (0, 0, 0), up=(0, 0, -1), ortho_height=2)
    return ink.render(scene, ink.styles.lambert(), camera=above, lights=ink.Sun((0, 1, 1)), size=64)


def test_a_cut_out_casts_a_round_shadow(disc):
    light = shadow_of(disc).linear[..., 0]
    assert light[INSIDE].max() < 0.01
    assert light[OUTSIDE].min() > 0.4


@pytest.mark.parametrize("method", ["hull", "image"])
def test_a_cut_out_has_a_round_outline(disc, method):
    style = ink.styles.unlit() + getattr(ink.outlines, method)(width=3)
    camera = ink.Camera.look_at((0, 0, 5), (0, 0, 0), ortho_height=4)
    is_ink = picture(disc, style, camera=camera)[..., 0] < 128
    assert np.abs(2 * RADIUS[is_ink] - 0.7).max() < 0.25
    rows, columns = np.nonzero(is_ink)
    assert np.histogram(np.arctan2(rows - 31.5, columns - 31.5), 16, (-np.pi, np.pi))[0].all()


def test_blending_holds_in_the_picture_and_the_shadow():
    veil = quad(ink.Material((1, 0, 0), opacity=0.25))
    scene = ink.Scene([veil]).add(quad(ink.Material((0, 0, 1))), moved(z=-1))
    linear = ink.render(scene, ink.styles.unlit(), camera=FRONT, size=8).linear
    np.testing.assert_allclose(linear[4, 4], (0.25, 0, 0.75, 1), atol=1e-3)
    assert shadow_of(veil).linear[32, 20, 0] == pytest.approx(0.75 * 0.7 * np.sqrt(0.5), abs=0.01)


@pytest.mark.parametrize("rgb", [(0, 200, 0), (128, 128, 128)])
def test_srgb_comes_out_as_it_went_in(tmp_path, rgb):
    Image.new("RGB", (4, 2), rgb).save(tmp_path / "a.png")
    vertex = {f"float {axis}": QUAD_VERTICES[:, k] for k, axis in enumerate("xyz")}
    vertex |= {f"uchar {name}": [rgb[k]] * 4 for k, name in enumerate(["red", "green", "blue"])}
    face = {"list uchar int vertex_indices": QUAD_FACES}
    (tmp_path / "a.ply").write_bytes(files.ply("ascii", vertex, face))
    for scene in (
        quad(ink.Material(ink.srgb(*rgb))),
        quad(ink.Material(texture=tmp_path / "a.png")),
        tmp_path / "a.ply",
        textured_obj(tmp_path, f"Kd {files.words(np.divide(rgb, 255))}"),
    ):
        assert np.abs(flat(scene) - rgb).max() <= 1
    assert np.abs(through_ramp(tmp_path / "a.png") - rgb).max() <= 1


def through_ramp(path):
    style = ink.styles.ramp(path)
    ball = ink.shapes.sphere(64, material=ink.Material("white"))
    return picture(ball, style, camera=FRONT, lights=ink.Sun((1, 0, 0.2)))[12:52, 12:52, :3]


def test_gltf_colours_are_linear(tmp_path):
    gltf = Gltf()
    material = gltf.add("materials", pbrMetallicRoughness={"baseColorFactor": [0.5, 1, 0.5, 1]})
    colors = {"COLOR_0": gltf.accessor([(1, 0.5, 0.5)] * 4)}
    gltf.add("nodes", mesh=gltf.mesh(attributes=colors, material=material))
    assert np.abs(flat(gltf.save(tmp_path / "a.glb")) - (188, 188, 137)).max() <= 1


def test_reversed_triangles_do_not_show():
    cube = ink.shapes.cube()
    faces = cube.faces.copy()
    faces[::2] = faces[::2, ::-1]
    style = ink.styles.lambert() + ink.outlines.hull(width=2) + ink.outlines.image()
    clean, mixed = (picture(ink.Mesh(cube.vertices, f), style) for f in (cube.faces, faces))
    assert_alike(clean, mixed)


@pytest.mark.parametrize("one_mesh", [False, True])
def test_coincident_quads_show_the_side_that_faces_the_camera(one_mesh):
    paints = [ink.Material("#ff0000"), ink.Material("#0000ff")]
    back = QUAD_FACES[:, ::-1]
    scene = [quad(paints[0]), ink.Mesh(QUAD_VERTICES, back, material=paints[1])]
    if one_mesh:
        faces = np.vstack([QUAD_FACES, back])
        scene = ink.Mesh(QUAD_VERTICES, faces, material=paints, face_materials=[0, 0, 1, 1])
    for side, rgb in ((1, (255, 0, 0)), (-1, (0, 0, 255))):
        camera = ink.Camera.look_at((1, 0.7, 3 * side), (0, 0, 0), fov=20)
        assert (flat(scene, camera=camera) == rgb).all()


def test_a_texture_is_upright_from_every_source(tmp_path):
    pixels = FOUR_COLORS.repeat(8, axis=0).repeat(8, axis=1)
    Image.fromarray(pixels).save(tmp_path / "a.png")
    gltf = Gltf()
    pbr = {"baseColorTexture": {"index": gltf.texture(encode_png(pixels))}}
    uvs = {"TEXCOORD_0": gltf.accessor([(0, 1), (1, 1), (1, 0), (0, 0)])}
    material = gltf.add("materials", pbrMetallicRoughness=pbr)
    gltf.add("nodes", mesh=gltf.mesh(attributes=uvs, material=material))
    (tmp_path / "a.pmx").write_bytes(files.pmx("a.png", sphere_mode=0))
    for scene in (
        tmp_path / "a.pmx",
        quad(ink.Material(texture=pixels)),
        textured_obj(tmp_path, "map_Kd a.png"),
        gltf.save(tmp_path / "a.gltf"),
    ):
        np.testing.assert_array_equal(flat(scene)[16::32, 16::32], FOUR_COLORS)


@pytest.mark.parametrize(
    "name", ["tex\\my wood.png", "Tex/My Wood.PNG", "C:\\Users\\me\\my wood.png", "tex/oak.png"]
)
def test_texture_paths_from_other_machines(tmp_path, name):
    (tmp_path / "tex").mkdir()
    Image.new("RGB", (2, 2), (0, 200, 0)).save(tmp_path / "tex/my wood.png")
    path = textured_obj(tmp_path, f"Kd 0 0 1\nmap_Kd {name}")
    if "oak" in name:
        with pytest.warns(ink.ModelWarning, match=name):
            assert (flat(path) == (0, 0, 255)).all()
    else:
        assert (flat(path) == (0, 200, 0)).all()


@pytest.mark.parametrize("mode", ["L", "LA", "P", "I;16"])
def test_every_kind_of_grey_png_is_alike(tmp_path, mode):
    grey = np.tile(np.array([20, 90, 160, 240], np.uint8), (4, 1))
    Image.fromarray(grey).convert("RGB").save(tmp_path / "rgb.png")
    deep = Image.fromarray(grey.astype(np.uint16) * 257)
    (deep if mode == "I;16" else Image.fromarray(grey).convert(mode)).save(tmp_path / "other.png")
    for draw in (lambda path: flat(quad(ink.Material(texture=path))), through_ramp):
        other = draw(tmp_path / "other.png")
        assert_alike(other, draw(tmp_path / "rgb.png"), 0)
        assert np.ptp(other, axis=-1).max() == 0


def test_a_pmx_sphere_map_multiplies_or_adds(tmp_path):
    Image.new("RGB", (2, 2), (128, 128, 128)).save(tmp_path / "空.png")
    light = []
    for mode in range(3):
        (tmp_path / "a.pmx").write_bytes(files.pmx("空.png", mode))
        scene = ink.load(tmp_path / "a.pmx")
        light.append(ink.render(scene, camera=FRONT, lights=ink.Ambient(1), size=4).linear[2, 2, 0])
    grey = ink.srgb(128, 128, 128)[0]
    assert light == pytest.approx([grey, grey * grey, grey + grey], abs=0.003)
    assert scene.materials[0].name == "肌"
    assert scene.materials[0].extras["edge"] == {"color": (1, 0, 0), "size": 2}


def test_distant_textures_do_not_shimmer():
    checks = (np.indices((512, 512)).sum(axis=0) % 2 * 255).astype(np.uint8)
    assert np.abs(flat(quad(ink.Material(texture=checks)), size=23) - 188).max() <= 2


def test_units_and_axes_give_one_arrow(tmp_path):
    profile = [(0, 0), (0.05, 0), (0.05, 0.7), (0.2, 0.7), (0, 1)]
    arrow = ink.shapes.revolve(profile, np.ones((5, 2)), 3)  # three sides: it has a front
    vertices, faces = arrow.vertices.astype(float), arrow.faces
    z_up = vertices[:, [0, 2, 1]] * (1, -1, 1)
    gltf = Gltf()
    child = gltf.add("nodes", mesh=gltf.mesh(z_up, faces))
    gltf.add("nodes", children=[child], rotation=[-np.sqrt(0.5), 0, 0, np.sqrt(0.5)])
    camera = ink.Camera.look_at((1, 1, 2), (0, 0.5, 0))
    for name, data in {
        "metres.dae": files.dae(vertices, faces),
        "millimetres.dae": files.dae(1000 * z_up, faces, "Z_UP", 0.001),
        "centimetres.fbx": files.fbx(100 * vertices, faces),
        "turned.glb": gltf.encode(binary=True),
    }.items():
        (tmp_path / name).write_bytes(data)
        scene = ink.load(tmp_path / name)
        np.testing.assert_allclose(scene.bounds, arrow.bounds, atol=1e-5)
        assert_alike(
            picture(scene, camera=camera), picture(ink.Mesh(vertices, faces), camera=camera)
        )


def test_an_opencv_camera_puts_a_marker_on_its_pixel():
    camera = ink.Camera.from_opencv([(100, 0, 40), (0, 100, 20), (0, 0, 1)], np.eye(4))
    marker = ink.Scene().add(ink.shapes.sphere(64), moved(0.2, 0.1, 2, scale=0.06))
    cover = picture(marker, camera=camera, size=(96, 64), background=None, samples=16)[..., 3]
    rows, columns = np.indices(cover.shape)
    centre = np.average(columns, weights=cover), np.average(rows, weights=cover)
    assert centre == pytest.approx((50, 25), abs=0.05)


def test_a_normal_map_tilts_towards_the_top_of_its_image():
    tilted = np.full((2, 2, 3), (0.5, 0.8, 0.9))
    view = ink.trace(quad(ink.Material(maps={"normal": tilted})), camera=FRONT, size=4)
    np.testing.assert_allclose(view["normal"][2, 2], (0, 0.6, 0.8), atol=0.01)

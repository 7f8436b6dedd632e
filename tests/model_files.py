"""Writes small model files from their formats' specifications, with none of inkcast's code."""

import base64
import json
import struct
from pathlib import Path

import numpy as np

PYRAMID_VERTICES = np.array([(-1, 0, -1), (1, 0, -1), (1, 0, 1), (-1, 0, 1), (0, 1.5, 0.25)])
PYRAMID_POLYGONS = [(3, 2, 4), (0, 1, 2, 3), (2, 1, 4), (1, 0, 4), (0, 3, 4)]
PYRAMID_FACES = np.array([(3, 2, 4), (0, 1, 2), (0, 2, 3), (2, 1, 4), (1, 0, 4), (0, 3, 4)])

QUAD_VERTICES = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], np.float32)
QUAD_FACES = np.array([(0, 1, 2), (0, 2, 3)], np.uint16)
QUAD_UVS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


def words(values):
    return " ".join(f"{value:.9g}" for value in np.ravel(values))


def obj(vertices=PYRAMID_VERTICES, polygons=PYRAMID_POLYGONS):
    lines = [f"v {words(v)}" for v in vertices] + [f"f {words(np.add(p, 1))}" for p in polygons]
    return "\n".join([*lines, ""]).encode()


def off(vertices=PYRAMID_VERTICES, polygons=PYRAMID_POLYGONS):
    rows = [words(v) for v in vertices] + [f"{len(p)} {words(p)}" for p in polygons]
    return "\n".join(["OFF", f"{len(vertices)} {len(polygons)} 0", *rows, ""]).encode()


def ply(encoding="ascii", vertex=None, face=None, comments=()):
    """`vertex` and `face` map a property's declaration, such as "uchar red", to its rows."""
    codes = {"uchar": "B", "ushort": "H", "int": "i", "float": "f", "double": "d"}
    position = {f"float {axis}": PYRAMID_VERTICES[:, k] for k, axis in enumerate("xyz")}
    vertex, face = vertex or {}, face or {}
    elements = {
        "vertex": vertex if any(key.endswith(" x") for key in vertex) else position | vertex,
        "face": {"list uchar int vertex_indices": PYRAMID_POLYGONS} | face,
    }
    header = ["ply", f"format {encoding} 1.0", *(f"comment {text}" for text in comments)]
    body = b""
    for name, columns in elements.items():
        header.append(f"element {name} {len(next(iter(columns.values())))}")
        header += [f"property {declaration}" for declaration in columns]
        for row in zip(*columns.values(), strict=True):
            layout, values = ">" if "big" in encoding else "<", []
            for declaration, value in zip(columns, row, strict=True):
                *types, _ = declaration.split()
                if types[0] == "list":
                    layout += codes[types[1]] + codes[types[2]] * len(value)
                    values += [len(value), *value]
                else:
                    layout += codes[types[0]]
                    values.append(value)
            text = " ".join(map(str, values)) + "\n"
            body += text.encode() if encoding == "ascii" else struct.pack(layout, *values)
    return "\n".join([*header, "end_header", ""]).encode() + body


def stl(binary, triangles=PYRAMID_VERTICES[PYRAMID_FACES], header=b"solid, yet binary", tag=0):
    if binary:
        faces = [struct.pack("<12fH", 0, 0, 0, *corners.ravel(), tag) for corners in triangles]
        return header.ljust(80) + struct.pack("<I", len(faces)) + b"".join(faces)
    lines = ["solid vertex"]
    for corners in triangles:
        loop = [f"  vertex {words(corner)}" for corner in corners]
        lines += ["facet normal 0 0 0", " outer loop", *loop, " endloop", "endfacet"]
    return "\n".join([*lines, "endsolid vertex", ""]).encode()


SAMPLES = {
    "pyramid.obj": obj(),
    "pyramid.off": off(),
    "text.ply": ply(),
    "little.ply": ply("binary_little_endian"),
    "big.ply": ply("binary_big_endian"),
    "text.stl": stl(binary=False),
    "binary.stl": stl(binary=True),
}
RICH_OBJ = (
    b"mtllib a.mtl\no a\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 \\\n 0\nv .5 .2 0\nvt 0 1\nvn 0 0 1\n"
    b"usemtl b\ns 1\nf 1/1/1 2//1 3/1 -1 # a comment\n"
)


def write_samples(folder, suffix):
    """Seeds for a fuzzer."""
    rich = {
        "rich.obj": RICH_OBJ,
        "rich.off": b"STCNOFF 1 1\n0 0 0 0 0 1 9 9 9 0 1\n3 0 0 0 1 1 0\n",
    }
    for name, data in (SAMPLES | rich).items():
        if name.endswith(suffix):
            Path(folder, name).write_bytes(data)


class Gltf:
    """A glTF document that is filled in list by list."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}
        self.data = b""

    def add(self, kind, **item):
        self.json.setdefault(kind, []).append(item)
        return len(self.json[kind]) - 1

    def view(self, data, **more):
        self.data += b"\0" * (-len(self.data) % 4) + data
        offset = len(self.data) - len(data)
        return self.add("bufferViews", buffer=0, byteOffset=offset, byteLength=len(data), **more)

    def accessor(self, values, dtype="f4", **more):
        rows = np.array(values, dtype).reshape(len(values), -1)
        component = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}[dtype]
        kind = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]]
        settings = {"bufferView": self.view(rows.tobytes()), "count": len(rows), **more}
        return self.add("accessors", componentType=component, type=kind, **settings)

    def primitive(self, vertices=QUAD_VERTICES, faces=QUAD_FACES, attributes=(), **more):
        attributes = {"POSITION": self.accessor(vertices), **dict(attributes)}
        if faces is not None:
            more["indices"] = self.accessor(np.ravel(faces), "u2")
        return {"attributes": attributes, **more}

    def mesh(self, *args, **more):
        return self.add("meshes", primitives=[self.primitive(*args, **more)])

    def texture(self, image, **sampler):
        source = self.add("images", bufferView=self.view(image), mimeType="image/png")
        return self.add("textures", source=source, sampler=self.add("samplers", **sampler))

    def encode(self, binary):
        buffer = {"byteLength": len(self.data)}
        if not binary:
            payload = base64.b64encode(self.data).decode()
            buffer["uri"] = f"data:application/octet-stream;base64,{payload}"
        text = json.dumps({"buffers": [buffer], **self.json}).encode()
        if not binary:
            return text
        body = b""
        for kind, chunk, padding in ((b"JSON", text, b" "), (b"BIN\0", self.data, b"\0")):
            chunk += padding * (-len(chunk) % 4)
            body += struct.pack("<I", len(chunk)) + kind + chunk
        return b"glTF" + struct.pack("<II", 2, 12 + len(body)) + body

    def save(self, path):
        path.write_bytes(self.encode(binary=path.suffix != ".gltf"))
        return path


def pmx(texture, sphere_mode):
    """The quad as MMD has it: left-handed, facing -Z, with v down."""

    def text(value):
        return struct.pack("<I", 2 * len(value)) + value.encode("utf-16-le")

    data = b"PMX " + struct.pack("<f9B", 2, 8, 0, 0, *[1] * 6) + text("") * 4 + struct.pack("<I", 4)
    for (x, y, _), (u, v) in zip(QUAD_VERTICES, QUAD_UVS, strict=True):
        data += struct.pack("<8fBbf", x, y, -1, 0, 0, -1, u, 1 - v, 0, 0, 1)
    data += struct.pack("<I6BI", 6, *QUAD_FACES[:, ::-1].ravel(), 1) + text(texture)
    data += struct.pack("<I", 1) + text("肌") + text("")
    data += struct.pack("<11fB5f", *[1] * 4, *[0] * 4, *[0.5] * 3, 0x10, 1, 0, 0, 1, 2)
    data += struct.pack("<2b3B", 0, 0, sphere_mode, 1, 3) + text("") + struct.pack("<I", 6)
    bone = text("root") + text("") + struct.pack("<3fbiH3f", 0, 0, 0, -1, 0, 0, 0, 0, 0)
    return data + struct.pack("<I", 1) + bone + bytes(16)


def dae(vertices, faces, up="Y_UP", metres=1.0):
    return f"""<?xml version="1.0" encoding="utf-8"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{metres}" name="unit"/><up_axis>{up}</up_axis></asset>
<library_geometries><geometry id="shape"><mesh>
<source id="points">
<float_array id="numbers" count="{vertices.size}">{words(vertices)}</float_array>
<technique_common><accessor source="#numbers" count="{len(vertices)}" stride="3">
<param name="X" type="float"/><param name="Y" type="float"/><param name="Z" type="float"/>
</accessor></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>
<triangles count="{len(faces)}"><input semantic="VERTEX" source="#vertices" offset="0"/>
<p>{words(faces)}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene">
<node name="thing"><instance_geometry url="#shape"/></node>
</visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>
""".encode()


# The model is bound 100 up, to a bone at the origin that has since made a quarter turn about Z.
_FBX_SKIN = """Model: 3, "Model::bone", "LimbNode" {{
Properties70:  {{
P: "Lcl Rotation", "Lcl Rotation", "", "A",0,0,90
}}
}}
Deformer: 4, "Deformer::skin", "Skin" {{
}}
Deformer: 5, "SubDeformer::cluster", "Cluster" {{
Indexes: *{count} {{
a: {indices}
}}
Weights: *{count} {{
a: {weights}
}}
Transform: *16 {{
a: 1,0,0,0,0,1,0,0,0,0,1,0,0,100,0,1
}}
TransformLink: *16 {{
a: 1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1
}}
}}"""


def fbx(vertices, faces, z_up=False, centimetres=1.0, skinned=False):
    skin = lift = links = ""
    if skinned:
        count = len(vertices)
        numbers, ones = ",".join(map(str, range(count))), ",".join("1" * count)
        skin = _FBX_SKIN.format(count=count, indices=numbers, weights=ones)
        lift = 'Properties70:  {\nP: "Lcl Translation", "Lcl Translation", "", "A",0,100,0\n}'
        links = 'C: "OO",3,0\nC: "OO",4,1\nC: "OO",5,4\nC: "OO",3,5'
    indices = np.array(faces, int)
    indices[:, 2] = ~indices[:, 2]  # the mark of a polygon's last corner
    axes = {"UpAxis": 1, "UpAxisSign": 1, "FrontAxis": 2, "FrontAxisSign": 1}
    if z_up:
        axes |= {"UpAxis": 2, "FrontAxis": 1, "FrontAxisSign": -1}
    settings = "\n".join(f'P: "{key}", "int", "Integer", "",{value}' for key, value in axes.items())
    return f"""; FBX 7.4.0 project file
FBXHeaderExtension:  {{
FBXVersion: 7400
}}
GlobalSettings:  {{
Properties70:  {{
{settings}
P: "UnitScaleFactor", "double", "Number", "",{centimetres}
}}
}}
Objects:  {{
Geometry: 1, "Geometry::shape", "Mesh" {{
Vertices: *{vertices.size} {{
a: {words(vertices).replace(" ", ",")}
}}
PolygonVertexIndex: *{indices.size} {{
a: {words(indices).replace(" ", ",")}
}}
}}
Model: 2, "Model::thing", "Mesh" {{
Version: 232
{lift}
}}
{skin}
}}
Connections:  {{
C: "OO",2,0
C: "OO",1,2
{links}
}}
""".encode()

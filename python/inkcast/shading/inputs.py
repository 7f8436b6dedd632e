"""What a shader can read: its argument `s`."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from inkcast._core import expr as native
from inkcast._core.expr import Expr
from inkcast.checks import nearest
from inkcast.shading.trace import current_trace


class _Input:
    """A named input of the graph. C++ gives it its meaning, in render/surface.cpp."""

    def __init__(self, size: int, doc: str) -> None:
        self.size, self.__doc__ = size, doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, group: _Group | None, owner: type) -> Expr:
        if group is None:
            return self  # type: ignore[return-value]
        return Expr.input(group._prefix + self.name, self.size)


class _Group:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> NoReturn:
        known = (key for key in dir(type(self)) if not key.startswith("_"))
        raise AttributeError(f"a shader has no s.{self._prefix}{name}: {nearest(name, known)}")


class LightInputs(_Group):
    """One light, as a sample sees it."""

    direction = _Input(3, "The unit vector to the light.")
    color = _Input(3, "Its colour times its intensity.")
    attenuation = _Input(1, "What distance and a spot's cone leave of it; 1 for a sun.")
    shadow = _Input(1, "1 where its rays arrive; 0 in shadow and where the surface faces away.")


class CameraInputs(_Group):
    position = _Input(3, "The eye.")
    right = _Input(3, "The picture's rightward axis.")
    up = _Input(3, "The picture's upward axis.")
    forward = _Input(3, "The way it looks.")


class ObjectInputs(_Group):
    id = _Input(1, "The object's index in the scene.")
    position = _Input(3, "The centre of its mesh's box.")
    radius = _Input(1, "Half the diagonal of that box.")
    right = _Input(3, "Its own +X.")
    up = _Input(3, "Its own +Y.")
    forward = _Input(3, "Its own +Z.")


class SceneInputs(_Group):
    center = _Input(3, "The centre of the scene's box.")
    radius = _Input(1, "The distance from there to the farthest vertex.")


class Inputs(_Group):
    """The sample being shaded. Vectors are unit and in world space; colours are linear."""

    normal = _Input(3, "The shading normal, on the side that is seen, after any normal map.")
    face_normal = _Input(3, "The triangle's own normal, on the side that is seen.")
    front_facing = _Input(1, "1 where the side that the mesh's normals leave is seen, else 0.")
    view = _Input(3, "The direction to the eye.")
    position = _Input(3, "The point.")
    depth = _Input(1, "Its distance along the view axis.")
    uv = _Input(2, "The first texture coordinates; 0 where there are none.")
    barycentric = _Input(3, "The weights of the triangle's three corners.")
    tangent = _Input(3, "Along +u; without UVs, the camera's right axis laid on the surface.")
    bitangent = _Input(3, "Across the tangent, along +v.")
    albedo = _Input(3, "The material's colour x its texture x the mesh's colours.")
    color = _Input(4, "The mesh's own RGBA; white where it has none.")
    emission = _Input(3, "The material's emitted light.")
    pixel = _Input(2, "The place in the picture, in pixels from its top-left corner.")
    pixel_size = _Input(1, "The width of a pixel at this depth, in world units.")
    resolution = _Input(2, "The picture's width and height.")
    curvature = _Input(1, "Mean curvature times the scene's radius; convex is positive.")
    principal_curvatures = _Input(2, "The stronger and the weaker, times the scene's radius.")
    principal_direction = _Input(3, "The direction of the stronger; its sign is arbitrary.")
    occlusion = _Input(1, "Ray-traced ambient occlusion: 1 in the open, 0 where enclosed.")
    ambient = _Input(3, "The sum of the Ambient lights.")

    light = LightInputs("light.")
    camera = CameraInputs("camera.")
    object = ObjectInputs("object.")
    scene = SceneInputs("scene.")

    def sum_lights(self, term: Callable[[LightInputs], Any]) -> Expr:
        """The sum of `term(light)` over all the lights but the ambient ones."""
        trace = current_trace()
        if trace.summing_lights:
            raise ValueError("sum_lights cannot nest: work out the inner sum first, and use it")
        trace.summing_lights = True
        try:
            return native.apply("sum_lights", [term(LightInputs("each."))])
        finally:
            trace.summing_lights = False

    def attribute(self, name: str, default: Any = None) -> Expr:
        """The mesh's data of this name, interpolated. Meshes that lack it give `default`, or 0."""
        return _named("attribute", name, default, 0.0)

    def map(self, name: str, default: Any = None) -> Expr:
        """RGBA of the material's map of this name. Materials that lack it give `default`, or 1."""
        return _named("map", name, default, 1.0)

    def sample(self, image: Any, use: str = "color") -> Expr:
        """`sl.texture` of a Texture at the mesh's own coordinates."""
        from inkcast import sl
        from inkcast.scene.native import uv_name
        from inkcast.scene.texture import as_texture

        texture = as_texture(image)
        offers = current_trace().offers
        if offers is not None and not any(each[1] == uv_name(texture) for each in offers):
            raise ValueError(
                f"a texture needs the coordinates {uv_name(texture)!r}, and no mesh of the scene "
                "has them; give the Mesh uvs=, or read it with ink.sl.texture at some of your own"
            )
        uv = Expr.input(f"attribute.{uv_name(texture)}", 2) if texture.uv_set else self.uv
        return sl.texture(texture, uv, use=use)


def _named(kind: str, name: str, default: Any, absent: float) -> Expr:
    offers = current_trace().offers
    sizes = [size for *key, size in offers or () if key == [kind, name]]
    if offers is not None and not sizes and default is None:
        known = sorted(each for what, each, _ in offers if what == kind)
        raise ValueError(f"nothing in the scene has the {kind} {name!r}: {nearest(name, known)}")
    fallback = Expr(absent if default is None else default)
    size = 4 if kind == "map" else max([*sizes, fallback.size])
    if 1 < fallback.size < size:
        fallback = Expr.join([fallback, *[absent] * (size - fallback.size)])
    present = Expr.input(f"has_{kind}.{name}")
    return native.where(present, Expr.input(f"{kind}.{name}", size), fallback)


@dataclass(frozen=True)
class Reader:
    """A parameter value that reads an attribute or a map, or some channels of one."""

    kind: str
    name: str
    channels: str = ""

    def __call__(self, s: Inputs) -> Expr:
        value = s.map(self.name) if self.kind == "map" else s.attribute(self.name)
        if self.channels and current_trace().offers is None:  # With no scene, its size is unknown.
            value = Expr.input(f"{self.kind}.{self.name}", 4)
        return Expr(getattr(value, self.channels)) if self.channels else value


INPUTS = Inputs()

"""Blender's two line renderers, asked for vector strokes alone. Runs inside Blender 3."""

import bpy
import mathutils
import numpy as np
import parameter_editor
import work
from freestyle.types import Operators
from worker import serve

# Blender measures the angle between the faces, not between their normals.
CREASE = np.radians(180 - work.CREASE_DEGREES)


class NoPixels(bpy.types.RenderEngine):
    """Freestyle runs only as part of a render, so this is a render that costs nothing."""

    bl_idname = bl_label = "NO_PIXELS"

    def render(self, depsgraph):
        pass


def new_scene(mesh):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    vertices, faces, _ = work.load_mesh(mesh)
    data = bpy.data.meshes.new(mesh)
    data.from_pydata(vertices.tolist(), [], faces.tolist())
    data.polygons.foreach_set("use_smooth", [True] * len(faces))
    scene = bpy.context.scene
    scene.camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.camera.data.angle = np.radians(work.FOV)
    scene.collection.objects.link(scene.camera)
    scene.collection.objects.link(bpy.data.objects.new(mesh, data))
    scene.render.resolution_x = scene.render.resolution_y = work.SIZE
    return scene


def move_camera(scene, eye):
    rotation = mathutils.Matrix(work.camera_axes(eye).T.tolist())
    scene.camera.matrix_world = mathutils.Matrix.LocRotScale(eye.tolist(), rotation, None)


def line_art(mesh):
    scene = new_scene(mesh)
    bpy.ops.object.gpencil_add(type="LRT_SCENE")
    pencil = bpy.context.object
    (modifier,) = pencil.grease_pencil_modifiers
    for unwanted in "use_intersection", "use_material", "use_edge_mark", "use_loose":
        setattr(modifier, unwanted, False)
    modifier.crease_threshold = CREASE
    modifier.use_crease_on_smooth = True

    def draw(step):
        eye = work.eye_position(step)
        move_camera(scene, eye)
        drawn = pencil.evaluated_get(bpy.context.evaluated_depsgraph_get())
        found = drawn.data.layers[0].frames[0].strokes
        ends = np.cumsum([len(stroke.points) for stroke in found])
        points = np.empty((ends[-1], 3), np.float32)
        for stroke, part in zip(found, np.split(points, ends[:-1]), strict=True):
            stroke.points.foreach_get("co", part.ravel())
        return np.split(work.to_pixels(points, eye), ends[:-1])

    return {"strokes": draw}


def freestyle(mesh):
    scene = new_scene(mesh)
    scene.render.engine = NoPixels.bl_idname
    scene.render.use_freestyle = True
    settings = scene.view_layers[0].freestyle_settings
    settings.crease_angle = CREASE
    settings.use_culling = True
    lines = settings.linesets.active or settings.linesets.new("lines")
    lines.linestyle = bpy.data.linestyles.new("plain")
    lines.select_silhouette = lines.select_crease = lines.select_border = True
    found = []

    def take_strokes(*_):
        for index in range(Operators.get_strokes_size()):
            stroke = Operators.get_stroke_from_index(index)
            found.append([(vertex.point.x, work.SIZE - vertex.point.y) for vertex in stroke])
        Operators.reset()  # Leaves Freestyle nothing to rasterise.

    parameter_editor.callbacks_lineset_post[:] = [take_strokes]

    def draw(step):
        found.clear()
        move_camera(scene, work.eye_position(step))
        bpy.ops.render.render()
        return found

    return {"strokes": draw}


if __name__ == "__main__":
    bpy.utils.register_class(NoPixels)
    serve([line_art, freestyle], f"Blender {bpy.app.version_string}")

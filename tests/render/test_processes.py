"""Forks, threads, interrupts and memory. Each case runs in a process of its own."""

import subprocess
import sys
import textwrap

import pytest

PRELUDE = """
import os, signal, sys, threading
import numpy as np
import inkcast as ink

STYLE = ink.styles.toon() + ink.outlines.hull()

def picture(_=None):
    return np.asarray(ink.render(ink.shapes.trefoil(), STYLE, size=96))
"""


def run(tmp_path, body):
    script = tmp_path / "case.py"
    main = textwrap.indent(textwrap.dedent(body), "    ")
    script.write_text(f"{PRELUDE}\nif __name__ == '__main__':\n{main}")
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_draw_the_same_pixels(tmp_path, method):
    body = f"""
        import multiprocessing
        for _ in range({6 if method == "fork" else 1}):
            expected = picture()
            with multiprocessing.get_context("{method}").Pool(2) as pool:
                print(all(np.array_equal(each, expected) for each in pool.map(picture, range(4))))
    """
    assert set(run(tmp_path, body)) == {"True"}


def test_importing_starts_no_threads_and_keeps_subnormals(tmp_path):
    body = """
        import subprocess
        count = "import os, numpy; n = len(os.listdir('/proc/self/task')); import inkcast; "
        count += "print(len(os.listdir('/proc/self/task')) - n)"
        subprocess.run([sys.executable, "-c", count])
        picture()
        print(np.float32(1e-30) * np.float32(1e-10) > 0)
    """
    assert run(tmp_path, body) == ["0", "True"]


def test_an_interrupt_stops_native_work_and_leaves_the_process_usable(tmp_path):
    """The shader would take hours, so only an interrupt inside C++ lets the test end."""
    body = """
        @ink.shader
        def slow(s, *, x=0.0):
            for _ in range(300):
                x = ink.sl.sin(x + s.depth)
            return x

        expected = picture()
        signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
        view = ink.trace(ink.shapes.sphere(), size=1024, samples=16)
        style = slow()
        styles = [style.replace(x=float(k)) for k in range(20000)]
        out = [np.empty((1024, 1024, 4), np.uint8)] * len(styles)
        for delay in (0.01, 0.6):
            try:
                threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT)).start()
                view.shade_many(styles, out=out)
            except KeyboardInterrupt:
                print(np.array_equal(picture(), expected))
    """
    assert run(tmp_path, body) == ["True", "True"]


def test_threads_render_while_another_edits_and_drops_the_scene(tmp_path):
    body = """
        from concurrent.futures import ThreadPoolExecutor
        materials = [ink.Material("#ff0000"), ink.Material("#0000ff")]
        fresh = lambda: ink.Scene([ink.shapes.cube().replace(material=materials[0])])
        draw = lambda scene: np.asarray(ink.render(scene, STYLE, size=48)).tobytes()
        allowed = {draw(ink.shapes.cube().replace(material=each)) for each in materials}
        shared = [fresh()]
        sys.setswitchinterval(1e-5)
        with ThreadPoolExecutor(3) as pool:
            jobs = [pool.submit(lambda: draw(shared[0])) for _ in range(300)]
            for step in range(10**9):
                if jobs[-1].done():
                    break
                shared[0].meshes[0].material = materials[step % 2]
                shared[0].meshes[0].attach(f"data{step % 5}", np.zeros(8))
                shared[0].add(shared[0].meshes[0].replace(), np.diag([0.1, 0.1, 0.1, 1]))
                if step % 7 == 0:
                    shared[0] = fresh()
        print({job.result() for job in jobs} <= allowed)
    """
    assert run(tmp_path, body) == ["True"]


def test_nothing_outlives_its_last_user(tmp_path):
    body = """
        import gc, weakref
        from inkcast.scene.native import snapshot_of
        gc.disable()
        mesh = ink.shapes.sphere().replace(material=ink.Material(texture=np.ones((4, 4, 3))))
        image = ink.render(mesh, size=16)
        held = [weakref.ref(x) for x in (mesh, snapshot_of(mesh), mesh.material.texture.source)]
        del mesh
        print(held[0]() is None and held[1]() is None, image.linear.shape == (16, 16, 4))
        del image
        gc.collect()
        print(held[2]() is None)
    """
    assert run(tmp_path, body) == ["True", "True", "True"]

"""How each contestant is installed and started."""

import shutil
import subprocess
import sys
from pathlib import Path

from work import CACHE
from worker import Worker

HERE = Path(__file__).resolve().parent

# Mesa is kept apart, so that Open3D's and VTK's graphics libraries cannot choose its version.
ENVIRONMENTS = {
    "mesa": "numpy pillow moderngl mesalib>=26 libegl libegl-devel libgl libgl-devel",
    "open3d": "numpy numba open3d pyvista",
}


def python_of(environment):
    return CACHE / environment / "bin" / "python"


def install(assets):
    """Install the peers and make the meshes from the folder of models."""
    if not shutil.which("micromamba"):
        raise SystemExit("The peers are installed with micromamba, which is not on the PATH.")
    for name, packages in ENVIRONMENTS.items():
        if not python_of(name).exists():
            create = ["micromamba", "create", "--yes", "--quiet", "--prefix", CACHE / name]
            channel = ["--override-channels", "--channel", "conda-forge"]
            subprocess.run([*create, *channel, "python=3.11", *packages.split()], check=True)
    subprocess.run([python_of("open3d"), HERE / "make_meshes.py", assets], check=True)
    if not shutil.which("blender"):
        subprocess.run(["apt-get", "update"], check=True)
        subprocess.run(["apt-get", "install", "--yes", "blender", "python3-numpy"], check=True)


class Contestants:
    """Starts each contestant when it is first asked for, and ends them all on leaving."""

    def __init__(self, avx2, threads):
        self.avx2 = avx2
        self.limits = {}
        if avx2:
            self.limits |= {"INKCAST_SIMD": "avx2", "NUMBA_CPU_NAME": "haswell"}
            self.limits |= {"NUMBA_CPU_FEATURES": ""}
        if threads:
            names = "INKCAST_THREADS", "LP_NUM_THREADS", "NUMBA_NUM_THREADS"
            self.limits |= dict.fromkeys(names, str(threads))
        self.running = {}

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for name in list(self.running):
            self.stop(name)

    def stop(self, name):
        for worker in self.running.pop(name, {}).values():
            worker.close()

    def __getitem__(self, name):
        """The contestant's workers, one for each of its settings, by the setting's name."""
        if name not in self.running:
            command, settings = self.recipe(name)
            if not shutil.which(command[0]):
                raise RuntimeError(f"{command[0]} is missing: run with --setup first")
            self.running[name] = {
                setting: Worker(command, self.limits | environment)
                for setting, environment in settings.items()
            }
        return self.running[name]

    def recipe(self, name):
        """The command, and the environment variables of each setting."""
        if name in ("inkcast", "built-in"):
            return [sys.executable, HERE / "ours.py"], {"": {}}
        script = HERE / f"peer_{name}.py"
        isolated = {"PYTHONPATH": str(HERE), "NUMBA_CACHE_DIR": str(CACHE / "numba")}
        if name == "gl":
            # Neither vector width wins every row. The driver is named in case there is a GPU.
            isolated |= {"LIBGL_ALWAYS_SOFTWARE": "1", "GALLIUM_DRIVER": "llvmpipe"}
            # Two Mesas that start together race to make a folder of their own, unless given one.
            isolated |= {"XDG_RUNTIME_DIR": str(CACHE)}
            widths = ["256"] if self.avx2 else ["256", "512"]
            return [python_of("mesa"), script], {
                f"{bits} bits": isolated | {"LP_NATIVE_VECTOR_WIDTH": bits} for bits in widths
            }
        if name == "blender":
            # Blender takes the first Python on the PATH, and it must be the system's.
            command = [shutil.which("blender") or "blender", "--background", "--factory-startup"]
            command += ["--python-use-system-env", "--python", script]
            return command, {"": isolated | {"PATH": "/usr/bin:/bin"}}
        return [python_of("open3d"), script], {"": isolated}

"""Fetch pinned conda-forge builds of the C++ libraries into a folder.

The folder gets include/, lib/ and licenses/. Each shared library takes a private soname, so that
it cannot be mistaken for the copy that another package (Open3D has its own TBB) has loaded.
"""

import argparse
import asyncio
import shutil
import subprocess
import tempfile
from pathlib import Path

import rattler

# Name, version and build. Earlier builds of Embree have no AVX-512. Later builds of TBB and Assimp
# need a newer C++ runtime than GCC 12's.
PINS = [
    ("embree", "4.4.1", "h9f4c3c8_4"),
    ("tbb", "2022.1.0", "h4ce085d_0"),
    ("tbb-devel", "2022.1.0", "h1f99690_0"),
    ("libhwy", "1.4.0", "h10be129_0"),
    ("eigen", "3.4.0", "h54a6638_2"),
    ("fast_float", "8.1.0", "hb700be7_0"),
    ("assimp", "5.4.3", "h8943939_0"),
    ("meshoptimizer", "1.0.1", "h171cf75_0"),
    ("libstdcxx", "14.2.0", "h8f9b012_2"),
]

PRIVATE_SONAMES = {
    "libembree4.so.4": "libinkcast_embree.so",
    "libtbb.so.12": "libinkcast_tbb.so",
    "libhwy.so.1": "libinkcast_hwy.so",
    "libassimp.so.5": "libinkcast_assimp.so",
    "libmeshoptimizer.so": "libinkcast_meshoptimizer.so",
    "libstdc++.so.6": "libinkcast_stdcxx.so",
}

# Embree alone takes the private C++ runtime: it asks for CXXABI_1.3.15, which GCC 12's lacks.
PRIVATE_NEEDS = {"libembree4.so.4": ["libtbb.so.12", "libstdc++.so.6"]}


async def download(prefix: Path) -> None:
    """Install exactly the pinned builds, without the packages that they depend on."""
    specs = [f"{name} =={version} {build}" for name, version, build in PINS]
    (records,) = await rattler.Gateway().query(
        ["conda-forge"], ["linux-64"], specs, recursive=False
    )
    missing = {name for name, _, _ in PINS} - {record.name.normalized for record in records}
    if missing:
        raise SystemExit(f"conda-forge lacks the pinned builds of {', '.join(sorted(missing))}")
    await rattler.install(records, prefix, show_progress=False)


def copy_libraries(prefix: Path, folder: Path) -> None:
    folder.mkdir()
    for soname, private in PRIVATE_SONAMES.items():
        library = folder / private
        subprocess.run(["strip", "-o", library, prefix / "lib" / soname], check=True)
        edits = [["--set-soname", private], ["--set-rpath", "$ORIGIN"]]
        edits += [
            ["--replace-needed", needed, PRIVATE_SONAMES[needed]]
            for needed in PRIVATE_NEEDS.get(soname, [])
        ]
        for edit in edits:
            subprocess.run(["patchelf", *edit, library], check=True)


def copy_licenses(prefix: Path, folder: Path) -> None:
    for path in (prefix / "conda-meta").glob("*.json"):
        record = rattler.PrefixRecord.from_path(path)
        package = Path(str(record.extracted_package_dir))
        for notices in [package / "info/licenses", *package.glob("share/licenses/*")]:
            if notices.is_dir():
                shutil.copytree(notices, folder / f"{record.name.normalized}-{record.version}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    # The folder appears whole or not at all, so an interrupted fetch is never taken for a good one.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        prefix, staged = Path(scratch, "prefix"), Path(scratch, "staged")
        asyncio.run(download(prefix))
        shutil.copytree(prefix / "include", staged / "include")
        copy_libraries(prefix, staged / "lib")
        copy_licenses(prefix, staged / "licenses")
        staged.rename(folder)


if __name__ == "__main__":
    main()

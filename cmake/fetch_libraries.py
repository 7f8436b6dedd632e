"""Fetch pinned conda-forge builds of the C++ libraries into a folder.

The folder gets include/, lib/ and licenses/. Each shared library takes a private soname, so that
it cannot be mistaken for the copy that another package (Open3D has its own TBB) has loaded.
"""

import argparse
import asyncio
import shutil
import struct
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
]

PRIVATE_SONAMES = {
    "libembree4.so.4": "libinkcast_embree.so",
    "libtbb.so.12": "libinkcast_tbb.so",
    "libhwy.so.1": "libinkcast_hwy.so",
    "libassimp.so.5": "libinkcast_assimp.so",
    "libmeshoptimizer.so": "libinkcast_meshoptimizer.so",
}

# How a library's table of needed versions begins each entry: the name's ELF hash, and no flags.
NEEDS_CXXABI_1_3_15 = struct.pack("<IH", 0x0AFD17F5, 0)
NEEDS_GLIBCXX_3_4 = struct.pack("<IH", 0x08922974, 0)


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


def patchelf(*arguments: str | Path) -> None:
    subprocess.run(["patchelf", *arguments], check=True)


def allow_older_runtime(library: Path, scratch: Path) -> None:
    """Let a library built by GCC 14 load with the libstdc++ of GCC 11 to 13.

    All that Embree takes from the newer runtime is __cxa_call_terminate@CXXABI_1.3.15, which ends
    the process when an exception escapes a noexcept function. std::terminate@GLIBCXX_3.4 does the
    same. Carrying a second libstdc++ instead would put two runtimes in one process, and auditwheel
    would still tag the wheel for the newer one.
    """
    image = bytearray(library.read_bytes())
    if image.count(NEEDS_CXXABI_1_3_15) != 1 or image.count(NEEDS_GLIBCXX_3_4) != 1:
        raise SystemExit(f"{library.name} does not need the versions of libstdc++ that it did")
    newer, older = image.index(NEEDS_CXXABI_1_3_15), image.index(NEEDS_GLIBCXX_3_4)
    # patchelf can rename a symbol but not its version. These are Elf64_Vernaux's hash and name.
    for field in 0, 8:
        image[newer + field : newer + field + 4] = image[older + field : older + field + 4]
    library.write_bytes(image)
    renames = scratch / "renames.txt"
    renames.write_text("__cxa_call_terminate _ZSt9terminatev\n")
    patchelf("--rename-dynamic-symbols", renames, library)


def copy_libraries(prefix: Path, folder: Path) -> None:
    folder.mkdir()
    for soname, private in PRIVATE_SONAMES.items():
        subprocess.run(["strip", "-o", folder / private, prefix / "lib" / soname], check=True)
    embree = folder / PRIVATE_SONAMES["libembree4.so.4"]
    allow_older_runtime(embree, prefix)
    patchelf("--replace-needed", "libtbb.so.12", PRIVATE_SONAMES["libtbb.so.12"], embree)
    for library in folder.iterdir():
        patchelf("--set-soname", library.name, library)
        patchelf("--set-rpath", "$ORIGIN", library)


def copy_licenses(prefix: Path, folder: Path) -> None:
    for path in (prefix / "conda-meta").glob("*.json"):
        record = rattler.PrefixRecord.from_path(path)
        notices = Path(str(record.extracted_package_dir), "info", "licenses")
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

"""Runs Assimp on one file, in a process of its own, and writes the result to standard output.

On damaged files Assimp may crash, loop or ask for all the memory there is. Here that ends only
this process. It is run by its path, and so imports nothing of inkcast but the extension.
"""

import importlib.util
import os
import pickle
import sys


def _limit(memory: int) -> None:
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as statistics:
            memory += int(statistics.read().split()[0]) * resource.getpagesize()
        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        # A sanitizer has reserved terabytes, and wants more for each allocation.
        if memory < 1 << 40 and (ceiling == resource.RLIM_INFINITY or memory < ceiling):
            resource.setrlimit(resource.RLIMIT_AS, (memory, ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def main() -> None:
    extension, path, memory, *search_path = sys.argv[1:]
    sys.path[:] = search_path
    # Whatever Assimp prints must not end up in the result.
    result = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)

    import numpy  # noqa: F401 - its address space is not Assimp's to answer for

    spec = importlib.util.spec_from_file_location("_core", extension)
    assert spec is not None
    assert spec.loader is not None
    core = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(core)
    _limit(int(memory))
    with result:
        pickle.dump(core.assimp.read(os.fsencode(path)), result, pickle.HIGHEST_PROTOCOL)


if __name__ == "__main__":
    main()

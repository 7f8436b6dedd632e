"""Long-lived worker processes, so that contestants in different environments can take turns.

A job is a function of a mesh's name. It does the untimed preparation and returns its methods: a
dict from a name to a function of the step number, which does the timed work once.
"""

import itertools
import os
import statistics
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

import numpy as np

CHANNEL = "INKCAST_SPEED_CHANNEL"


class Worker:
    """The runner's end of one process."""

    def __init__(self, command, environment):
        self.command = command
        self.channel, theirs = Pipe()
        self.log = tempfile.TemporaryFile("w+")  # noqa: SIM115 (it lives as long as the process)
        self.process = subprocess.Popen(
            command,
            env={**os.environ, **environment, CHANNEL: str(theirs.fileno())},
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
        )
        theirs.close()

    def call(self, request, *arguments):
        """Call a method of the process's Server."""
        try:
            self.channel.send((request, arguments))
            return self.channel.recv()
        except (EOFError, ConnectionError):
            self.process.wait()
            self.log.seek(0)
            name = " ".join(map(str, self.command))
            raise RuntimeError(f"{name} ended:\n{self.log.read()[-2000:]}") from None

    def result(self, method):
        """What step 0 makes, as a list of arrays. Pickles would not cross NumPy versions."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "result.npz")
            self.call("save", method, str(path))
            with np.load(path) as arrays:
                return list(arrays.values())

    def close(self):
        self.channel.close()
        self.process.kill()
        self.process.wait()
        self.log.close()


class Server:
    """The process's end."""

    def __init__(self, jobs, version):
        self.jobs = {job.__name__: job for job in jobs}
        self.version = version
        self.methods = {}
        self.steps = itertools.count(1)

    def describe(self):
        return self.version

    def prepare(self, job, mesh):
        """Set a job up and run each of its methods once, so that nothing is timed cold."""
        self.methods = {}  # Free the last job's memory first.
        self.methods = self.jobs[job](mesh)
        for method in self.methods.values():
            method(next(self.steps))
        return list(self.methods)

    def time(self, method, seconds):
        """The median milliseconds of as many steps as begin within `seconds`."""
        times = []
        while sum(times) < seconds:
            step = next(self.steps)
            start = time.perf_counter()
            self.methods[method](step)
            times.append(time.perf_counter() - start)
        return 1e3 * statistics.median(times)

    def save(self, method, path):
        result = self.methods[method](0)
        np.savez(path, *(result if isinstance(result, list) else [result]))


def first_picture_job(script):
    """The job of starting `script` as a new process that writes one picture."""

    def first_picture(mesh):
        folder = tempfile.TemporaryDirectory()

        def run(step):
            picture = Path(folder.name, "first.png")
            subprocess.run([sys.executable, script, mesh, picture], check=True)

        return {"draft": run}

    return first_picture


def serve(jobs, version):
    server, channel = Server(jobs, version), Connection(int(os.environ[CHANNEL]))
    while True:
        try:
            request, arguments = channel.recv()
        except EOFError:
            return
        channel.send(getattr(server, request)(*arguments))

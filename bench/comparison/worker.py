"""Runs one task in a process of its own, so that no contender's threads or memory reach another."""

import importlib
import os
import pickle
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from .machine import proc_value, settings_for
from .task import Result, Task, forget_peak_memory

MOST_SECONDS = 600


class Failure(Exception):
    pass


def run_apart(function: str, task: Task) -> tuple[Result, float]:
    """The result, and the peak memory in bytes."""
    with tempfile.NamedTemporaryFile() as file:
        path = Path(file.name)
        path.write_bytes(pickle.dumps(task))
        search_path = os.pathsep.join([str(Path(__file__).parent.parent), *sys.path])
        environment = settings_for(function, task.gpu) | os.environ | {"PYTHONPATH": search_path}
        command = [sys.executable, "-m", __name__, function, file.name]
        try:
            subprocess.run(command, env=environment, capture_output=True, text=True, timeout=MOST_SECONDS, check=True)
        except subprocess.TimeoutExpired as error:
            raise Failure(f"stopped after {MOST_SECONDS} s") from error
        except subprocess.CalledProcessError as error:
            print(error.stderr, file=sys.stderr)
            raise Failure(f"exit status {error.returncode}") from error
        return pickle.loads(path.read_bytes())


def serve(function: str, path: Path) -> None:
    module, name = function.split(".")
    run = getattr(importlib.import_module(f".contenders.{module}", __package__), name)
    task = pickle.loads(path.read_bytes())
    forget_peak_memory()  # the data were here twice
    result = run(task)
    own = int(proc_value("self/status", "VmHWM").split()[0])
    path.write_bytes(pickle.dumps((result, 1024 * max(own, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))))


if __name__ == "__main__":
    serve(sys.argv[1], Path(sys.argv[2]))

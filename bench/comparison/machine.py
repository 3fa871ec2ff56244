"""What is installed here, and the settings that suit it."""

import importlib.metadata
import importlib.util
import platform
import shutil
import subprocess
from pathlib import Path

from .task import CORES

PACKAGES = ("tailgp", "numpy", "scipy", "torch", "jax", "gpytorch", "gpboost", "scikit-learn", "celerite2", "tinygp")


def proc_value(file: str, key: str) -> str:
    lines = Path("/proc", file).read_text().splitlines()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(key)), "")


def is_installed(name: str) -> bool:
    return bool(importlib.util.find_spec(name) or shutil.which(name))


def blas_settings() -> dict[str, str]:
    """On a processor newer than itself, OpenBLAS falls back to kernels that are several times slower."""
    flags = proc_value("cpuinfo", "flags").split()
    if "avx512vl" in flags:
        return {"OPENBLAS_CORETYPE": "SkylakeX"}
    return {"OPENBLAS_CORETYPE": "Haswell"} if "avx2" in flags else {}


def settings_for(function: str, gpu: bool) -> dict[str, str]:
    """Environment variables, for which the user's own take precedence."""
    if function.startswith(("ours.", "with_cpp.")):
        return blas_settings()
    return blas_settings() | {
        "JAX_ENABLE_X64": "1",
        "JAX_PLATFORMS": "cuda" if gpu else "cpu",
        # XLA's batched LAPACK calls wait on the pool that they run in, and deadlock if each of its threads has one.
        "PJRT_NPROC": str(2 * CORES),
        "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
        # Temporaries then reuse their pages, instead of faulting them in for each operation.
        "MALLOC_MMAP_THRESHOLD_": str(2**25),
        "MALLOC_TRIM_THRESHOLD_": str(2**30),
    }


def output_of(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def describe(gpu: bool) -> str:
    hardware = [f"{CORES} cores of {proc_value('cpuinfo', 'model name') or platform.machine()}"]
    if gpu and shutil.which("nvidia-smi"):
        hardware.append(output_of("nvidia-smi", "--query-gpu=name,memory.total", "--format=csv,noheader", "--id=0"))
    versions = [f"Python {platform.python_version()}"]
    for name in PACKAGES:
        versions += [f"{name} {found.version}" for found in importlib.metadata.distributions(name=name)][:1]
    if is_installed("Rscript"):
        versions.append("nlme " + output_of("Rscript", "-e", "cat(format(packageVersion('nlme')))"))
    return f"- Hardware: {'; '.join(hardware)}\n- Software: {', '.join(versions)}\n"

"""Times tailgp and the peers that are installed, checks their numbers, and prints Markdown tables.

To use fewer cores, run it under taskset. The exit status is 1 if a check or a contender failed.
"""

import argparse
import re
import sys
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from . import machine, report
from .cases import CASES, Case, Peer
from .data import Size, first_subjects
from .report import Row
from .task import Result, Task
from .worker import Failure, run_apart


def parse_arguments() -> argparse.Namespace:
    sections = list(dict.fromkeys(case.name.split("/")[0] for case in CASES))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"sections ({', '.join(sections)}), or cases such as pass/32")
    parser.add_argument("--backend", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--peers", default="", metavar="REGEX", help="only the peers whose names match")
    parser.add_argument("--full", action="store_true", help="give the CPU the GPU's sizes, and take no samples")
    parser.add_argument("--shrink", type=int, default=1, metavar="N", help="divide all sizes, for a quick check")
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build", help="holds tailgp_bench")
    options = parser.parse_args()
    if unknown := set(options.cases) - {*sections, *(case.name for case in CASES)}:
        parser.error(f"there is no case {min(unknown)}; choose from {', '.join(case.name for case in CASES)}")
    if options.shrink < 1:
        parser.error("--shrink must be at least 1")
    if not find_spec("tailgp"):
        parser.error("this Python lacks tailgp; run `pip install .` in the project's root")
    return options


def peer_row(case: Case, peer: Peer, task: Task, size: Size, ours: Result, full: bool) -> Row:
    gpu = task.gpu and peer.has_gpu
    sample = size if gpu or full else size.divided(peer.sample)
    scale = size.subjects / sample.subjects
    notes = [] if gpu == task.gpu else ["on the CPU"]
    if peer.simpler_model:
        task = replace(task, model=peer.simpler_model)
        ours, _ = run_apart(f"ours.{case.ours}", task)
        notes.append(f"{task.model.description}, on which tailgp takes {report.duration(ours.seconds)}")
    if sample != size:
        task = replace(task, data=first_subjects(task.data, sample.subjects))
        ours, _ = run_apart(f"ours.{case.ours}", task)
        notes.append(f"scaled from {sample.subjects:,} subjects")

    result, peak = run_apart(peer.function, replace(task, gpu=gpu))
    agrees, numbers = case.check(np.asarray(ours.numbers), np.asarray(result.numbers))
    name = peer.name + (", simpler model" if peer.simpler_model else "")
    return Row(name, scale * result.seconds, peak, [result.remark, *notes], numbers, agrees)


def run_case(case: Case, work: str, size: Size, options: argparse.Namespace) -> tuple[list[Row], bool]:
    """Prints each row as it comes. Returns them, tailgp's first, and whether all went well."""
    task = Task(case.draw(size), case.model, options.backend == "cuda", options.build, case.held_out())
    ours, peak = run_apart(f"ours.{case.ours}", task)
    rows, well = [Row("tailgp", ours.seconds, peak, [ours.remark])], True
    report.print_detail(work, rows[0], rows[0])
    for peer in case.peers:
        if not re.search(options.peers, peer.name, re.IGNORECASE):
            continue
        if not machine.is_installed(peer.needs):
            report.print_absence("", peer.name, "not installed")
            continue
        try:
            rows.append(peer_row(case, peer, task, size, ours, options.full))
            report.print_detail("", rows[-1], rows[0])
        except Failure as failure:
            report.print_absence("", peer.name, f"**FAILED**: {failure}")
            well = False
    return rows, well and all(row.agrees for row in rows)


def main() -> int:
    options = parse_arguments()
    print(machine.describe(options.backend == "cuda"), end="")
    report.start_details()
    results: dict[str, list[Row]] = {}
    failed = []
    for case in CASES:
        if options.cases and not {case.name, case.name.split("/")[0]} & set(options.cases):
            continue
        divisor = 1 if options.full or options.backend == "cuda" else case.cpu_divisor
        if divisor is None:
            report.print_absence(case.name, "", "skipped: slow on a CPU; --full runs it")
            continue
        size = case.size.divided(divisor).shrunk(options.shrink)
        work = f"{case.name}: {size}"
        try:
            results[work], well = run_case(case, work, size, options)
        except Failure as failure:
            report.print_absence(work, "tailgp", f"**FAILED**: {failure}")
            well = False
        if not well:
            failed.append(case.name)
    report.print_summary(results)
    if failed:
        print(f"Failed: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0

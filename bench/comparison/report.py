"""The Markdown tables."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    software: str
    seconds: float
    peak_bytes: float
    notes: list[str]
    numbers: str = ""
    agrees: bool = True


def print_cells(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(*names: str) -> None:
    print()
    print_cells(*names)
    print("|---" * len(names) + "|")


def duration(seconds: float) -> str:
    return f"{1e3 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:,.{2 if seconds < 10 else 0}f} s"


def ratio(theirs: Row, ours: Row) -> str:
    value = theirs.seconds / ours.seconds
    return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"


def start_details() -> None:
    print_header("work", "software", "time", "over tailgp's", "peak memory", "numbers", "notes")


def print_detail(work: str, row: Row, ours: Row) -> None:
    numbers = row.numbers if row.agrees else f"**CHECK FAILED**: {row.numbers}"
    memory, notes = f"{row.peak_bytes / 1e6:,.0f} MB", "; ".join(filter(None, row.notes))
    print_cells(work, row.software, duration(row.seconds), ratio(row, ours), memory, numbers, notes)


def print_absence(work: str, software: str, reason: str) -> None:
    print_cells(work, software, "", "", "", "", reason)


def print_summary(results: dict[str, list[Row]]) -> None:
    """Of each list, the first row is tailgp's."""
    print_header("work", "tailgp", "fastest peer", "its time", "ratio", "peak memory: tailgp, peer")
    for work, (ours, *peers) in results.items():
        if peers:
            best = min(peers, key=lambda row: row.seconds)
            name = best.software + ("" if best.agrees else " (**CHECK FAILED**)")
            memory = f"{ours.peak_bytes / 1e6:,.0f}, {best.peak_bytes / 1e6:,.0f} MB"
            print_cells(work, duration(ours.seconds), name, duration(best.seconds), ratio(best, ours), memory)

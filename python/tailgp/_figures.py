"""The report's figures, as notebooks show them."""

import html
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import tailgp._core as core


@dataclass(frozen=True)
class Figure:
    title: str
    caption: str
    svg: str = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes an SVG file."""
        Path(path).write_text(self.svg, encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self.svg


class Figures(Mapping[str, Figure]):
    """By name, such as "mean" or "curves". One that comes again for a further output is "curves_2", and so on."""

    def __init__(self, figures: Iterable[core.Figure]) -> None:
        self._figures: dict[str, Figure] = {}
        names: list[str] = []
        for figure in figures:
            names.append(figure.name)
            count = names.count(figure.name)
            name = figure.name if count == 1 else f"{figure.name}_{count}"
            self._figures[name] = Figure(figure.title, figure.caption, figure.svg)

    def __getitem__(self, name: str) -> Figure:
        return self._figures[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._figures)

    def __len__(self) -> int:
        return len(self._figures)

    def __repr__(self) -> str:
        return f"<tailgp.Figures: {', '.join(self)}>"

    def _repr_html_(self) -> str:
        return "".join(
            f"<figure><h4>{html.escape(figure.title)}</h4>{figure.svg}"
            f"<figcaption>{html.escape(figure.caption)}</figcaption></figure>"
            for figure in self.values()
        )

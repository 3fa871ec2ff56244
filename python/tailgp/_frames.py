"""Frames to the library's tables and back. pandas and polars are imported only by those who use them."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

import tailgp._core as core
from tailgp import _columns

if TYPE_CHECKING:
    import pandas
    import polars

#: A pandas or polars DataFrame, a dict of arrays or a Table. Results are of the kind that went in.
Frame: TypeAlias = Any
Rows: TypeAlias = NDArray[np.int64]


class Table(Mapping[str, NDArray[Any]]):
    """A table that the library holds, as from `read_csv`. Indexing it gives a copy of a column, as a NumPy array."""

    def __init__(self, native: core.Table) -> None:
        self._native = native

    @property
    def rows(self) -> int:
        return self._native.rows

    def to_pandas(self) -> pandas.DataFrame:
        return PandasFrames().make(dict(self))

    def to_polars(self) -> polars.DataFrame:
        return PolarsFrames().make(dict(self))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return _columns.to_array({column.name: column for column in self._native.columns}[name])

    def __iter__(self) -> Iterator[str]:
        return (column.name for column in self._native.columns)

    def __len__(self) -> int:
        return len(self._native.columns)

    def __repr__(self) -> str:
        return f"<tailgp.Table of {self.rows} rows: {', '.join(self)}>"


class Frames:
    """What the library needs of a kind of frame. This one is a dict of arrays."""

    def columns(self, data: Frame) -> Sequence[tuple[Any, Any]]:
        return list(data.items())

    def make(self, columns: dict[str, Any]) -> Frame:
        return columns

    def take(self, data: Frame, rows: Rows) -> Frame:
        return {name: _columns.take(values, rows) for name, values in data.items()}

    def append(self, data: Frame, columns: dict[str, Any]) -> Frame:
        return {**data, **columns}

    def table(self, data: Frame) -> core.Table:
        return core.Table([_columns.deferred(str(name), values) for name, values in self.columns(data)], "the data")

    def frame(self, result: core.Table, keys: Mapping[str, Any] | None = None) -> Frame:
        """A result as a frame. `keys` stand in for its columns of the same names."""
        return self.make({**_arrays(result.columns), **(keys or {})})

    def keys(self, data: Frame, table: core.Table, names: Sequence[str], result: core.Table) -> dict[str, Any]:
        """The result's first columns, which spell values of the data's columns `names`, in those columns' own types."""
        columns = self.columns(data)
        return {
            key.name: _columns.take(columns[index][1], table.columns[index].first_rows(key))
            for index, key in zip(map(table.index, names), result.columns, strict=False)
        }

    def extended(self, data: Frame, table: core.Table, result: core.Table) -> Frame:
        """A result that begins with the data's own columns. They keep their types, and their rows may be repeated."""
        if result.rows > table.rows:
            data = self.take(data, np.arange(table.rows).repeat(result.rows // table.rows))
        return self.append(data, _arrays(result.columns[len(table.columns) :]))


class PandasFrames(Frames):
    def make(self, columns: dict[str, Any]) -> Frame:
        import pandas

        return pandas.DataFrame(columns, copy=False)

    def take(self, data: Frame, rows: Rows) -> Frame:
        return data.take(rows)

    def append(self, data: Frame, columns: dict[str, Any]) -> Frame:
        return data.assign(**columns)


class PolarsFrames(Frames):
    def columns(self, data: Frame) -> Sequence[tuple[Any, Any]]:
        return [(series.name, series) for series in data.iter_columns()]

    def make(self, columns: dict[str, Any]) -> Frame:
        import polars

        def series(name: str, values: Any) -> polars.Series:
            if isinstance(values, np.ndarray) and values.dtype == object:
                return polars.Series(name, values.tolist(), dtype=polars.String)
            return polars.Series(name, values, nan_to_null=True)

        return polars.DataFrame([series(name, values) for name, values in columns.items()])

    def take(self, data: Frame, rows: Rows) -> Frame:
        return data[rows]

    def append(self, data: Frame, columns: dict[str, Any]) -> Frame:
        return data.hstack(self.make(columns))


class TableFrames(Frames):
    def table(self, data: Frame) -> core.Table:
        return data._native

    def frame(self, result: core.Table, keys: Mapping[str, Any] | None = None) -> Frame:
        return Table(result)

    def keys(self, data: Frame, table: core.Table, names: Sequence[str], result: core.Table) -> dict[str, Any]:
        return {}

    def extended(self, data: Frame, table: core.Table, result: core.Table) -> Frame:
        return Table(result)


def _arrays(columns: Sequence[core.Column]) -> dict[str, NDArray[Any]]:
    return {column.name: _columns.to_array(column) for column in columns}


def frames_like(data: Frame) -> Frames:
    if isinstance(data, Table):
        return TableFrames()
    if isinstance(data, Mapping):
        return Frames()
    for library, frames in (("pandas", PandasFrames), ("polars", PolarsFrames)):
        if library in sys.modules and isinstance(data, sys.modules[library].DataFrame):
            return frames()
    raise TypeError(
        f"The data are a {type(data).__name__}. Give a pandas or polars DataFrame, a dict of arrays, or the result of "
        "tailgp.read_csv(path)."
    )


def table_of(data: Frame) -> core.Table:
    return frames_like(data).table(data)

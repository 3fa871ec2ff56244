"""One array or series to a column of the library's, and back. Contiguous float64 and int64 are viewed, not copied."""

import sys
from collections.abc import Iterable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import tailgp._core as core

DAY = np.timedelta64(1, "D")
EPOCH = np.datetime64(0, "D")
MICROSECONDS_IN_DAY = 86_400e6
DLPACK_HOST = 1


def deferred(name: str, values: Any) -> core.Column:
    """A column that is converted on first use, so that one which the model does not name costs nothing."""
    if isinstance(values, str) or not hasattr(values, "__len__") or getattr(values, "ndim", 1) != 1:
        raise core.InputError(f'Column "{name}" is not a one-dimensional array. Give it one value for each row.')
    return core.Column.deferred(name, len(values), partial(convert, name, values))


def convert(name: str, values: Any) -> core.Column:
    if is_from("pandas", values, "Series", "Index", "Categorical"):
        return from_pandas(name, sys.modules["pandas"].Series(values, copy=False))
    if is_from("polars", values, "Series"):
        return from_polars(name, values)
    if on_device(values):
        return core.Column.view(name, values)
    return from_numpy(name, np.asanyarray(values))


def is_from(library: str, values: Any, *types: str) -> bool:
    return library in sys.modules and isinstance(values, tuple(getattr(sys.modules[library], name) for name in types))


def on_device(values: Any) -> bool:
    return hasattr(values, "__dlpack_device__") and values.__dlpack_device__()[0] != DLPACK_HOST


def doubles(values: Any) -> NDArray[np.float64]:
    return np.require(np.ma.filled(np.asanyarray(values, np.float64), np.nan), requirements=["C", "A"])


def from_numpy(name: str, values: NDArray[Any]) -> core.Column:
    kind = values.dtype.kind
    if values.ndim != 1 or kind in "cV":
        raise core.InputError(f'Column "{name}" must hold one real number, date or text in each row.')
    if kind == "M":
        return core.Column.dates(name, doubles((values - EPOCH) / DAY))
    if kind in "fm":
        return core.Column.view(name, doubles(values / DAY if kind == "m" else values))
    if kind in "biu" and not np.ma.is_masked(values) and (kind != "u" or int(values.max(initial=0)) < 2**63):
        return core.Column.view(name, np.require(np.ma.getdata(values), np.int64, ["C", "A"]))
    if kind == "b":
        return core.Column.view(name, doubles(values))
    # Integers with gaps go this way too: as floats, long identifiers would merge.
    code_of: dict[Any, int] = {}
    cells = (values.astype(str) if kind == "S" else values).tolist()
    codes = [code_of.setdefault(cell, len(code_of)) for cell in cells]
    return coded(name, codes, ("" if is_missing(cell) else cell for cell in code_of))


def is_missing(cell: Any) -> bool:
    return cell is None or (isinstance(cell, float) and np.isnan(cell))


def coded(name: str, codes: Any, levels: Iterable[Any], categorical: bool = False) -> core.Column:
    return core.Column.coded(name, np.ascontiguousarray(codes, np.int32), [str(each) for each in levels], categorical)


def from_pandas(name: str, series: Any) -> core.Column:
    kind = series.dtype.kind
    if series.dtype == "category":
        return coded(name, series.cat.codes, series.cat.categories, categorical=True)
    if kind == "M":
        return from_numpy(name, series.to_numpy("datetime64[us]", na_value=np.datetime64("NaT", "us")))
    if kind in "fb":
        return from_numpy(name, series.to_numpy(np.float64, na_value=np.nan))
    if kind in "mc" or (kind in "iu" and not series.hasnans):
        return from_numpy(name, series.to_numpy())
    return coded(name, *series.factorize())


def from_polars(name: str, series: Any) -> core.Column:
    polars = sys.modules["polars"]
    dtype = series.dtype
    if dtype.is_nested():
        raise core.InputError(f'Column "{name}" holds {dtype}, but must hold one number, date or text in each row.')
    if dtype.is_float() or dtype == polars.Boolean:
        return from_numpy(name, series.cast(polars.Float64).to_numpy())
    if dtype in (polars.Date, polars.Datetime, polars.Duration) or (dtype.is_integer() and not series.has_nulls()):
        return from_numpy(name, series.to_numpy())
    strings = series.cast(polars.String)
    levels = strings.drop_nulls().unique()
    codes = strings.cast(polars.Enum(levels)).to_physical().cast(polars.Int32).fill_null(-1)
    return coded(name, codes.to_numpy(), levels, categorical=dtype in (polars.Categorical, polars.Enum))


def to_array(column: core.Column) -> NDArray[Any]:
    kind = column.kind()
    if kind == core.ColumnKind.text:
        codes, names = column.labels()
        return np.array([*names, None], object)[codes]
    if kind == core.ColumnKind.dates:
        return np.round(column.numbers() * MICROSECONDS_IN_DAY).astype("datetime64[us]")
    return column.numbers()


def take(values: Any, rows: NDArray[np.int64]) -> Any:
    if is_from("pandas", values, "Series"):
        return values.array.take(rows)
    return values[rows] if hasattr(values, "dtype") else [values[row] for row in rows]

import datetime
import decimal
import gc
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest

import tailgp

KINDS = {
    "pandas": (pd.read_csv, pd.DataFrame),
    "polars": (pl.read_csv, pl.DataFrame),
    "dict": (lambda path: dict(tailgp.read_csv(path)), dict),
    "table": (tailgp.read_csv, tailgp.Table),
}
Y = np.array([1.0, 4, 2, 8, 5, 7])
X = [0, 1, 3, 4, 6, 9]
GAP = [0, 1, None, 4, 6, 9]
DAYS = [datetime.date(1970, 1, 1) + datetime.timedelta(day) for day in X]
NOON = [datetime.datetime.combine(day, datetime.time(12)) for day in DAYS]


@pytest.mark.parametrize("kind", KINDS)
def test_results_are_the_same_and_of_the_kind_that_went_in(kind, path, visits, model, fit):
    read, frame = KINDS[kind]
    data = read(path)
    other = tailgp.fit(data, **model)
    assert other.to_dict() == fit.to_dict()
    for column, call in {
        "upper": lambda f, d: f.predict(d, given=d),
        "weight": lambda f, d: f.diagnose(d),
        "residual": lambda f, d: f.diagnose(d, by="observation"),
        "log_bili_2": lambda f, d: f.simulate(d, seed=3),
        "se": lambda f, d: f.estimates(),
        "aic": lambda f, d: tailgp.compare([f, f]),
    }.items():
        result = call(other, data)
        assert isinstance(result, frame)
        np.testing.assert_array_equal(np.asarray(result[column]), call(fit, visits)[column])


@pytest.mark.parametrize(
    ("x", "values"),
    [
        (X, X),
        (np.array(X, np.float32), X),
        (np.array(X, np.uint8), X),
        (np.array(X, np.uint64), X),
        (np.array(X, ">f8"), X),
        (np.array(X, float).repeat(2)[::2], X),
        (np.array(X) > 2, np.array(X) > 2),
        (np.array(X).astype("S"), X),
        ([decimal.Decimal(x) for x in X], X),
        (np.ma.masked_equal(X, 3), GAP),
        (np.ma.masked_equal(np.array(X, float), 3), GAP),
        (GAP, GAP),
        (pd.Series(GAP, dtype="Int64"), GAP),
        (pd.Series(GAP, dtype="Float64"), GAP),
        (pd.array(GAP, dtype="Int64"), GAP),
        (pd.Series(GAP, dtype="Int64").astype("string"), GAP),
        (pl.Series(GAP), GAP),
        (pl.Series(GAP, dtype=pl.Float32), GAP),
        (DAYS, X),
        (np.array(GAP, "datetime64[D]"), GAP),
        (np.array(X, "timedelta64[D]").astype("timedelta64[ns]"), X),
        (pd.Series(NOON), np.add(X, 0.5)),
        (pd.Series(NOON).dt.tz_localize("Etc/GMT-12"), X),
        (pl.Series(DAYS), X),
        (pl.Series(NOON).dt.replace_time_zone("Etc/GMT-12"), X),
    ],
)
def test_columns_of_any_type_give_the_least_squares_line(x, values):
    values = np.array(values, float)
    used = ~np.isnan(values)
    slope, intercept = np.polyfit(values[used], Y[used], 1)
    coefficients = tailgp.fit({"x": x, "y": Y}, mean="y ~ x").coefficients
    assert coefficients == pytest.approx({"(Intercept)": intercept, "x": slope})


@pytest.mark.parametrize(
    "group",
    [
        ["b", "NA", "b", None, "NA", "b"],
        pd.Series(["b", "NA", "b", None, "NA", "b"]),
        pl.Series(["b", "NA", "b", None, "NA", "b"]),
        pd.Categorical([2, 1, 2, None, 1, 2], categories=[0, 1, 2]),
        pl.Series(["2", "1", "2", None, "1", "2"], dtype=pl.Categorical),
    ],
)
def test_text_and_categories_are_factors(group):
    coefficients = tailgp.fit({"g": group, "y": Y}, mean="y ~ g").coefficients
    assert list(coefficients.values()) == pytest.approx([4.5, 10 / 3 - 4.5])


@pytest.mark.parametrize("series", [list, pl.Series, lambda values: pd.Series(values, dtype="Int64")])
def test_long_identifiers_stay_apart_beside_a_gap(series):
    ids = [2**60, 2**60 + 1, None]
    likelihood = tailgp.Likelihood({"id": series(ids), "y": Y[:3]}, mean="y ~ 1", subject="id")
    assert likelihood.subjects == [str(ids[0]), str(ids[1])]


@pytest.mark.parametrize("frame", [dict, pd.DataFrame])
def test_float64_and_int64_are_not_copied_and_unused_columns_not_read(frame):
    rows = np.arange(200_000)
    data = frame({"id": rows // 4, "y": np.sin(rows), "unused": np.ones(len(rows), complex)})
    tracemalloc.start()
    tailgp.Likelihood(data, mean="y ~ 1", subject="id")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < rows.nbytes / 4


def test_a_result_keeps_the_index_and_types_and_overwrites_nothing(visits, fit):
    points = visits.iloc[[40, 3]].assign(sd="mine", sex=lambda d: d.sex.astype("category"))
    result = fit.predict(points, given=visits)
    pd.testing.assert_frame_equal(result[points.columns], points)
    assert list(result.columns[-4:]) == ["estimate", "sd_2", "lower", "upper"]
    pd.testing.assert_series_equal(fit.diagnose(visits).id, visits.id.drop_duplicates().reset_index(drop=True))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_several_outputs_repeat_the_rows(frame):
    data = frame({"x": X, "a": Y, "b": Y**2})
    result = tailgp.fit(data, mean="cbind(a, b) ~ 1").predict(data, target="mean")
    assert list(result["x"]) == list(np.repeat(X, 2))
    assert list(result["output"]) == ["a", "b"] * 6
    assert list(result["estimate"]) == pytest.approx([Y.mean(), (Y**2).mean()] * 6)


def test_a_predictor_outlives_its_data_and_writes_in_place(visits, fit):
    predictor = tailgp.Predictor(fit, given=visits.copy())
    gc.collect()
    estimate, sd = np.empty(5), np.empty(5)
    predictor.predict_into(visits[:5], estimate, sd)
    expected = fit.predict(visits[:5], given=visits)
    np.testing.assert_array_equal([estimate, sd], expected[["estimate", "sd"]].T)
    pd.testing.assert_frame_equal(predictor.predict(visits[:5]), expected)
    with pytest.raises(TypeError):
        predictor.predict_into(visits[:5], estimate.astype(np.float32))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"x": X[:3], "y": Y}, "3"),
        ({"x": 1, "y": Y}, "one-dimensional"),
        ({"x": np.ones((6, 2)), "y": Y}, "one-dimensional"),
        ({"x": Y * 1j, "y": Y}, "real number"),
        ({"x": [0, 1, np.inf, 3, 4, 5], "y": Y}, "row 3"),
        ({"x": pd.Series(["1", "2", "3", "4", "5", "<0.1"]), "y": Y}, "row 6.*<0.1"),
        ({"xx": X, "y": Y}, "xx"),
    ],
)
def test_bad_data_are_refused_with_the_cause(data, message):
    with pytest.raises(tailgp.InputError, match=message):
        tailgp.fit(data, mean="y ~ x")

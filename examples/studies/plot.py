"""Draws the studies' figures: plot.py RESULTS IMAGES, where RESULTS holds a STUDY.csv for each study."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def panels(count: int, height: float = 3.2) -> tuple[Figure, list[Axes]]:
    figure, axes = plt.subplots(1, count, figsize=(9, height), layout="constrained", squeeze=False)
    return figure, list(axes[0])


def error_of_the_mean(results: Path) -> Figure:
    table = pd.read_csv(results / "error.csv")
    figure, axes = panels(2)
    for axis, (points, rows) in zip(axes, table.groupby("points"), strict=True):
        wide = rows.pivot_table(index="data", columns="family", values=["error", "se"], sort=False)
        wide["error"].plot.bar(ax=axis, yerr=2 * wide["se"], rot=0, legend=False)
        axis.set(title=f"{points} points a curve", xlabel="data", ylabel="RMS error of the mean curve")
    figure.legend(*axes[0].get_legend_handles_labels(), title="family", loc="outside right center")
    return figure


def consistency(results: Path) -> Figure:
    table = pd.read_csv(results / "consistency.csv")
    figure, axes = panels(2)
    titles = {"regret": "log|I + K/noise| / n", "loss": "predictive loss per point"}
    for axis, (column, title) in zip(axes, titles.items(), strict=True):
        for family, rows in table.groupby("family"):
            axis.loglog(rows["points"], rows[column], "o-", label=family)
        axis.set(title=title, xlabel="points, n")
    axes[0].legend()
    return figure


def paths(results: Path) -> Figure:
    table = pd.read_csv(results / "paths.csv")
    figure, axes = panels(4, height=2.2)
    for axis, (kernel, rows) in zip(axes, table.groupby("kernel", sort=False), strict=True):
        axis.plot(rows["t"], rows["y"], linewidth=0.7)
        axis.set(title=kernel, xlabel="t", xlim=(-3, 3))
    return figure


def infill(results: Path) -> Figure:
    figure, axes = panels(3, height=4)
    titles = {"distinct": "2: three smoothnesses", "outputs": "3: two outputs", "equal": "4: one smoothness"}
    for axis, (study, title) in zip(axes, titles.items(), strict=True):
        for number, rows in pd.read_csv(results / f"{study}.csv").groupby("number", sort=False):
            single = number.startswith(("variance", "lengthscale"))
            style = {"color": "0.6", "linewidth": 1} if single else {"marker": "o", "label": number}
            axis.loglog(rows["points"], rows["median_relative_error"], **style)
        axis.plot([], [], color="0.6", linewidth=1, label="single parameters")
        axis.set(title=title, xlabel="points, n")
        axis.legend(fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)
    axes[0].set_ylabel("median relative error")
    return figure


def co2(results: Path) -> Figure:
    figure, (axis,) = panels(1)
    for terms, rows in pd.read_csv(results / "co2.csv", dtype={"matern": str}).groupby("matern", sort=False):
        label = " + ".join("/".join(term) for term in terms.split())
        axis.plot(rows["per_cent"], rows["error"], "o-" if " " in terms else "s--", label=label)
    axis.set(xlabel="per cent of the months used to fit", ylabel="RMS error on the rest, ppm")
    axis.legend(title="Matern", ncols=2)
    return figure


def main(results: Path, images: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tailgp", "font.size": 9})
    for draw in (error_of_the_mean, consistency, paths, infill, co2):
        name = draw.__name__.replace("_", "-")
        draw(results).savefig(images / f"study-{name}.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))

"""Draws what the lecture programs print, read from stdin, as PNG files in the given folder. See figure.hpp."""

import json
import sys
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

Record = list[str]

STYLES: dict[str, dict[str, Any]] = {
    "line": {},
    "faint": {"color": "grey", "linewidth": 0.7},
    "dashed": {"linestyle": "--", "linewidth": 1, "color": "black"},
    "path": {"marker": ".", "markersize": 4, "linewidth": 0.9},
    "points": {"marker": "o", "markersize": 3.5, "linestyle": ""},
    "rings": {"marker": "o", "markersize": 8, "linestyle": "", "color": "black", "fillstyle": "none"},
}


def sections(records: list[Record], kind: str) -> list[list[Record]]:
    """The runs of records that each start with one of this kind."""
    starts = [at for at, record in enumerate(records) if record[0] == kind]
    return [records[first:end] for first, end in zip(starts, [*starts[1:], len(records)], strict=True)]


def draw_panel(axes: Any, records: list[Record]) -> None:
    _, title, x_label, y_label, settings = records[0]
    for kind, label, *fields in records[1:]:
        arrays = [np.array(field.split(), float) for field in fields]
        if kind == "band":
            axes.fill_between(*arrays, color="#d4e4f2", label=label)
        elif kind == "contour":
            xs, ys, values, levels = arrays
            color = "lightgrey" if label == "plain" else "dimgrey"
            lines = axes.contour(
                xs, ys, values.reshape(len(ys), -1), levels, colors=color, linewidths=0.9, linestyles="-"
            )
            if label != "plain":
                axes.clabel(lines, fontsize=7)
        else:
            style = STYLES[kind]
            if kind == "dashed" and axes.lines:  # it belongs to the line before it
                style = {**style, "color": axes.lines[-1].get_color()}
            axes.plot(*arrays, label=label, **style)
    axes.set(title=title, xlabel=x_label, ylabel=y_label, **json.loads(settings))
    if labels := axes.get_legend_handles_labels()[1]:
        axes.legend(fontsize=7, ncols=1 + len(labels) // 6)


def draw_figure(records: list[Record], folder: Path) -> None:
    _, name, across = records[0]
    panels = sections(records, "panel")
    columns = int(across)
    rows = len(panels) // columns
    figure, grid = plt.subplots(rows, columns, figsize=(10, rows * (3.3 if columns < 4 else 2.6)), layout="constrained")
    for axes, panel in zip(grid.flat, panels, strict=True):
        draw_panel(axes, panel)
    figure.savefig(folder / f"{name}.png", dpi=90, metadata={"Software": None})


plt.rcParams.update({"font.size": 9, "axes.titlesize": 10, "axes.spines.top": False, "axes.spines.right": False})
for section in sections([line.rstrip("\n").split("\t") for line in sys.stdin], "figure"):
    draw_figure(section, Path(sys.argv[1]))

"""Draws docs/performance.svg from the first table of docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"

table = PAGE.read_text().split("| Workload |")[1].split("\n\n")[0]
rows = [[cell.strip(" *") for cell in line.split("|")[1:-1]] for line in table.splitlines()[2:]]
ratios = {row[0]: (float(row[5]), float(row[6])) for row in reversed(rows) if row[5]}

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "ridgeline", "font.size": 9})
figure, axes = plt.subplots(figsize=(7, 5), layout="constrained")
axes.barh(list(ratios), [ratio for ratio, _ in ratios.values()], color="#9ecae1", log=True)
for name, (ratio, _) in ratios.items():
    axes.annotate(f"{ratio:g}", (0.95, name), horizontalalignment="right", verticalalignment="center")
axes.plot([target for _, target in ratios.values()], list(ratios), "k|", markersize=12, label="target")
axes.axvline(1, color="grey", linewidth=0.8)
axes.set_xticks([1, 2, 5, 10, 20], ["1", "2", "5", "10", "20"])
axes.set(xlim=(0.7, 50), xlabel="The fastest peer's time over Ridgeline's")
axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False)
figure.savefig(PAGE.with_suffix(".svg"), metadata={"Date": None, "Creator": None})

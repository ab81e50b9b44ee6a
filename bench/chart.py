"""The chart in docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt
from bench.harness import Row


def draw(rows: list[Row], path: Path) -> None:
    plt.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "devlibs", "font.size": 9}
    figure, axes = plt.subplots(figsize=(9, 0.42 * len(rows) + 0.8), layout="constrained")
    speedups = [row.peer_seconds / row.seconds for row in rows]
    bars = axes.barh(
        [f"{row.work}\nagainst {row.peer}" for row in rows],
        [speedup - 1 for speedup in speedups],
        left=1,
        color=["#2a6f97" if speedup >= 1 else "#c8553d" for speedup in speedups],
    )
    axes.bar_label(bars, [ratio(row) for row in rows], padding=3)
    axes.set(xscale="log", xlim=(min(speedups) / 8, max(speedups) * 8), xticks=[])
    axes.minorticks_off()
    axes.axvline(1, color="black", linewidth=0.8)
    axes.invert_yaxis()
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    figure.savefig(path, metadata={"Date": None})


def ratio(row: Row) -> str:
    times = max(row.peer_seconds / row.seconds, row.seconds / row.peer_seconds)
    decimals = 2 if times < 1.2 else 1 if times < 20 else 0
    return f"{times:.{decimals}f}x {'faster' if row.seconds < row.peer_seconds else 'slower'}"

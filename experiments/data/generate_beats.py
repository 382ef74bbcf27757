"""Writes beats-generated.csv: made-up heartbeats of three shapes, whose waves come early or late."""

import math
import random
from pathlib import Path

ROWS, STEPS = 240, 80
# Each wave's place, width and height, with time running from 0 to 1.
SHAPES = {
    "regular": [(0.25, 0.035, 0.3), (0.45, 0.018, 1.0), (0.70, 0.05, 0.35)],
    "wide": [(0.25, 0.035, 0.3), (0.45, 0.034, 0.9), (0.70, 0.05, 0.35)],
    "no first wave": [(0.45, 0.018, 1.0), (0.70, 0.05, 0.35)],
}

draw = random.Random(0)
lines = [",".join([*(f"t{step}" for step in range(1, STEPS + 1)), "shape"])]
for shape in draw.choices(list(SHAPES), k=ROWS):
    shift, gain = draw.uniform(-0.08, 0.08), draw.uniform(0.85, 1.15)
    moved = [(at + shift + draw.uniform(-0.06, 0.06), width, top) for at, width, top in SHAPES[shape]]
    times = [step / STEPS for step in range(STEPS)]
    waves = [sum(top * math.exp(-(((t - at) / width) ** 2) / 2) for at, width, top in moved) for t in times]
    lines.append(",".join([*(f"{gain * value + draw.gauss(0, 0.05):.2f}" for value in waves), shape]))
Path(__file__).with_name("beats-generated.csv").write_text("\n".join(lines) + "\n")

"""Writes topics-generated.csv and topics-generated.npy: made-up embeddings of six topics, 12 with a wrong label."""

import random
import struct
from pathlib import Path

ROWS, WIDTH, WRONG = 600, 32, 12
TOPICS = ["billing", "delivery", "login", "refund", "repair", "upgrade"]

draw = random.Random(0)
centres = [[draw.gauss(0, 0.6) for _ in range(WIDTH)] for _ in TOPICS]
topics = [draw.randrange(len(TOPICS)) for _ in range(ROWS)]
entries = []
for topic in topics:
    # A vector's length says nothing of its topic, which is why cosine wins.
    length = draw.uniform(0.3, 3)
    entries += [length * draw.gauss(mean, 1) for mean in centres[topic]]
# Rows 50, 100, ... get the next topic's label.
labels = [TOPICS[(topic + (row % (ROWS // WRONG) == 0)) % len(TOPICS)] for row, topic in enumerate(topics, 1)]

here = Path(__file__).parent
(here / "topics-generated.csv").write_text("topic\n" + "".join(label + "\n" for label in labels))
header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({ROWS}, {WIDTH}), }}".ljust(117) + "\n"
opening = b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header.encode()
(here / "topics-generated.npy").write_bytes(opening + struct.pack(f"<{len(entries)}f", *entries))

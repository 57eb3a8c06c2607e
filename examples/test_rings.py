"""A shader checked against a reference image, with no display: pytest examples/test_rings.py

To make the reference: demofx render rings.fs --size 64x36 --time 1.25 --set rings=3 -o rings.png
"""

from pathlib import Path

import numpy as np
from PIL import Image

from demofx import Renderer

HERE = Path(__file__).parent


def test_rings_look_as_they_did():
    with Renderer(HERE / "rings.fs", size=(64, 36), params={"rings": 3}) as fx:
        fx.advance(1.25)
        drawn = fx.read()[..., :3].astype(int)
    with Image.open(HERE / "rings.png") as reference:
        assert np.abs(drawn - reference).max() <= 2  # drivers round a little differently

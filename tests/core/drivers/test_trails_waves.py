import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from demofx.core.drivers.trails.waves import Wave, curve_through

POINTS = st.lists(
    st.builds(complex, st.integers(-9, 9), st.integers(-3, 3)), min_size=3, max_size=7, unique=True
)


@given(POINTS)
def test_the_curve_passes_through_its_points_with_a_continuous_tangent(points):
    spans = curve_through(np.array(points))
    assert np.isfinite(spans).all()
    assert list(spans[:, 0]) == points[:-1] and list(spans[:, 3]) == points[1:]
    arriving, leaving = spans[:-1, 3] - spans[:-1, 2], spans[1:, 1] - spans[1:, 0]
    assert np.allclose(arriving / abs(arriving), leaving / abs(leaving))


def test_handles_at_a_right_angle():
    spans = curve_through(np.array([0, 4, 4 + 2j, 9 + 2j]))
    handle = 0.5 * 2 * (0.25 + 0.75 / 2) * (1 + 1j) / math.sqrt(2)
    assert spans[1, 1] == pytest.approx(4 + handle)
    assert spans[0, 1] == pytest.approx((4 - handle) * 2 / 3)  # a quadratic, raised to a cubic


def test_a_curve_that_doubles_back_has_no_nan():
    assert np.isfinite(curve_through(np.array([0, 5j, 1j, 5j, 5j, 0]))).all()


def test_a_wave_draws_its_random_numbers_in_the_published_order():
    rand = random.Random(5).random
    starts, legs = [], []
    for k in range(7):
        starts.append(2 * (0.9 * rand() + 0.1) - 1)
        y = (0.9 * rand() + 0.1) * (-1 if starts[-1] > 0 else 1)
        legs.append((complex(k / 6 + rand() / 2 - 0.25 if k else 0, y), 3 + 2 * rand()))
    colour, alpha = math.floor(rand() * 0xFFFFFF), 0.09 + 0.21 * rand()

    points, shade, opacity = Wave(random.Random(5), 7, lambda: True, 0).at(1)
    eased = [
        1j * y + (to - 1j * y) * (1 - math.cos(math.pi / s)) / 2
        for y, (to, s) in zip(starts, legs, strict=True)
    ]
    assert points == pytest.approx(eased)
    assert shade[0] == pytest.approx((colour >> 16) * (1 - (8 / 9) ** 2))
    assert opacity == pytest.approx(0.6 + (alpha - 0.6) * 0.75)

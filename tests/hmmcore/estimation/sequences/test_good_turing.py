import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hmmcore.estimation.sequences.good_turing import good_turing

# (r, n_r, r*) of Gale and Sampson's two data sets, as published with simple-good-turing 0.0.3.
# fmt: off
PROSODY = [
    (1, 120, 0.7628079), (2, 40, 1.706448), (3, 24, 2.679796), (4, 13, 3.663988), (5, 15, 4.653366),
    (6, 5, 5.645628), (7, 11, 6.63966), (8, 2, 7.634856), (9, 2, 8.63086), (10, 1, 9.627446),
    (12, 3, 11.62182), (14, 2, 13.61725), (15, 1, 14.61524), (16, 1, 15.61336), (17, 3, 16.6116),
    (19, 1, 18.60836), (20, 3, 19.60685), (21, 2, 20.6054), (23, 3, 22.60264), (24, 3, 23.60133),
    (25, 3, 24.60005), (26, 2, 25.5988), (27, 2, 26.59759), (28, 1, 27.59639), (31, 2, 30.59294),
    (32, 2, 31.59183), (33, 1, 32.59073), (34, 2, 33.58964), (36, 2, 35.58751), (41, 3, 40.58235),
    (43, 1, 42.58035), (45, 3, 44.57836), (46, 1, 45.57738), (47, 1, 46.57641), (50, 1, 49.57351),
    (71, 1, 70.55399), (84, 1, 83.54229), (101, 1, 100.5272), (105, 1, 104.5237),
    (121, 1, 120.5097), (124, 1, 123.507), (146, 1, 145.4879), (162, 1, 161.474),
    (193, 1, 192.4472), (199, 1, 198.4421), (224, 1, 223.4205), (226, 1, 225.4188),
    (254, 1, 253.3947), (257, 1, 256.3922), (339, 1, 338.3218), (421, 1, 420.2514),
    (456, 1, 455.2215), (481, 1, 480.2), (483, 1, 482.1983), (1140, 1, 1138.636),
    (1256, 1, 1254.537), (1322, 1, 1320.48), (1530, 1, 1528.302), (2131, 1, 2128.788),
    (2395, 1, 2392.562), (6925, 1, 6918.687), (7846, 1, 7838.899),
]
CHINESE_PLURALS = [
    (1, 268, 0.8414893), (2, 112, 1.887716), (3, 70, 2.288452), (4, 41, 3.247259),
    (5, 24, 4.222094), (6, 14, 5.206074), (7, 15, 6.195765), (8, 14, 7.189259), (9, 8, 8.185414),
    (10, 11, 9.183503), (11, 9, 10.18304), (12, 6, 11.1837), (13, 6, 12.18523), (14, 3, 13.18746),
    (15, 7, 14.19026), (16, 9, 15.19353), (17, 4, 16.19719), (18, 4, 17.20118), (19, 8, 18.20545),
    (20, 2, 19.20996), (21, 4, 20.21467), (22, 2, 21.21956), (23, 2, 22.22462), (24, 3, 23.22981),
    (25, 4, 24.23512), (26, 4, 25.24054), (27, 4, 26.24606), (28, 1, 27.25167), (29, 1, 28.25735),
    (31, 2, 30.26893), (33, 1, 32.28073), (39, 3, 38.31721), (41, 1, 40.32964), (46, 1, 45.36113),
    (47, 1, 46.36749), (50, 1, 49.38667), (52, 2, 51.39953), (53, 1, 52.40597), (55, 1, 54.41891),
    (57, 1, 56.43188), (60, 1, 59.45142), (74, 1, 73.54344), (84, 1, 83.60977), (108, 1, 107.7701),
    (109, 1, 108.7768), (177, 1, 177.2346), (400, 1, 401.744), (1918, 1, 1930.037),
]
# fmt: on


@pytest.mark.parametrize(
    ("rows", "unseen", "slope"),
    [(PROSODY, 0.003883244, -1.389374), (CHINESE_PLURALS, 0.04090978, -1.964591)],
)
def test_matches_the_published_vectors(rows, unseen, slope):
    counts, frequencies, stars = zip(*rows, strict=True)
    result = good_turing(np.repeat(counts, frequencies))
    assert result.fitted
    assert result.unseen == pytest.approx(unseen, rel=1e-6)
    assert result.slope == pytest.approx(slope, rel=1e-6)
    np.testing.assert_allclose(result.adjusted, np.repeat(stars, frequencies), rtol=1e-6)


def test_a_flat_line_gives_turings_unseen_mass_and_one_discount():
    result = good_turing(np.array([1, 2, 3, 4]))
    assert not result.fitted
    assert result.unseen == 0.1
    np.testing.assert_allclose(result.adjusted, [0.9, 1.8, 2.7, 3.6])


@given(st.lists(st.integers(1, 30), min_size=1, max_size=60))
def test_seen_and_unseen_share_all_the_mass(counts):
    result = good_turing(np.array(counts))
    assert 0 < result.unseen < 1
    assert (result.adjusted > 0).all()
    assert result.adjusted.sum() / sum(counts) + result.unseen == pytest.approx(1)

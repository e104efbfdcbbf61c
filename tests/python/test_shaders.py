"""Draws, and shaders that run alone."""

import gcnsim
import numpy as np
import pytest

CORNERS = np.eye(3, dtype=np.float32)


def test_a_draw_gives_an_image(kernels):
    picture = gcnsim.draw(
        kernels / "triangle.s", size=(8, 4), triangles=[[0, 0], [8, 0], [0, 4]], attributes={"attr0": CORNERS}
    )
    pixels = np.asarray(picture)
    assert (pixels.shape, pixels.dtype) == ((4, 8, 4), np.uint8)
    i, j = 2.5 / 8, 1.5 / 4
    assert picture[1, 2].tolist() == [round(255 * value) for value in (1 - i - j, i, j, 1)]
    assert pixels[3, 7].tolist() == [0, 0, 0, 0]


def test_a_texture_from_an_array():
    texels = np.random.default_rng(1).integers(0, 256, (4, 6, 4), np.uint8)
    picture = gcnsim.draw(
        __file__.replace("test_shaders.py", "fetch.ll"), size=(6, 4), given={"s0": gcnsim.Image(texels)}
    )
    assert (picture.pixels == texels).all()


def test_exports(kernels):
    report = gcnsim.shade(
        kernels / "triangle.s", stage="pixel", attributes={"attr0": CORNERS}, barycentrics=[0.5, 0.125]
    )
    assert report.exports["mrt0"][0].tolist() == [0.375, 0.5, 0.125, 1.0]


def test_a_compute_shader_writes_in_place(tmp_path):
    (tmp_path / "fill.s").write_text("v_lshlrev_b32 v1, 2, v0\nbuffer_store_dword v0, v1, s[0:3], 0 offen\ns_endpgm\n")
    out = np.zeros(64, np.uint32)
    gcnsim.shade(
        tmp_path / "fill.s", stage="compute", grid=64, block=64, memory={"out": out}, given={"s0": "buffer:out"}
    )
    assert out.tolist() == list(range(64))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"sise": (1, 1)}, "did you mean 'size'"), ({"size": (0, 1)}, "size: "), ({"given": 3}, "given")],
)
def test_bad_keywords(kernels, keywords, message):
    with pytest.raises(gcnsim.InputError, match=message):
        gcnsim.draw(kernels / "triangle.s", **keywords)

"""Results whose corrections depend on place, stored, applied and exported."""

import json

import numpy as np
import pytest

from benchmarks.scenes import sample
from benchmarks.twins.stages import apply_stages, table
from samelight.color.stages import GainField
from samelight.export import export
from samelight.output.disagreement import color_differences
from tests.helpers import read_image, run, write_image

# Darker and bluer at the top.
FIELD = GainField(np.reshape([[0.7, 0.75, 0.9], [1.2, 1.15, 1.1]], (2, 1, 1, 3)))


def as_bytes(image):
    return np.uint8(np.rint(255 * image.clip(0, 1)))


@pytest.fixture
def picture():
    return np.ascontiguousarray(sample("china")[::2, ::2])


@pytest.fixture
def out(picture, tmp_path):
    for name in "ab":
        write_image(tmp_path / f"in/{name}.png", picture)
    run("fix", tmp_path / "in", "-o", tmp_path / "plain")
    document = json.loads((tmp_path / "plain/samelight-result.json").read_text())
    assert document["format_version"] == 1
    document["photos"][0].update(outcome="corrected", correction=[FIELD.to_json()])
    (tmp_path / "field.json").write_text(json.dumps(document | {"format_version": 2}))
    assert (
        run("apply", tmp_path / "field.json", tmp_path / "in", "-o", tmp_path / "out").status == 0
    )
    return tmp_path / "out"


def test_a_field_is_saved_as_version_2_and_repeats_exactly(out, picture, tmp_path):
    assert json.loads((out / "samelight-result.json").read_text())["format_version"] == 2
    assert (
        abs(read_image(out / "a.png") - 255 * apply_stages([FIELD], picture / 255).clip(0, 1)).max()
        < 0.51
    )
    assert run("apply", out, tmp_path / "in", "-o", tmp_path / "again").status == 0
    assert (tmp_path / "again/a.png").read_bytes() == (out / "a.png").read_bytes()


def test_exports_are_fitted_to_the_photo_and_report_their_true_error(out, picture, tmp_path):
    errors = {
        each: export(out, each, tmp_path / each, photos=[tmp_path / "in"]).errors["a.png"]
        for each in ("cube", "pp3", "xmp")
    }
    nodes = np.loadtxt(tmp_path / "cube/a.png.cube", skiprows=2).reshape(65, 65, 65, 3)
    fitted, averaged = (
        color_differences(as_bytes(each), read_image(out / "a.png")).mean()
        for each in (
            table(nodes, picture / 255),
            FIELD.on_colors(picture.reshape(-1, 3) / 255).reshape(picture.shape),
        )
    )
    assert errors["cube"] == pytest.approx(fitted, rel=0.05)
    # Most of this field goes with place alone, but a fit must clearly beat its plain mean.
    assert max(errors.values()) < 0.9 * averaged

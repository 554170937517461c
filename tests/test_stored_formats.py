"""Files of each released format version, spelt out so that no change to a writer moves them."""

import base64
import hashlib
import io
import json
import zlib
from unittest import mock

import numpy as np
import pytest

import samelight as sl
from samelight.constancy import FlowModel
from samelight.edits.file import StoredEdits
from samelight.output.result_file import read_result
from samelight.photos.formats.jpeg_encoding import encode_jpeg
from samelight.prediction.matchability import Matchability
from tests.helpers import read_image, write_image

PHOTOS = [
    {"name": "a.jpg", "pinned": True},
    {
        "name": "b.jpg",
        "left_out": True,
        "edit": {"exposure": 0.5, "curves": {"red": [[0, 0.1], [1, 1]]}},
    },
]


@pytest.fixture
def stored(tmp_path):
    def store(**content):
        (tmp_path / "file.json").write_text(json.dumps({"format_version": 1, **content}))
        return tmp_path / "file.json"

    return store


def test_a_result_of_version_1(stored):
    swaps_red_and_blue = 65535 * np.indices((2, 2, 2)).reshape(3, -1).T
    table = base64.b64encode(zlib.compress(swaps_red_and_blue.astype("<u2").tobytes())).decode()
    stages = [
        {"kind": "saturation", "values": 0},
        {"kind": "curves", "values": [[0, 1, 1], [0.1, 1, 1], [0, 0, 2]]},
        {"kind": "table", "size": 2, "values": table},
    ]
    record = {"name": "a.jpg", "outcome": "corrected", "correction": stages, "output": "a.jpg"}
    (photo,) = read_result(stored(pairs_tried=0, photos=[record], links=[]))
    np.testing.assert_allclose(
        photo.result.correction.on_colors(np.array([1.0, 0, 0])),
        [0.299**2, 0.399, 0.299],
        atol=1e-6,
    )


CURVES = {"kind": "curves", "values": [[0, 1.4, 1, 0.7], [0.02, 1, 1.1, 0.8], [0, 0.8, 1, 1.3]]}
VIVID = {"kind": "saturation", "values": 1.15}


@pytest.mark.parametrize(
    ("stages", "digest"),  # of the pixels that the first release wrote
    [
        ([CURVES], "e24faaf37b26f5c5"),
        ([VIVID, CURVES], "f01aa6ecbc1df5f8"),
        ([VIVID, CURVES, VIVID], "566666677f1eb1ff"),
    ],
)
def test_a_result_of_version_1_gives_the_same_pixels(stored, tmp_path, stages, digest):
    colors = np.uint8(4 * np.indices((64, 64, 64)).T.reshape(512, 512, 3))
    record = {"name": "a.png", "outcome": "corrected", "correction": stages}
    result = stored(pairs_tried=0, photos=[record], links=[])
    photo = write_image(tmp_path / "in/a.png", colors)
    sl.apply(result, photo, check=False).save(tmp_path / "out")
    assert hashlib.sha256(read_image(tmp_path / "out/a.png").tobytes()).hexdigest()[:16] == digest


def test_a_result_of_the_first_release_gives_the_same_jpeg(stored, tmp_path):
    colors = np.uint8(4 * np.indices((64, 64, 64)).T.reshape(512, 512, 3))
    record = {"name": "a.jpg", "outcome": "corrected", "correction": [VIVID, CURVES, VIVID]}
    result = stored(pairs_tried=0, photos=[record], links=[])
    photo = write_image(tmp_path / "in/a.png", colors)
    for each in ("png", "jpeg"):
        sl.apply(result, photo, check=False).save(tmp_path / each, format=each)
    of_the_png = encode_jpeg(read_image(tmp_path / "png/a.png"), 95, full_chroma=True)
    assert (read_image(tmp_path / "jpeg/a.jpg") == read_image(io.BytesIO(of_the_png))).all()
    sl.apply(tmp_path / "jpeg", photo).save(tmp_path / "again", format="jpeg")
    assert (tmp_path / "again/a.jpg").read_bytes() == (tmp_path / "jpeg/a.jpg").read_bytes()


def test_a_hue_table_of_version_2(stored):
    shifts = np.zeros((3, 2, 2, 3))
    shifts[2] = 0, 0.5, -0.25  # blue to teal
    packed = base64.b64encode(((shifts + 8) * 4096).astype("<u2").tobytes()).decode()
    stages = [{"kind": "hue_table", "shape": [3, 2, 2], "values": packed}]
    record = {"name": "a.jpg", "outcome": "corrected", "correction": stages}
    (photo,) = read_result(stored(format_version=2, photos=[record]))
    np.testing.assert_allclose(
        photo.result.correction.on_colors(np.array([[0.2, 0.2, 0.6], [0.6, 0.2, 0.2]])),
        [[0.2, 0.4, 0.5], [0.6, 0.2, 0.2]],
        atol=1e-6,
    )


def test_edits_of_version_2(stored, photos):
    content = {"correction": [{"kind": "saturation", "values": 0.5}], "remainder": []}
    base = {
        "order": 1,
        "packed": base64.b64encode(zlib.compress(json.dumps(content).encode())).decode(),
    }
    entries = [
        {"name": "0.jpg", "edit": {"exposure": 0.5, "scope": "album"}, "strength": 0.25},
        {"name": "1.jpg", "edit": {}, "base": base},
        {"name": "2.jpg", "kept": True},
    ]
    album = sl.Album(photos)
    album.load_edits(stored(format_version=2, photos=entries, joins=[[1, 0]]))
    choices = album.choices
    assert (choices.edits[0].exposure, choices.edits[0].scope) == (0.5, "album")
    assert (choices.strengths, choices.kept, choices.joins) == ({0: 0.25}, {2}, {(1, 0)})
    assert album.solve()[1].correction.to_json() == content["correction"]


def test_edits_of_version_1(stored, photos):
    (photos / "0.jpg").rename(photos / "b.jpg")
    (photos / "1.jpg").rename(photos / "a.jpg")
    album = sl.Album([photos / "b.jpg", photos / "a.jpg"])
    album.load_edits(stored(settings={"reach": 1}, photos=PHOTOS, cuts=[[0, 1.0]]))
    choices = album.choices
    assert (choices.pinned, choices.left_out, choices.cuts) == ({1}, {0}, {(0, 1)})
    assert (choices.edits[0].exposure, choices.settings.reach) == (0.5, 1)
    assert choices.edits[0].curves == {"red": [[0, 0.1], [1, 1]]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ({"photos": [{"name": "a.jpg", "pinned": "true"}]}, "true or false"),
        ({"photos": PHOTOS, "cuts": [[0, -1]]}, "two positions"),
        ({"photos": PHOTOS, "joins": [[0, 2]]}, "a join is not two positions"),
        ({"photos": [{"name": "a.jpg", "strength": 50}]}, "strength must be from 0 to 1"),
        ({"photos": [{"name": "a.jpg", "keep": True}]}, "'kept'"),
        ({"photos": [{"name": "a.jpg", "base": {"order": 1, "packed": "é"}}]}, "remove it"),
        ({"photos": [{"name": "a.jpg", "base": {"order": 1, "packed": "eJw="}}]}, "remove it"),
        ({"photos": PHOTOS, "format_version": "1"}, "not a number"),
        ({"photos": [{"name": "a.jpg", "edit": {"exposre": 1}}]}, r"'exposure'.* photos\[0\].edit"),
        ({"photos": [{"name": "a.jpg", "\udcff": 1}]}, "not valid text"),
        ({"photos": [{"pinned": True}]}, "lacks `name`"),
        ({"photos": ["a.jpg"]}, "keys in braces"),
        ({"photos": [], "settings": {"reach": 2}}, "reach must be from 0 to 1"),
    ],
)
def test_mistyped_edits_are_refused_with_the_cause(stored, content, cause):
    with pytest.raises(sl.SamelightError, match=cause):
        StoredEdits.read(stored(**content))


def test_a_name_that_is_not_utf8_and_flags_as_numbers_are_read(stored):
    (entry,) = StoredEdits.read(stored(photos=[{"name": "caf\udce9.jpg", "pinned": 1}])).entries
    assert (entry.photo.name, entry.choices.pinned) == ("caf\udce9.jpg", True)


@pytest.mark.parametrize("bug", [TypeError, KeyError, AttributeError])
def test_a_bug_is_not_put_down_to_the_file(stored, bug):
    record = {"name": "a.jpg", "outcome": "corrected", "correction": []}
    with mock.patch.object(sl.Correction, "from_json", side_effect=bug), pytest.raises(bug):
        read_result(stored(photos=[record]))


def test_models_of_version_1(stored, tmp_path):
    weights = {"words": 1, "words_in_between": 2, "tiny": 3, "time": 4, "place": 5, "faces": 6}
    model = Matchability.load(stored(descriptors="default", weights=weights, bias=-1))
    assert model.score(dict.fromkeys(weights, 1)) == 20

    flows = np.zeros((16, 16, 16, 2, 1), np.float32)
    flows[0, 0, 15] = [[0.25], [0.5]]
    picture = np.full((30, 40, 4), 255, np.uint8)
    np.savez(tmp_path / "model.npz", format_version=1, eigenflows=flows, reference0_picture=picture)
    model = FlowModel.load(tmp_path / "model.npz")
    assert model.at(np.array([[1.0, 0, 0]])).ravel().tolist() == [0.25, 0.5]
    np.testing.assert_array_equal(model.references[0].pixels, picture)

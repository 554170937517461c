import json
import tracemalloc

import numpy as np
import pytest

from samelight.color.correction import Correction
from samelight.color.stages import KINDS, Curves, Table
from samelight.edits.edit import Edit
from samelight.errors import SamelightError
from samelight.output.result_file import read_result


def saturation(value):
    return {"kind": "saturation", "values": value}


def curves(*parameters):
    return {"kind": "curves", "values": [parameters] * 3}


@pytest.fixture(scope="module")
def large_table():
    return Table(np.broadcast_to(0.5, (129, 129, 129, 3))).to_json()


@pytest.mark.parametrize(
    "records",
    [
        [saturation(1e30)],
        [saturation(-5)],
        [curves(1e30, 1, 1)],
        [curves(0, 1, -1e300)],
        [curves(0, 1000, 1000)] * 15,
        [saturation(1)] * 1000,
    ],
)
def test_absurd_stages_are_damage(records):
    with pytest.raises(ValueError, match=r"out of range|more than"):
        Correction.from_json(records)


def test_the_most_extreme_edit_is_no_damage():
    step = [(0, 0), (0.001, 0), (0.002, 1), (1, 1)]
    look = (
        Edit.checked(exposure=5, temperature=-1, tint=1, contrast=1, saturation=1, curves=step)
        .look()
        .correction()
    )
    stages = Curves(np.array([[0.1, 5, 5]] * 3)), *look.stages
    records = Correction(stages).to_json()
    assert Correction.from_json(records).to_json() == records


def test_small_records_cannot_ask_for_much_memory(large_table):
    tracemalloc.start()
    corrections = [Correction.from_json([large_table]) for _ in range(8)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    np.testing.assert_allclose(corrections[-1].on_colors(np.zeros(3)), 0.5, atol=1e-4)
    with pytest.raises(ValueError, match="more than"):
        Correction.from_json([large_table] * 2)


def test_a_stored_table_repeats_exactly():
    rng = np.random.default_rng(0)
    correction, colors = Correction((Table.rounded(rng.random((33, 33, 33, 3))),)), rng.random(3)
    stored = Correction.from_json(correction.to_json())
    assert stored.to_json() == correction.to_json()
    np.testing.assert_array_equal(stored.on_colors(colors), correction.on_colors(colors))


@pytest.mark.parametrize("kind", [*KINDS, "unheard of", None, []])
@pytest.mark.parametrize(
    "values", [None, {}, pytest.param(10**400, id="huge"), [[1], []], [[{}]], "", "AAAA", "é", 1e9]
)
def test_a_malformed_stage_is_called_damage(kind, values, tmp_path):
    for more in ({}, {"size": 2, "shape": [1, 1, 1]}, {"size": 2.5, "shape": [True, "1"]}):
        stage = {"kind": kind, "values": values, **more}
        photo = {"name": "a.jpg", "outcome": "corrected", "correction": [stage]}
        (tmp_path / "a.json").write_text(json.dumps({"format_version": 2, "photos": [photo]}))
        with pytest.raises(SamelightError, match="damaged"):
            read_result(tmp_path / "a.json")


@pytest.mark.parametrize("record", [{}, {"values": 1}, *({"kind": kind} for kind in KINDS)])
def test_a_stage_that_lacks_a_key_is_a_value_error(record):
    with pytest.raises(ValueError, match="lacks"):
        Correction.from_json([record])

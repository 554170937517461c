"""Everything public has a docstring that names its parameters, with an example that runs."""

import doctest
import inspect
import re

import pytest
from threadpoolctl import threadpool_limits

import samelight as sl
from samelight import compat, constancy, export, kernels, qp

# Methods by which the package's own parts call each other. The manual does not name them.
INTERNAL = {"Album.edits_store", "Album.follow", "Correction.render", "Correction.as_stored"}
INTERNAL |= {"FlowModel.at", "FlowModel.encode"}


def public():
    found = {"export": export.export, "ExportReport": export.ExportReport}
    found |= {f"qp.{name}": getattr(qp, name) for name in qp.__all__}
    for module in (sl, kernels, compat, constancy):
        found |= {name: getattr(module, name) for name in module.__all__}
    for name, owner in list(found.items()):
        for member in vars(owner) if inspect.isclass(owner) else ():
            if not member.startswith("_") and callable(method := getattr(owner, member)):
                found[f"{name}.{member}"] = method
    return {name: each for name, each in found.items() if name not in INTERNAL}


PUBLIC = public()


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, None, 0)
    runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
    with threadpool_limits(1):  # BLAS's threads spin while other tests hold the cores
        failed, attempted = runner.run(examples)
    assert attempted
    assert not failed


def test_every_parameter_is_described():
    for name, each in PUBLIC.items():
        if inspect.isfunction(each) or inspect.ismethod(each) or each is sl.Album:
            listed = inspect.getdoc(each).partition("Parameters\n")[2].partition("\n\n")[0]
            described = re.findall(r"\w+", re.sub(r"(?m)(^ .*| : .*)", "", listed))
            parameters = inspect.signature(each).parameters.values()
            wanted = {one.name for one in parameters if one.kind != one.VAR_KEYWORD}
            assert wanted - {"self"} <= set(described), name


def test_samples_replace_no_file(tmp_path):
    (tmp_path / "china_1.jpg").write_text("mine")
    assert len(list(sl.write_samples(tmp_path).iterdir())) == 7
    assert (tmp_path / "china_1.jpg").read_text() == "mine"

import signal

import pytest
from hypothesis import settings

from benchmarks.data import SHARED
from benchmarks.scenes import flared, relight, sample, spoiled_views
from tests.helpers import program, write_image

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def private_cache(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SAMELIGHT_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "photos").is_dir():
        pytest.skip("the development photos are absent; SAMELIGHT_DATA names their folder")
    return SHARED


@pytest.fixture(scope="session")
def exiftool():
    program("exiftool")


@pytest.fixture(scope="session")
def views():
    """Five views of one scene: their true colours, and spoiled ones. The first is true."""
    return spoiled_views(sample("china"), 5)


@pytest.fixture(scope="session")
def flared_views(views):
    """Three views. The second has flare, which takes a gain field to correct."""
    a, b, c = (relight(each, -0.5) for each in views[0][:3])
    return [a, flared(relight(b, -0.6)), relight(c, [-0.6, -0.4, -0.3])]


@pytest.fixture
def photos(tmp_path, views):
    """A folder with 0.jpg, 1.jpg and 2.jpg."""
    for index, image in enumerate(views[1][:3]):
        write_image(tmp_path / "photos" / f"{index}.jpg", image)
    return tmp_path / "photos"


@pytest.fixture(scope="session", autouse=True)
def ctrl_c_works():
    """A shell starts background jobs with Ctrl-C ignored, and children would inherit that."""
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)

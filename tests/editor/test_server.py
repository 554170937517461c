import time
from concurrent.futures import ThreadPoolExecutor

import httpx

from samelight.edits.edit import Edit
from samelight.edits.file import EDITS_NAME, StoredEdits
from tests.helpers import run


def client(address):
    return httpx.Client(base_url=address, trust_env=False, timeout=60)


def exposures(address):
    return [
        photo["edit"]["exposure"] for photo in client(address).get("api/album").json()["photos"]
    ]


def test_an_edit_keeps_its_scope(start_editor, photos):
    address, _ = start_editor(photos)
    http = client(address)
    http.post("api/change", json={"photo": 0, "edit": {"exposure": 1, "scope": "photo"}})
    edit = http.get("api/album").json()["photos"][0]["edit"]
    http.post("api/change", json={"photo": 0, "edit": edit | {"tint": 0.5}})  # as the page does
    http.post("api/change", json={"photo": 0, "pinned": True})
    (entry,) = StoredEdits.read(photos / EDITS_NAME).entries
    assert entry.choices.edit == Edit.checked(exposure=1, tint=0.5, scope="photo")
    assert http.post("api/change", json={"photo": 0, "edit": {"scope": "all"}}).status_code == 400


def test_only_its_own_page_with_the_token_is_served(start_editor, photos):
    address, _ = start_editor(photos)
    http, root = client(address), address.rsplit("/", 2)[0]
    assert root.startswith("http://127.0.0.1:")
    assert http.get("").status_code == http.get("api/thumbnail/0").status_code == 200
    for path in ("/", "/api/album", "/wrong/api/thumbnail/0", "/é/"):
        assert http.get(root + path).status_code == 403
    for headers in (
        {"Host": "other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
    ):
        assert (
            http.post("api/change", json={"photo": 0, "pinned": True}, headers=headers).status_code
            == 403
        )
    for path in ("api/thumbnail/3", "api/preview/-1", "%2e%2e/server.py", "0.jpg"):
        assert http.get(path).status_code in (400, 404)
    for body in (
        [],
        {"photo": "0"},
        {"photo": 0, "edit": {"exposure": 99}},
        {"settings": {"x": 1}},
        {"settings": {"strength": 2}},
        {"link": [0]},
        {"link": [0, 1]},
        {"photo": 0, "pinned": "no"},
        {"photo": 0, "edit": {"curves": {"rgb": [[0, 0], [1]]}}},
    ):
        assert http.post("api/change", json=body).status_code == 400
    assert not (photos / "samelight-edits.json").exists()
    assert "originals" in http.post("api/export", json={"folder": str(photos)}).text


def test_it_takes_the_options_of_fix(start_editor, photos, tmp_path):
    options = "--preset", "survey", "--keep-exposure"
    http = client(start_editor(photos, *options)[0])
    http.post("api/export", json={"folder": str(tmp_path / "edited")}).raise_for_status()
    for name, given in (("fixed", options), ("plain", ())):
        run("fix", photos, "-o", tmp_path / name, *given)
    while http.get("api/status").json()["busy"]:
        time.sleep(0.1)
    edited, fixed, plain = (
        (tmp_path / name / "1.jpg").read_bytes() for name in ("edited", "fixed", "plain")
    )
    assert edited == fixed != plain


def test_a_bug_is_not_put_down_to_the_request(start_editor, photos):
    bug = "from samelight.edits.choices import Choices\nChoices.with_pin = lambda *_: {}['bug']"
    http = client(start_editor(photos, prelude=bug)[0])
    response = http.post("api/change", json={"photo": 0, "pinned": True})
    assert response.status_code == 500
    assert "KeyError" in response.text


def test_edits_survive_a_second_editor_and_a_killed_server(start_editor, photos):
    editors = [start_editor(photos) for _ in range(2)]

    def drag(index):
        http = client(editors[index][0])
        for step in range(1, 11):
            http.post(
                "api/change", json={"photo": index, "edit": {"exposure": step / 10}}
            ).raise_for_status()

    with ThreadPoolExecutor() as pool:
        list(pool.map(drag, (0, 1)))
    assert [exposures(address) for address, _ in editors] == [[1, 1, 0]] * 2
    for _, process in editors:
        process.kill()
    assert exposures(start_editor(photos)[0]) == [1, 1, 0]

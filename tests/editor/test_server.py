from concurrent.futures import ThreadPoolExecutor

import pytest

from samelight.editor.folders import folder_from
from samelight.edits.edit import Edit
from tests.editor.driving import change, client, stored, wait_until_idle
from tests.helpers import read_image, run, write_image


def exposures(address):
    photos = client(address).get("api/album").json()["photos"]
    return [photo["values"]["exposure"] for photo in photos if photo["edited"]]


def test_a_change_leaves_the_rest_of_an_edit(start_editor, photos):
    http, bent = client(start_editor(photos)[0]), [[0, 0], [0.5, 0.6], [1, 1]]
    change(http, photo=0, values={"exposure": 1}, scope="photo")
    for values in ({"tint": 0.5}, {"red": bent}, {"blue": bent}, {"pinned": True}):
        change(http, photo=0, values=values).raise_for_status()
    wanted = Edit.checked(exposure=1, tint=0.5, curves={"red": bent, "blue": bent}, scope="photo")
    assert stored(photos)["0.jpg"].edit.look().curves.tolist() == wanted.look().curves.tolist()
    assert stored(photos)["0.jpg"].edit.scope == "photo"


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
        assert http.post("api/change", json={}, headers=headers).status_code == 403
    assert "Each start of samelight edit has a new one" in http.get(f"{root}/earlier/").text
    pictures = "thumbnail/3", "overview/-1/9", "overview/0/0", "detail/0/9999/0/5/5"
    for path in (*(f"api/{each}" for each in pictures), "%2e%2e/server.py", "0.jpg"):
        assert http.get(path).status_code in (400, 404)
    assert http.post("api/change", json=[]).status_code == 400
    for body in (
        {"photo": "0"},
        {"photo": 0, "values": {"exposure": 99}},
        {"photo": 0, "values": {"scope": "all"}},
        {"photo": 0, "values": {"exposure": 1, "pinned": True}},
        {"photo": 0, "values": {"x": 1}},
        {"values": {"x": 1}},
        {"values": {"strength": 2}},
        {"link": [0]},
        {"link": [0, 1], "values": {"cut": 2}},
        {"photo": 0, "values": {"pinned": "no"}},
        {"photo": 0, "values": {"rgb": [[0, 0], [1]]}},
    ):
        assert change(http, **body).status_code == 400, body
    assert not (photos / "samelight-edits.json").exists()
    assert "originals" in http.post("api/export", json={"folder": str(photos)}).text


def test_it_takes_the_options_of_fix(start_editor, photos, tmp_path):
    options = "--preset", "survey", "--keep-exposure"
    http = client(start_editor(photos, *options)[0])
    http.post("api/export", json={"folder": str(tmp_path / "edited")}).raise_for_status()
    for name, given in (("fixed", options), ("plain", ())):
        run("fix", photos, "-o", tmp_path / name, *given)
    wait_until_idle(http)
    edited, fixed, plain = (
        (tmp_path / name / "1.jpg").read_bytes() for name in ("edited", "fixed", "plain")
    )
    assert edited == fixed != plain


def test_a_bug_is_not_put_down_to_the_request(start_editor, photos):
    bug = "from samelight.edits.choices import Choices\nChoices.with_pin = lambda *_: {}['bug']"
    http = client(start_editor(photos, prelude=bug)[0])
    response = change(http, photo=0, values={"pinned": True})
    assert response.status_code == 500
    assert "KeyError" in response.text


def test_edits_survive_a_second_editor_and_a_killed_server(start_editor, photos):
    editors = [start_editor(photos) for _ in range(2)]

    def drag(index):
        http = client(editors[index][0])
        for step in range(1, 11):
            change(http, photo=index, values={"exposure": step / 10}).raise_for_status()

    with ThreadPoolExecutor() as pool:
        list(pool.map(drag, (0, 1)))
    assert [exposures(address) for address, _ in editors] == [[1, 1]] * 2
    for _, process in editors:
        process.kill()
    assert exposures(start_editor(photos)[0]) == [1, 1]


@pytest.mark.parametrize("form", ["{path}", ' "{path}" ', "'{path}'", "{address}", '"{address}"'])
def test_a_folder_may_be_pasted_as_file_managers_copy_it(form, tmp_path):
    path = tmp_path / "Zoë's 100% #1"
    assert folder_from(form.format(path=path, address=path.as_uri())) == path


def test_the_limit_on_megapixels_holds(start_editor, photos):
    write_image(photos / "large.jpg", read_image(photos / "0.jpg").repeat(4, 0).repeat(4, 1))
    address, _ = start_editor(photos, "--max-megapixels", "1")
    *small, large = client(address).get("api/album").json()["photos"]
    assert "limit of 1 " in large["reason"]
    assert all(photo["readable"] for photo in small)

from tests.helpers import outcomes, read_image, refused, run


def test_the_demo_fixes_its_album_and_can_be_run_again(tmp_path):
    for _ in range(2):
        assert run("demo", "-o", tmp_path).status == 0
    assert {photo["outcome"] for photo in outcomes(tmp_path / "after").values()} == {
        "corrected",
        "reference",
    }
    skies = {
        stage: [read_image(path)[:20, -60:].mean() for path in (tmp_path / stage).glob("china*")]
        for stage in ("before", "after")
    }
    assert (
        max(skies["after"]) - min(skies["after"])
        < (max(skies["before"]) - min(skies["before"])) / 4
    )
    assert read_image(tmp_path / "before-and-after.jpg").shape[1] > 1000


def test_match_draws_both_photos_and_replaces_only_its_own_picture(photos, tmp_path):
    pair = photos / "0.jpg", photos / "1.jpg"
    for _ in range(2):
        status, messages = run("match", *pair, "-o", tmp_path / "shared.png")
        assert status == 0
    assert "% of 0.jpg" in messages
    assert read_image(tmp_path / "shared.png").shape[1] > 800
    assert "originals" in refused("match", *pair, "-o", pair[0], "--overwrite")
    assert "already exists" in refused("match", *pair, "-o", photos / "2.jpg")
    assert "is not there" in refused("match", pair[0], "missing.jpg", "-o", tmp_path / "x.png")

"""Random histories of two albums and one output folder, against a model of what may happen."""

import os
import random
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pytest

import samelight as sl
from benchmarks.scenes import relight, sample, spoiled_views
from samelight.edits.edit import Edit
from tests.edits.test_file import change
from tests.helpers import read_image, run, write_image

STEPS = 24


@dataclass(eq=False)
class Photo:
    path: Path | None  # none once it is deleted
    album: Path
    mark: bytes  # in a comment, which every copy keeps
    is_left_out: bool = False


class Killed(BaseException):
    pass


class World:
    def __init__(self, folder, rng, monkeypatch):
        self.rng, self.monkeypatch, self.out, self.photos = rng, monkeypatch, folder / "out", []
        self.retouched = set()
        scene = cv2.resize(sample("china"), (320, 214))
        for number, view in enumerate(spoiled_views(scene, 4)[1] * 2):
            album, mark = folder / "ab"[number // 4], b"photo %d." % number
            image = relight(view, -0.1 * (number // 4))
            self.photos.append(
                Photo(write_image(album / f"{number % 4}.jpg", image, comment=mark), album, mark)
            )

    def present(self, album=None):
        return [each for each in self.photos if each.path and album in (None, each.album)]

    def some_photo(self):
        return self.rng.choice(self.present(self.some_album()))

    def some_album(self):
        return self.photos[0 if self.rng.random() < 0.75 else -1].album

    def copies(self):
        return {path: path.read_bytes() for path in self.out.rglob("*.jpg")}

    def fix(self, kill_after=None):
        album, before = self.some_album(), self.copies()
        arguments = "fix", album, "-o", self.out, "--no-report", "--strength", self.rng.random()
        moves = iter(range(kill_after or 99))

        def replace(source, target, real=os.replace):
            if next(moves, None) is None:
                raise Killed
            real(source, target)

        messages = None
        with self.monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(os, "replace", replace)
            messages = run(*arguments).messages
        self.check(album, before, messages)

    def check(self, album, before, messages):
        after = self.copies()
        for path, data in before.items():
            if after.get(path) != data:
                assert data not in self.retouched
                assert any(each.mark in data for each in self.present(album))
        for path, data in after.items():
            if before.get(path) != data:
                assert any(
                    each.mark in data and not each.is_left_out for each in self.present(album)
                )
            elif messages is not None and path.name not in messages:
                (photo,) = (each for each in self.present(album) if each.mark in data)
                assert (photo.path.name, photo.is_left_out) == (path.name, False)

    def kill(self):
        self.fix(kill_after=self.rng.randint(1, 4))

    def decide(self, photo, decision):
        index = sl.Album(photo.album).index_of(photo.path)
        change(photo.album, lambda choices: decision(choices, index))

    def edit(self):
        edit = Edit(exposure=self.rng.uniform(-1, 1))
        self.decide(self.some_photo(), lambda choices, index: choices.with_edit(index, edit))

    def leave_out(self):
        photo = self.some_photo()
        photo.is_left_out = not photo.is_left_out
        self.decide(photo, lambda choices, index: choices.with_left_out(index, photo.is_left_out))

    def rename(self):
        photo = self.some_photo()
        target = photo.album / f"{self.rng.randrange(7)}.jpg"
        if not target.exists():
            photo.path = photo.path.rename(target)

    def rate(self):
        path = self.some_photo().path
        path.write_bytes(path.read_bytes() + b"*")

    def crop_one_that_is_left_out(self):
        photo = self.some_photo()
        if photo.is_left_out and photo.mark[-1:] == b".":
            image = np.rot90(read_image(photo.path)[20:, :-25])
            photo.mark = photo.mark[:-1] + b" cropped"
            write_image(photo.path, np.ascontiguousarray(image), comment=photo.mark)

    def delete(self):
        photo = self.some_photo()
        if len(self.present(photo.album)) > 2:
            photo.path = photo.path.unlink()

    def retouch_a_copy(self):
        for path, data in self.rng.sample(
            sorted(self.copies().items()), min(1, len(self.copies()))
        ):
            path.write_bytes(data + b"retouched")
            self.retouched.add(data + b"retouched")


@pytest.mark.parametrize("seed", range(int(os.environ.get("SAMELIGHT_HISTORIES", 8))))
def test_no_history_loses_a_file_or_delivers_a_photo_that_was_left_out(tmp_path, monkeypatch, seed):
    rng = random.Random(seed)
    world = World(tmp_path, rng, monkeypatch)
    steps = (
        [world.fix] * 4 + [world.leave_out, world.rename] * 2 + [world.kill, world.edit, world.rate]
    )
    steps += [world.crop_one_that_is_left_out, world.delete, world.retouch_a_copy]
    for step in [world.fix, *rng.choices(steps, k=STEPS), world.fix]:
        step()
    assert world.copies()

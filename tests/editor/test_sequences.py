"""No order of changes, undoing and reloading, in two tabs, loses a choice."""

import itertools
import random
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from samelight.editor.pages import NotStoredError
from samelight.editor.requests import Action, Actions, Change
from samelight.editor.session import Session
from samelight.edits import store
from samelight.edits.file import EDITS_NAME
from samelight.edits.look import Scope
from samelight.errors import SamelightError
from tests.editor.driving import open_page, settle, stored, tile

SLIDERS, SWITCHES = (
    ("exposure", "tint"),
    {"pinned": "#pin", "kept": "#keep", "left_out": "#leave-out"},
)
# Also on a kept photo, as a tab might that had not yet heard of that.
SLIDE = "(slider, value) => { slider.value = value; slider.dispatchEvent(new Event('input')) }"


class Model:
    """Each value that has been chosen. An undo takes back its own, unless it was chosen anew."""

    def __init__(self, seed):
        self.random, self.values = random.Random(seed), {}
        self.past, self.future = ([], []), ([], [])
        self._fresh = (n / 100 for n in itertools.cycle(self.random.sample(range(1, 60), 59)))

    def choose(self, tab, step=None):
        photo, name = cell = self.random.randrange(2), self.random.choice([*SLIDERS, *SWITCHES])
        before = self.values.get(cell, None if name in SLIDERS else False)
        self.values[cell] = next(self._fresh) if name in SLIDERS else not before
        self.past[tab].append((step, cell, before, self.values[cell]))
        self.future[tab].clear()
        return photo, name, self.values[cell]

    def go(self, tab, direction):
        source, target = (self.past, self.future)[:: 1 if direction == "undo" else -1]
        step, cell, before, after = source[tab].pop()
        now = self.values[cell]
        self.values[cell] = before if now == after else now
        target[tab].append((step, cell, now, self.values[cell]))
        return step

    def directions(self, tab):
        return ["undo"] * 2 * bool(self.past[tab]) + ["redo"] * bool(self.future[tab])

    def check(self, folder):
        entries = stored(folder)
        for (photo, name), value in self.values.items():
            entry = entries.get(f"{photo}.jpg")
            if name in SWITCHES:
                assert getattr(entry, name, False) == value, (photo, name)
            elif value is not None:
                assert getattr(entry.edit, name) == value, (photo, name)


@pytest.fixture
def session(photos, tmp_path):
    session = Session([photos], None, tmp_path / "out")
    session.start()
    while session.status()["busy"]:
        time.sleep(0.02)
    return session


def test_the_server_loses_no_choice_though_requests_fail_and_repeat(session, photos, monkeypatch):
    def disk_is_full(*_):
        raise OSError

    for seed in range(12):
        (photos / EDITS_NAME).unlink(missing_ok=True)
        model, sent = Model(seed), ([], [])
        for serial in range(1, 30):
            tab = model.random.randrange(2)
            what = model.random.choice(["choose"] * 3 + model.directions(tab))
            if what == "choose":
                photo, name, value = model.choose(tab, serial)
                sent[tab].append(Action(serial, serial, Change(photo, values={name: value})))
            else:
                sent[tab].append(Action(serial, model.go(tab, what), what))
            request = Actions(f"{seed} {tab}", sent[tab][-model.random.randint(1, 4) :])
            if model.random.random() < 0.2:
                with monkeypatch.context() as patch, pytest.raises(NotStoredError):
                    patch.setattr(store, "write_atomically", disk_is_full)
                    session.act(request)
            try:
                session.act(request)
            except SamelightError as refusal:
                assert "changed again elsewhere" in str(refusal)
            model.check(photos)


def test_a_drag_is_one_step_without_what_another_tab_did_meanwhile(session, photos):
    for page, serial, do in (
        ("a", 1, Change(0, values={"exposure": 0.5})),
        ("b", 1, Change(0, values={"tint": 0.25})),
        ("a", 2, Change(0, values={"exposure": 1})),
        ("a", 3, "undo"),
    ):
        session.act(Actions(page, [Action(serial, 1, do)]))
    edit = stored(photos)["0.jpg"].edit
    assert (edit.exposure, edit.tint) == (0, 0.25)


def test_undoing_every_step_gives_back_every_look(session):
    def looks():
        stages = [np.frombuffer(each.values, "<f4") for each in session.corrections()]
        return np.concatenate(stages).tolist()

    for seed in range(4):
        draw, seen = random.Random(seed), []
        for step in range(1, 11):
            seen.append(looks())
            photo, other = draw.sample(range(3), 2)
            flag, share = draw.random() < 0.7, draw.random()
            changes = [
                Change(photo, values={draw.choice(SLIDERS): share}, scope=draw.choice(list(Scope))),
                Change(photo, values={draw.choice(SLIDERS): share}),
                Change(photo, values={draw.choice(["pinned", "kept"]): flag}),
                Change(photo, values={"strength": share}),
                Change(photo, reset=True),
                Change(link=(photo, other), values={draw.choice(["cut", "joined"]): flag}),
            ]
            session.act(Actions(str(seed), [Action(step, step, draw.choice(changes))]))
        for step in range(10, 0, -1):
            session.act(Actions(str(seed), [Action(100 - step, step, "undo")]))
            assert looks() == seen.pop(), (seed, step)


def test_two_tabs_lose_no_choice_and_say_whether_all_is_saved(start_editor, browser, photos):
    address, _ = start_editor(photos)
    model, pages = Model(0), [open_page(browser, address) for _ in range(2)]
    for page in pages:
        page.on("dialog", lambda dialog: dialog.accept())
    for _ in range(6):
        tab = model.random.randrange(2)
        page, is_cut_off, has_acted = pages[tab], model.random.random() < 0.4, False
        settle(page)
        if is_cut_off:
            page.route("**/api/change", lambda route: route.abort())
        for _ in range(4):
            what = model.random.choice(["choose"] * 3 + ["reload", *model.directions(tab)])
            has_acted |= what != "reload"
            if what == "choose":
                photo, name, value = model.choose(tab)
                tile(page, photo).dispatch_event("click")
                if name in SLIDERS:
                    page.locator(f"#{name}").evaluate(SLIDE, value)
                    tile(page, 2).dispatch_event("click")  # which ends the gesture
                else:
                    page.locator(SWITCHES[name]).dispatch_event("click")
            elif what == "reload":
                page.reload()
                expect(page.locator("#name")).not_to_be_empty()
            else:
                model.go(tab, what)
                page.keyboard.press("Control+z" if what == "undo" else "Control+y")
        if is_cut_off and has_acted:
            expect(page.locator("#saving")).to_have_text("Not saved")
        page.unroute("**/api/change")
        expect(page.locator("#saving")).to_have_text("All saved")
        model.check(photos)

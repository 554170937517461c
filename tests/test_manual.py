"""The manual's examples run as they stand, and its links and options exist."""

import re
import shlex
from pathlib import Path

import pytest
import typer

import samelight as sl
from samelight.cli.app import app
from tests.helpers import run

ROOT = Path(__file__).parents[1]
PAGES = {
    path.name: path for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md")]
}
BLOCK = r"(?ms)^```(sh|python|json)\n(.*?)^```"
# test_recipes.py runs the first. The second only installs and starts the benchmarks.
ELSEWHERE = "recipes.md", "benchmarks.md"


def text_of(path):
    return path.read_text(encoding="utf-8")


def blocks_of(name):
    return re.findall(BLOCK, text_of(PAGES[name]))


@pytest.mark.parametrize(
    "name", sorted(name for name in PAGES if name not in ELSEWHERE and blocks_of(name))
)
def test_examples_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # A real editor would never end. tests/editor starts those.
    monkeypatch.setattr("samelight.editor.server.serve", lambda *_, **__: None)
    names = {}
    for language, code in blocks_of(name):
        if language == "python":
            exec(code, names)
        elif language == "json":
            Path("edits.json").write_text(code)
            with pytest.warns(sl.ChoiceWarning, match="IMG_01.jpg"):
                sl.Album(sl.write_samples("photos")).load_edits("edits.json")
        else:
            for line in re.split(r"\n|&&", code.strip()):
                program, *arguments = shlex.split(line, comments=True)
                if program not in ("python3", ".", "pip", "pytest"):  # which .ci/run does
                    assert program == "samelight"
                    status, messages = run(*arguments)
                    assert status == 0, messages


def test_links_lead_somewhere():
    for page in PAGES.values():
        prose = re.sub(BLOCK, "", text_of(page))
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / file if file else page
            assert target.exists(), (page.name, file)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", text_of(target).lower())
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, file, anchor)


def test_the_manual_has_the_options_that_the_commands_have():
    def options_of(command):
        own = {name for each in command.params for name in each.opts + each.secondary_opts}
        return own.union(*map(options_of, getattr(command, "commands", {}).values()))

    real = {name for name in options_of(typer.main.get_command(app)) if name.startswith("--")}
    pages = (page for name, page in PAGES.items() if name != "benchmarks.md")
    named = set(re.findall(r"--[a-z][a-z-]+", "".join(map(text_of, pages))))
    assert named == real - {"--output"}  # always given as -o

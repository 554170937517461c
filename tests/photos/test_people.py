import subprocess

import pytest

import samelight as sl
from benchmarks.scenes import sample
from samelight.photos.files import FilePhoto
from samelight.photos.metadata import xmp
from samelight.photos.metadata.people import people_in
from tests.helpers import set_tags, write_image

pytestmark = pytest.mark.usefixtures("exiftool")


@pytest.mark.parametrize(
    "tag",
    [
        "-XMP-mwg-rs:RegionInfo={RegionList=[{Name=Person Á,Type=Face},{Name=Cat,Type=Pet}]}",
        "-XMP-MP:RegionInfoMP={Regions=[{PersonDisplayName=Person Á}]}",
        "-XMP-iptcExt:PersonInImage=person á",
    ],
)
@pytest.mark.parametrize("shorthand", [[], ["-api", "Compact=Shorthand"]])
def test_names_are_read_from_the_file_and_from_sidecars(tmp_path, tag, shorthand):
    path = write_image(tmp_path / "a.jpg", sample("flower"))
    set_tags(path, *shorthand, tag, "-XMP:Subject=keyword")
    assert FilePhoto("", path).thumbnail().people == ("person á",)
    subprocess.run(["exiftool", "-q", *shorthand, tag, tmp_path / "a.xmp"], check=True)
    assert sl.Album(tmp_path)._collection.photos[0].people_in_sidecars() == {"person á"}


def test_real_files_name_one_person_in_common(shared):
    names = [
        set(FilePhoto("", path).thumbnail().people)
        for path in sorted(shared.glob("formats/faces_*"))
    ]
    assert [len(each) for each in names] == [1, 1, 4]
    assert len(set.intersection(*names)) == 1


@pytest.mark.parametrize(
    ("encoding", "end"),
    [("utf-8", "\0"), ("utf-8-sig", "\n"), ("utf-16", "\n"), ("utf-16-le", ""), ("utf-16-be", "")],
)
def test_both_readers_take_a_packet_however_it_is_saved(encoding, end):
    text = '<a xmlns:i="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" i:PersonInImage="á"/>'
    packet = (text + end).encode(encoding)
    assert people_in(packet) == {"á"}
    assert xmp.parse(packet).documentElement.getAttribute("i:PersonInImage") == "á"

"""The pipeline behind one object, which keeps each step's result and the user's choices."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from samelight import pipeline
from samelight._graphs import Pair, as_pairs, unique_pairs
from samelight._lazy import lazy
from samelight._types import Floats, Image, PathLike
from samelight.consistency import presets, settling
from samelight.consistency.solution import Solution
from samelight.edits import grey
from samelight.edits.choices import Choices
from samelight.edits.edit import Edit
from samelight.edits.look import Scope
from samelight.edits.retouch import learn_retouch
from samelight.edits.store import EditsStore
from samelight.errors import ChoiceWarning, SamelightError, needing_photo
from samelight.linking.build import MatchGraph
from samelight.linking.options import PAUSE_MINUTES
from samelight.linking.point_matches import check_points
from samelight.output.result import Result
from samelight.output.saving import check_output
from samelight.photos.collect import Masks, Photos, collect
from samelight.photos.collection import PhotoKey
from samelight.photos.identity import Identity
from samelight.photos.photo import MAX_MEGAPIXELS, Photo
from samelight.prediction.matchability import Matchability
from samelight.presets import preset_named
from samelight.workers import Progress, Workers

PointMatches = Mapping[tuple[PhotoKey, PhotoKey], tuple[ArrayLike, ArrayLike]]


class Album:
    """Photos that should look as if one camera took them in one light.

    They are matched on the first `solve` or `edit`. Later solves redo only what a change affects.

    Parameters
    ----------
    photos : path, paths or arrays
        Folders, which are searched recursively, and files; or sRGB arrays, named "0", "1", ...
    masks : folder or arrays, optional
        Zero marks pixels that take no part in matching. For files, a folder with `NAME.png` for
        the photo NAME. For arrays, an (H, W) array or None for each.
    channel_axis : int
        Where arrays have their channels, as in `harmonize`.
    exclude : glob patterns
        Names of files and folders to leave out.
    group_by : {"folder", "time"}, optional
        Compare only photos in the same folder, or those taken without a pause between them.
    pause_minutes : float
        The pause that starts a new group.
    all_pairs : bool
        Try every pair, even in an album large enough for the likely ones to be predicted.
    sequence : bool
        The photos are frames, in order. Flicker is removed, and slow changes are kept.
    brackets : bool
        Whether frames that their EXIF shows to be an exposure bracket keep their differences.
    same_light : bool
        Correct photos even where their light differs as night does from day.
    only_shared : bool
        Correct a photo only through texture that it shares, and not by its backdrop or palette.
        The presets "survey" and "paper" always do.
    pairs : pairs of names or indices, optional
        Try just these.
    matches : mapping, optional
        From two names or indices to two (N, 2) arrays of matching (x, y) in the upright photos.
        These are used in place of matching.
    matchability : path, optional
        A classifier from `samelight matchability train`.
    preset : {"default", "survey", "paper"}
        By default no photo gets worse, and a group takes the look of its best photos. "survey" is
        for pixels that will be merged: agreement comes first, vignetting goes, and a group keeps
        its mean look. "paper" is the literal model of HaCohen et al. 2013.
    keep_exposure : bool
        Match colour only, and leave each photo's brightness. Edits still change it.
    solver : {"goldfarb-idnani", "osqp"}
        Both give the same curves.
    max_megapixels : float
        Larger files are skipped without being decoded.
    cache : bool
        Whether to use the cache on disk. Arrays never do.
    executor : concurrent.futures.Executor, optional
        Where photos are read, matched and written. Its workers must see the same files.
    jobs : int, optional
        Threads to use; by default, one for each core. The result does not depend on it.
    progress : callable, optional
        Called with a step's name, the items done and the items in all.

    Attributes
    ----------
    names : list of str
        The photos' names, in order.
    choices : Choices
        All pins, edits, cuts and settings, as one immutable value. See `decide`.

    Raises
    ------
    SamelightError
        If there are no photos, or an option is invalid.
    ValueError, TypeError
        If an array has a wrong shape or dtype, or is not finite.

    Examples
    --------
    >>> import samelight as sl
    >>> album = sl.Album(sl.write_samples("photos"))
    >>> album.pin("china_2.jpg")
    >>> len(album.solve().save("fixed").photos)
    7
    """

    def __init__(
        self,
        photos: Photos,
        *,
        masks: Masks | None = None,
        channel_axis: int = -1,
        exclude: Sequence[str] = (),
        group_by: str | None = None,
        pause_minutes: float = PAUSE_MINUTES,
        all_pairs: bool = False,
        sequence: bool = False,
        brackets: bool = True,
        same_light: bool = False,
        only_shared: bool = False,
        pairs: Iterable[tuple[PhotoKey, PhotoKey]] | None = None,
        matches: PointMatches | None = None,
        matchability: PathLike | None = None,
        preset: str = "default",
        keep_exposure: bool = False,
        solver: str = "goldfarb-idnani",
        max_megapixels: float = MAX_MEGAPIXELS,
        cache: bool = True,
        executor: Executor | None = None,
        jobs: int | None = None,
        progress: Progress | None = None,
    ) -> None:
        chosen = preset_named(preset)
        options = replace(chosen.solving, backend=solver)
        options = presets.for_sequence(options) if sequence else options
        options = presets.keeping_exposure(options) if keep_exposure else options
        self._solve_options = presets.in_one_light(options) if same_light else options
        self._workers = Workers(jobs, progress, executor)
        self._collection = collect(
            photos,
            masks=masks,
            exclude=exclude,
            max_megapixels=max_megapixels,
            in_name_order=sequence,
            channel_axis=channel_axis,
        )
        self._channel_axis, self._max_megapixels = channel_axis, max_megapixels
        given = None if pairs is None else [self._indices_of(*pair) for pair in pairs]
        usual = chosen.linking
        self._link_options = replace(
            usual,
            matchability=Matchability.load(matchability) if matchability else usual.matchability,
            all_pairs=all_pairs,
            sequence=sequence,
            brackets=brackets,
            only_shared=only_shared or usual.only_shared,
            pairs=None if given is None else unique_pairs(as_pairs(given)),
            matches=None if matches is None else self._indexed(matches),
            group_by=group_by,
            pause_minutes=pause_minutes,
        )
        self._use_cache = cache
        self.choices = Choices()

    @property
    def names(self) -> list[str]:
        return list(self._collection.names)

    @property
    def photos(self) -> Sequence[Photo]:
        return self._collection.photos

    def index_of(self, photo: PhotoKey) -> int:
        """A photo's position in `names`, and in a result's lists.

        Parameters
        ----------
        photo : name, path or index

        Returns
        -------
        int

        Raises
        ------
        SamelightError
            If there is no such photo, or several.

        Examples
        --------
        >>> import samelight as sl
        >>> sl.Album(sl.write_samples("photos")).index_of("china_3.jpg")
        2
        """
        return self._collection.index_of(photo)

    def pin(self, photo: PhotoKey) -> None:
        """Keeps the colours of a photo. Those linked to it follow.

        An edit of it stays, and now sits on the original.

        Parameters
        ----------
        photo : name, path or index

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.pin(1)
        >>> [photo.outcome for photo in album.solve().photos]
        ['corrected', 'reference', 'corrected']
        """
        self.decide(self.choices.with_pin(self.index_of(photo)))

    def keep(self, photo: PhotoKey) -> None:
        """The photo is delivered untouched. It leads no other, and takes no edit.

        Parameters
        ----------
        photo : name, path or index

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.keep(0)
        >>> print(album.solve()[0].reason)
        it is kept as it is
        """
        self.decide(self.choices.with_kept(self.index_of(photo)))

    def set_strength(self, photo: PhotoKey, value: float | None) -> None:
        """Gives one photo a `strength` of its own. No other changes.

        Parameters
        ----------
        photo : name, path or index
        value : float or None
            From 0 to 1, or None for the album's.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> full = album.solve().images()[0]
        >>> album.set_strength(0, 0.5)
        >>> print(album.solve().images()[0].mean() < full.mean())
        True
        """
        self.decide(self.choices.with_strength(self.index_of(photo), value))

    def same_light(self, photo: PhotoKey, other: PhotoKey) -> None:
        """Links two photos by hand, so that they agree and edits carry from one to the other.

        If they share texture, that link is used, though it seemed to show other light or a bracket.
        If not, `photo` takes the white balance of `other` and a part of its exposure, as their
        mixes of colours tell them. The photos that only it links to `other` go with it.

        Parameters
        ----------
        photo, other : name, path or index

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album([sl.sample_images("china")[0], sl.sample_images("flower")[1]])
        >>> album.same_light(0, 1)
        >>> album.solve().groups
        [['0', '1']]
        """
        self.decide(self.choices.with_join(*self._indices_of(photo, other)))

    def edit(self, photo: PhotoKey, **adjustments: Any) -> None:
        """Edits a photo, and those in its scope follow. This replaces its last edit.

        The edit sits on the automatic result as it is now or, if the photo is pinned, on the
        original. The photo keeps that look whatever is done to others later. The edit takes the
        place of those that the photo followed: start from its `sliders` to build on them.

        Parameters
        ----------
        photo : name, path or index
        exposure : float
            Stops, from -5 to 5.
        temperature, tint, contrast, saturation : float
            From -1 to 1. Positive is warmer, more magenta, harder and more vivid.
        curves : points, or a mapping from "rgb", "red", "green" and "blue" to points
            Points are (x, y) from 0 to 1, and rise from left to right.
        scope : {"linked", "photo", "album"}
            The photos linked to it, this photo only, or all that are not pinned or edited.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.edit(1, exposure=0.5, curves=[(0, 0.05), (1, 1)])
        >>> album.solve().edits[0].reached
        3
        """
        index, edit = self.index_of(photo), Edit.checked(**adjustments)
        self.decide(self.choices.with_edit(index, edit))

    def sliders(self, photo: PhotoKey, choices: Choices | None = None) -> Edit:
        """What a photo's controls show: its own edit, or what it takes from those of others.

        To `edit` it with these values changes no photo. No slider shows a retouch.

        Parameters
        ----------
        photo : name, path or index
        choices : Choices, optional
            In place of the album's own.

        Returns
        -------
        Edit
            A dataclass with the arguments of `edit` as its fields.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.edit(1, exposure=0.5)
        >>> round(album.sliders(0).exposure, 1)
        0.5
        """
        return self.all_sliders(choices)[self.index_of(photo)]

    def all_sliders(self, choices: Choices | None = None) -> list[Edit]:
        """The `sliders` of every photo.

        Parameters
        ----------
        choices : Choices, optional
            In place of the album's own.

        Returns
        -------
        list of Edit

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.edit(1, tint=0.2, scope="photo")
        >>> [edit.tint for edit in album.all_sliders()]
        [0.0, 0.2, 0.0]
        """
        choices = choices or self.choices
        return settling.sliders(choices, self._solution(choices))

    def pick_grey(self, photo: PhotoKey, x: float, y: float) -> None:
        """Sets a photo's temperature and tint so that one spot is neutral, as far as they go.

        Parameters
        ----------
        photo : name, path or index
        x, y : float
            Shares of the upright photo's width and height, from its top left.

        Raises
        ------
        SamelightError
            If the spot is clipped or black, or the photo is kept or black and white.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images()[:1])
        >>> album.pick_grey(0, 0.9, 0.1)  # a bluish sky
        >>> album.sliders(0).temperature > 0
        True
        """
        self.decide(self.choices.with_edit(self.index_of(photo), self.grey_edit(photo, x, y)))

    def grey_edit(self, photo: PhotoKey, x: float, y: float) -> Edit:
        """The edit that `pick_grey` would make. Nothing is stored.

        Parameters
        ----------
        photo, x, y
            As for `pick_grey`.

        Returns
        -------
        Edit

        Examples
        --------
        >>> import samelight as sl
        >>> sl.Album(sl.sample_images()[:1]).grey_edit(0, 0.9, 0.1).temperature > 0
        True
        """
        index, choices = self.index_of(photo), self.choices
        name, info = self._collection.names[index], self.graph.features[index]
        if cause := self.graph.errors.get(index):
            raise SamelightError(f"{name} cannot be edited: {cause}.")
        if index in choices.apart or info.is_gray:
            state = "black and white" if info.is_gray else "kept as it is, or left out"
            raise SamelightError(f"{name} is {state}, so it has no white balance to set.")
        spot = grey.spot_color(name, info.thumbnail(), x, y)
        return settling.neutral_at(choices, index, spot, np.array([x, y]), self._solution)

    def edit_from(
        self, photo: PhotoKey, retouched: PathLike | Image, *, scope: str = "linked"
    ) -> None:
        """Learns an edit from a copy that was retouched, and perhaps cropped or resized, elsewhere.

        That copy becomes the photo's output, and those in its `scope` follow, as in `edit`. They
        take its tones, saturation and changes of single hues. `Result.notes` names what they cannot
        take, such as a vignette.

        Parameters
        ----------
        photo : name, path or index
        retouched : path or array
            A file for an album of files, and an array for one of arrays.
        scope : {"linked", "photo", "album"}

        Raises
        ------
        SamelightError
            If the copy cannot be read, or shows another picture.

        Examples
        --------
        >>> import samelight as sl
        >>> images = sl.sample_images("flower")
        >>> album = sl.Album(images)
        >>> album.edit_from(1, images[1][20:, 20:] // 2)
        >>> print(album.solve().images()[2].mean() < images[2].mean())
        True
        """
        index, collection, within = self.index_of(photo), self._collection, Scope.checked(scope)
        given = collect(
            [retouched],  # type: ignore[arg-type]
            max_megapixels=self._max_megapixels,
            channel_axis=self._channel_axis,
        )
        copy, name = given.photos[0], collection.names[index]
        if given.folders or given.has_files != collection.has_files:
            raise SamelightError(
                f"The retouched {name} must be one {'file' if collection.has_files else 'array'}."
            )
        with needing_photo(f"{name} or its retouched copy cannot be read"):
            before, after = collection.photos[index].thumbnail(), copy.thumbnail()
        retouch = learn_retouch(name, copy, before, after, within)
        copies = collection.indices_at(copy.path)
        self.decide(self.choices.with_retouch(index, retouch, copies))
        self._collection = collection.protecting(given.originals)

    def release(self, photo: PhotoKey) -> None:
        """Undoes a photo's own choices, and its `same_light` as another. Cuts stay.

        Parameters
        ----------
        photo : name, path or index

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.leave_out(0)
        >>> album.release(0)
        >>> album.solve().groups
        [['0', '1', '2']]
        """
        self.decide(self.choices.without(self.index_of(photo)))

    def leave_out(self, photo: PhotoKey) -> None:
        """The photo neither pulls on the others nor is saved.

        Parameters
        ----------
        photo : name, path or index

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.leave_out(0)
        >>> album.solve()[0].outcome
        'skipped'
        """
        self.decide(self.choices.with_left_out(self.index_of(photo)))

    def cut(self, a: PhotoKey, b: PhotoKey) -> None:
        """Ignores the link between two photos.

        Parameters
        ----------
        a, b : name, path or index

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images()[:2])
        >>> album.cut(0, 1)
        >>> album.solve()[0].reason is sl.Reason.LINKS_CUT
        True
        """
        self.decide(self.choices.with_cut(*self._indices_of(a, b)))

    def decide(self, choices: Choices) -> None:
        """Takes changed `choices`, and gives each new edit the base that holds its look.

        Parameters
        ----------
        choices : Choices
            Made from `self.choices` by its `with_` methods, or an earlier value of it.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> before = album.choices
        >>> album.leave_out(0)
        >>> album.decide(before)  # undo
        >>> album.solve()[0].outcome
        'corrected'
        """
        self.choices = self._settled(self.choices, choices)

    def load_edits(self, *paths: PathLike) -> None:
        """Replaces all choices and settings with those that the editor stored.

        What `leave_out` and `edit_from` did stays.

        Parameters
        ----------
        *paths : paths
            Without any, every edits file among and above the photos is read, as `fix` does.

        Warns
        -----
        ChoiceWarning
            If a stored choice matches no photo, is in doubt, or gives way to another.

        Examples
        --------
        >>> import samelight as sl
        >>> import json
        >>> edits = {"format_version": 1, "photos": [{"name": "china_2.jpg", "pinned": True}]}
        >>> with open("edits.json", "w") as file:
        ...     json.dump(edits, file)
        >>> album = sl.Album(sl.write_samples("photos"))
        >>> album.load_edits("edits.json")
        >>> album.solve()["china_2.jpg"].outcome
        'reference'
        """
        if (store := self.edits_store(paths)).paths:
            self.follow(store)
        if self.choices.notes:
            warnings.warn("\n".join(self.choices.notes), ChoiceWarning, stacklevel=2)

    def edits_store(self, paths: Sequence[PathLike] = (), home: Path | None = None) -> EditsStore:
        return EditsStore(self._collection, self.identities, self._settled, paths, home)

    def follow(self, store: EditsStore) -> None:
        """`load_edits` from files that are open already. Their notes go to `Result.save`."""
        self.choices = self.choices.with_stored(store.choices, self._collection.names)
        self._collection = self._collection.protecting(store.paths)

    def check_output(self, folder: PathLike) -> None:
        """Raises now, before any matching, if the result could not be saved there safely.

        Parameters
        ----------
        folder : path

        Raises
        ------
        SamelightError
            If a copy would replace an original, or the folder cannot be written to.

        Examples
        --------
        >>> import samelight as sl
        >>> sl.Album(sl.write_samples("photos")).check_output("photos")
        Traceback (most recent call last):
        samelight.errors.SamelightError: ...
        """
        check_output(self._collection, folder, self.names)

    def solve(self, **settings: float) -> Result:
        """Each photo's correction.

        Parameters
        ----------
        strength : float, default 1
            How much of each automatic correction is applied. This and the others are from 0 to 1.
        reach : float, default 0.5
            How far an edit carries: 0 is the paper's quick fade, and 1 the whole group. At 0.5 it
            passes strong links and fades across weak ones.
        keep_look, keep_range : float, default 0
            The paper's sliders: solve for milder curves, and hold the black and white points.

        Returns
        -------
        Result

        Raises
        ------
        SamelightError
            If no photo can be read, or a reference cannot.

        Examples
        --------
        >>> import samelight as sl
        >>> album = sl.Album(sl.sample_images("flower"))
        >>> album.solve(strength=0.5).groups
        [['0', '1', '2']]
        """
        choices = self.choices.with_settings(**settings)
        return pipeline.solve(self._collection, self._problem, choices, self._workers)

    @lazy
    def graph(self) -> MatchGraph:
        described = pipeline.describe(self.photos, self._workers, use_cache=self._use_cache)
        return pipeline.link(described, self._link_options, self._workers)

    @lazy
    def identities(self) -> list[Identity]:
        features = zip(self.graph.features, self.names, strict=True)
        return [each.identity(name) for each, name in features]

    @lazy
    def _problem(self) -> pipeline.Problem:
        return pipeline.set_up(self.graph, self._solve_options, self._workers)

    def _solution(self, choices: Choices) -> Solution:
        return self._problem.solution(choices)

    def _settled(self, before: Choices, after: Choices) -> Choices:
        return settling.settled(before, after, self._solution)

    def _indices_of(self, a: PhotoKey, b: PhotoKey) -> Pair:
        return self._collection.index_of(a), self._collection.index_of(b)

    def _indexed(self, matches: PointMatches) -> dict[Pair, Floats]:
        indexed = {}
        for pair, points in matches.items():
            a, b = self._indices_of(*pair)
            if a != b:
                indexed[min(a, b), max(a, b)] = check_points(*points)[:: 1 if a < b else -1]
        return indexed

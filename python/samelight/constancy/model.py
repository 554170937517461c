"""Eigenflows: the main ways in which a change of light moves colours."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from samelight._types import Floats, PathLike
from samelight.constancy.grid import BINS, interpolate
from samelight.constancy.pictures import Picture
from samelight.errors import SamelightError
from samelight.photos.safe_writing import write_atomically

FORMAT_VERSION = 1
DEFAULT_FILE = Path(__file__).with_name("default.npz")
_MAX_BYTES = 1 << 30  # unpacked: hundreds of references, but no zip bomb
_MAX_FLOW = 100  # far beyond the colour disc, whose radius is 1
# What a damaged archive raises, and arrays of the wrong kind in a sound one.
_BAD_ARCHIVE = EOFError, RuntimeError, MemoryError, zipfile.BadZipFile, zlib.error
_BAD_ARRAYS = ValueError, TypeError, KeyError


@dataclass(frozen=True, eq=False)
class FlowModel:
    """How changes of light move colours, from `train`, `load` or `default`.

    Attributes
    ----------
    eigenflows : (16, 16, 16, 2, components) float64
        Displacements in the colour disc, on an even grid of blue, green and red over 0..1. They are
        scaled so that the lights of the training set have coefficients of unit variance.
    references : tuple
        Pictures of known objects under the wanted light.

    Examples
    --------
    >>> import samelight as sl
    >>> from samelight.constancy import FlowModel
    >>> _, daylight, warm, _ = sl.sample_images()
    >>> sl.transfer(warm, daylight, model=FlowModel.default()).shape
    (360, 480, 3)
    """

    eigenflows: Floats
    references: tuple[Picture, ...] = ()

    @staticmethod
    @cache
    def default() -> "FlowModel":
        """The shipped model, which holds no reference.

        Returns
        -------
        FlowModel

        Examples
        --------
        >>> from samelight.constancy import FlowModel
        >>> FlowModel.default().eigenflows.shape[-1]
        12
        """
        return FlowModel.load(DEFAULT_FILE)

    @classmethod
    def load(cls, path: PathLike) -> "FlowModel":
        """Reads a model that `save` or `samelight constancy train` wrote.

        Parameters
        ----------
        path : path

        Returns
        -------
        FlowModel

        Raises
        ------
        SamelightError
            If the file cannot be read, is damaged, or is from a newer samelight.

        Examples
        --------
        >>> from samelight.constancy import FlowModel
        >>> FlowModel.default().save("model.npz")
        >>> FlowModel.load("model.npz").references
        ()
        """
        try:
            with np.load(io.BytesIO(Path(path).read_bytes())) as file:
                if sum(entry.file_size for entry in file.zip.infolist()) > _MAX_BYTES:
                    raise ValueError
                version = int(file["format_version"])
                arrays = dict(file) if version <= FORMAT_VERSION else {}
            if arrays:
                return cls._from_arrays(arrays)
        except OSError as error:
            raise SamelightError(f"{path} cannot be read ({error.strerror}).") from error
        except (*_BAD_ARCHIVE, *_BAD_ARRAYS) as error:
            raise SamelightError(f"{path} is damaged, or not a model of samelight's.") from error
        raise SamelightError(f"{path} was written by a newer samelight. Upgrade to read it.")

    @classmethod
    def _from_arrays(cls, arrays: dict[str, Floats]) -> "FlowModel":
        flows = arrays["eigenflows"].astype(np.float64)
        if flows.shape[:-1] != (BINS, BINS, BINS, 2) or not abs(flows).max() < _MAX_FLOW:
            raise ValueError
        count = sum(name.endswith("_picture") for name in arrays)
        references = (Picture.from_arrays(arrays, f"reference{k}_") for k in range(count))
        return cls(flows, tuple(references))

    def encode(self) -> bytes:
        arrays: dict[str, Any] = {"eigenflows": self.eigenflows.astype(np.float32)}
        for index, reference in enumerate(self.references):
            arrays |= reference.to_arrays(f"reference{index}_")
        file = io.BytesIO()
        np.savez_compressed(file, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)
        return file.getvalue()

    def save(self, path: PathLike) -> None:
        """Writes the model, with its references, as a NumPy archive.

        Parameters
        ----------
        path : path
            A file that is there is replaced.

        Examples
        --------
        >>> from samelight.constancy import FlowModel
        >>> FlowModel.default().save("model.npz")
        """
        write_atomically(Path(path), self.encode())

    def at(self, colors: Floats) -> Floats:
        """The eigenflows at (N, 3) colours, as (N, 2, components)."""
        return interpolate(self.eigenflows, colors)

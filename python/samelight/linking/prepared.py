"""One album's photos in the matcher's form, which takes longer to make than a pair to match."""

import threading
import uuid
from collections import OrderedDict
from collections.abc import Callable
from weakref import WeakValueDictionary

from samelight import _core
from samelight._types import Bytes
from samelight.photos.info import PhotoInfo
from samelight.photos.thumbnail import prepare_pixels

# Photos of about 1.7 MB each. A larger album is matched block by block, and prepares some twice.
_CAPACITY = 300
# After fewer photos than this, too little memory is free to be worth handing back to the system.
_WORTH_TRIMMING = 100
# How long a worker process keeps an album's photos after their last use. It is never told that
# the album is done, and between two rounds of matching it waits for a few seconds at most.
_IDLE_SECONDS = 10.0


class PreparedPhotos:
    """Keeps the most recently used ones. Threads share it, and each process has its own copy.

    Only its name is pickled, by which all tasks of an album find the same copy in their process.
    """

    def __init__(self, name: str | None = None) -> None:
        self._name = name or uuid.uuid4().hex
        self._photos: OrderedDict[str, _core.PreparedPhoto] = OrderedDict()
        self._lock, self._was_used = threading.Lock(), threading.Event()
        _BY_NAME[self._name] = self

    def __reduce__(self) -> tuple[object, tuple[str]]:
        return _copy_in_this_process, (self._name,)

    def get(
        self, photo: PhotoInfo, prepare: Callable[[Bytes], _core.PreparedPhoto] | None = None
    ) -> _core.PreparedPhoto:
        """`prepare` makes another form than the usual one. An instance keeps only one form."""
        known = self._photos.get(photo.key)
        return self.keep(photo.key, known or (prepare or prepare_pixels)(photo.thumbnail()))

    def keep(self, key: str, photo: _core.PreparedPhoto) -> _core.PreparedPhoto:
        self._was_used.set()
        photo.keep_only_codes()
        with self._lock:
            self._photos[key] = photo
            self._photos.move_to_end(key)
            if len(self._photos) > _CAPACITY:
                self._photos.popitem(last=False)
        return photo

    def close(self) -> None:
        """Frees the memory. Photos that are asked for later are prepared again."""
        with self._lock:
            count = len(self._photos)
            self._photos.clear()
        if count > _WORTH_TRIMMING:
            _core.return_freed_memory()

    def close_when_idle(self) -> None:
        while self._was_used.wait(_IDLE_SECONDS):
            self._was_used.clear()
        self.close()


# It keeps nothing alive: a copy goes with the last thing that uses it.
_BY_NAME: WeakValueDictionary[str, PreparedPhotos] = WeakValueDictionary()


def _copy_in_this_process(name: str) -> PreparedPhotos:
    photos = _BY_NAME.get(name)
    if photos is None:
        photos = PreparedPhotos(name)
        # The thread is what holds on to it from one task to the next.
        threading.Thread(target=photos.close_when_idle, daemon=True).start()
    return photos

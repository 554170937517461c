// The page's state, and the one way to change it.
// Events: album, choices, corrections, selection, saving, refusal.
import { fetchAlbum, fetchCorrections, postChange, Refusal } from "./api.js";

const SAME_GESTURE_MS = 700;

class Store extends EventTarget {
  album = null;
  corrections = null;
  selected = -1;
  past = [];
  future = [];
  obstacle = null; // why the last try at saving failed
  #unsaved = []; // a change stays here until the server has stored it
  #serial = 0;
  #sending = null;

  get photo() {
    return this.album.photos[this.selected];
  }

  get isSending() {
    return this.#sending !== null;
  }

  get unsavedCount() {
    return this.#unsaved.length;
  }

  // Tries to save what is unsaved, and tells whether all of it now is.
  async saved() {
    if (this.#unsaved.length) this.#sending ??= this.#send();
    await this.#sending;
    return !this.#unsaved.length;
  }

  // For a page that is closing, and cannot wait for one reply after another.
  sendAllAtOnce() {
    for (const entry of this.#unsaved) postChange(entry).catch(() => {});
  }

  on(events, listener) {
    for (const name of events.split(" ")) this.addEventListener(name, listener);
  }

  async load() {
    const [album, corrections] = [await fetchAlbum(), await fetchCorrections()];
    // A change made meanwhile is newer than what was fetched, and reloads when it is through.
    if (this.#unsaved.length) return false;
    [this.album, this.corrections] = [album, corrections];
    if (this.selected < 0) this.selected = album.photos.findIndex((photo) => photo.readable);
    this.#emit("album", "choices", "corrections");
    return true;
  }

  select(index) {
    if (index === this.selected || !this.album.photos[index]?.readable) return;
    this.selected = index;
    this.#emit("selection");
  }

  isCut([a, b]) {
    return this.album.cuts.some((cut) => cut.includes(a) && cut.includes(b));
  }

  // The changes of one gesture, such as a drag, are undone together.
  change(change, gesture = null) {
    const last = this.past.at(-1);
    const goesOn =
      gesture &&
      last?.gesture === gesture &&
      last.change.photo === change.photo &&
      !this.future.length &&
      (last.isHeld || performance.now() - last.time < SAME_GESTURE_MS);
    const inverse = goesOn ? this.past.pop().inverse : this.#inverseOf(change);
    const isHeld = document.body.matches(":active");
    this.past.push({ change, inverse, gesture, isHeld, time: performance.now() });
    this.future = [];
    this.#apply(change);
  }

  endGesture() {
    if (this.past.at(-1)?.isHeld) this.past.at(-1).gesture = null;
  }

  undo() {
    this.#step(this.past, this.future, "inverse");
  }

  redo() {
    this.#step(this.future, this.past, "change");
  }

  #step(from, to, direction) {
    const step = from.pop();
    if (!step) return;
    to.push({ ...step, gesture: null });
    if ("photo" in step.change) this.select(step.change.photo);
    this.#apply(step[direction]);
  }

  #inverseOf(change) {
    const now = (keys, source) => Object.fromEntries(keys.map((key) => [key, source[key]]));
    if (change.link) return { link: change.link, cut: this.isCut(change.link) };
    if (change.settings)
      return { settings: now(Object.keys(change.settings), this.album.settings) };
    return { ...now(Object.keys(change), this.album.photos[change.photo]), photo: change.photo };
  }

  #apply(change) {
    if (change.link) {
      this.album.cuts = this.album.cuts.filter(
        (cut) => !change.link.every((end) => cut.includes(end)),
      );
      if (change.cut) this.album.cuts.push(change.link);
    } else if (change.settings) {
      Object.assign(this.album.settings, change.settings);
    } else {
      Object.assign(this.album.photos[change.photo], change);
    }
    // A slider outruns the server, so only its newest value waits.
    const target = targetOf(change);
    this.#unsaved = this.#unsaved.filter((entry) => entry.target !== target);
    this.#unsaved.push({ change, target, serial: ++this.#serial });
    this.#emit("choices", "saving");
    this.#sending ??= this.#send();
  }

  async #send() {
    let needsLoading = false;
    try {
      while (this.#unsaved.length || needsLoading) {
        if (this.#unsaved.length) needsLoading = (await this.#sendFirst()) || needsLoading;
        else needsLoading = !(await this.load());
      }
    } catch (error) {
      this.album.revision = "lost";
      this.obstacle = this.#unsaved.length ? error.message : null;
    }
    this.#sending = null;
    this.#emit("saving");
  }

  // Tells whether more than the corrections may have changed.
  async #sendFirst() {
    const [entry] = this.#unsaved;
    try {
      this.corrections = await postChange(entry);
      this.album.revision = this.corrections.revision;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.album.revision = null;
      this.dispatchEvent(new CustomEvent("refusal", { detail: error }));
    }
    this.#unsaved = this.#unsaved.filter((other) => other !== entry);
    this.obstacle = null;
    this.#emit("corrections", "saving");
    return !entry.change.edit || !this.album.revision;
  }

  #emit(...names) {
    for (const name of names) this.dispatchEvent(new Event(name));
  }
}

const targetOf = (change) =>
  [change.photo, change.link, Object.keys(change.settings ?? change).sort()].join();

export const store = new Store();

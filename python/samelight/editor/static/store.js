// The album as the page knows it, and the one way to change it.
// Events: album, choices, corrections, selection, change, history.
//
// A change is `{ photo, values }`, `{ link, values }` or, for the album, `{ values }`. The page shows
// it at once. What an undo puts back is for the server to say, since other pages change things too.
import { fetchCorrections, fetchJson } from "./api.js";
import { Emitter } from "./dom.js";
import { Outbox } from "./outbox.js";

const KEPT = location.pathname; // the key of what a tab keeps while it reloads
const LINK_LISTS = { cut: "cuts", joined: "joins" }; // the album's list for each value of a link

class Store extends Emitter {
  album = null;
  stagesOf = null;
  #scopes = new Map(); // by photo. The server keeps no scope for a photo that has no edit

  constructor({ outbox, past = [], future = [], selected = -1 }) {
    super();
    Object.assign(this, { outbox: new Outbox(outbox), past, future, selected });
    this.outbox.on("stored", (stagesOf) => {
      this.stagesOf = stagesOf;
      if (this.album) this.emit("corrections");
    });
  }

  get photo() {
    return this.album.photos[this.selected];
  }

  async load() {
    const { outbox } = this;
    const { serial } = outbox;
    const [album, stagesOf] = [await fetchJson("album"), await fetchCorrections()];
    if (serial !== outbox.serial || outbox.isSending) return; // what came may be out of date
    Object.assign(this, { album, stagesOf });
    album.photos.forEach(({ edited, values }, index) => {
      if (edited) this.#scopes.set(index, values.scope);
      else values.scope = this.#scopes.get(index) ?? values.scope;
    });
    for (const { shown } of outbox.waiting) this.#show(shown);
    if (this.selected < 0) this.selected = album.photos.findIndex((photo) => photo.readable);
    this.emit("album choices corrections");
  }

  select(index) {
    if (index === this.selected || !this.album.photos[index]?.readable) return;
    this.selected = index;
    this.emit("selection");
  }

  valuesOf({ photo, link }) {
    if (!link) return this.album.photos[photo]?.values ?? this.album.settings;
    const has = (list) => this.album[list].some((pair) => isSamePair(pair, link));
    return Object.fromEntries(Object.entries(LINK_LISTS).map(([name, list]) => [name, has(list)]));
  }

  changePhoto(values, gesture) {
    this.change({ photo: this.selected, values, scope: this.photo.values.scope }, gesture);
  }

  // The changes of one gesture, such as a drag, are one step.
  change(change, gesture) {
    const now = this.valuesOf(change);
    if (!gesture || this.past.at(-1)?.gesture !== gesture)
      this.past.push({ number: this.outbox.serial + 1, gesture, change, before: {} });
    const step = this.past.at(-1);
    const replaced = Object.keys(change.values).map((name) => [name, now[name]]);
    step.before = { ...Object.fromEntries(replaced), ...step.before };
    step.change = { ...change, values: { ...step.change.values, ...change.values } };
    this.future = [];
    this.#apply(step, change, change);
  }

  undo() {
    const step = this.#move(this.past, this.future);
    if (step) this.#apply(step, "undo", { ...step.change, values: step.before });
  }

  redo() {
    const step = this.#move(this.future, this.past);
    if (step) this.#apply(step, "redo", step.change);
  }

  // Takes back what a gesture has just done, and leaves no step of it.
  retract(gesture) {
    if (this.past.at(-1)?.gesture !== gesture) return;
    this.undo();
    this.future.pop();
    this.emit("choices");
  }

  toJSON() {
    const { outbox, past, future, selected } = this;
    return { outbox, past, future, selected };
  }

  #move(from, to) {
    const step = from.pop();
    if (!step) return null;
    to.push({ ...step, gesture: null });
    this.select(step.change.photo);
    this.emit("history");
    return step;
  }

  #apply(step, action, shown) {
    this.#show(shown);
    this.outbox.add(step.number, action, shown);
    this.emit("choices change");
  }

  #show({ photo, link, values }) {
    this.album.revision = undefined; // no longer the server's
    if (values.scope) this.#scopes.set(photo, values.scope);
    if (!link) return Object.assign(this.valuesOf({ photo }), values);
    for (const [name, isSet] of Object.entries(values)) {
      const others = this.album[LINK_LISTS[name]].filter((pair) => !isSamePair(pair, link));
      this.album[LINK_LISTS[name]] = isSet ? [...others, link] : others;
    }
  }
}

const isSamePair = (pair, [a, b]) => pair.includes(a) && pair.includes(b);

export const store = new Store(JSON.parse(sessionStorage.getItem(KEPT)) ?? {});

// Nothing is kept while the page is open, or a duplicate of the tab would pass for this one.
addEventListener("pageshow", () => sessionStorage.removeItem(KEPT));
addEventListener("pagehide", () => {
  store.outbox.sendInParting();
  sessionStorage.setItem(KEPT, JSON.stringify(store));
});
addEventListener("beforeunload", (event) => store.outbox.waiting.length && event.preventDefault());

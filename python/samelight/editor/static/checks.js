// Why each photo deserves a look, in the server's words. Event: change.
// That takes a while for a large album, so it is asked only once a change has settled.
import { fetchJson } from "./api.js";
import { byId, Emitter, oneAtATime } from "./dom.js";
import { store } from "./store.js";

const MAX_LULL_MS = 1500;

class Checks extends Emitter {
  areKnown = false;
  #found = [];
  #lull = 0; // the milliseconds without a change that are waited for
  #timer = 0;

  // Each has `words`, and `harm` if the photo changed for the worse. Those come first.
  of(index) {
    return this.#found[index] ?? [];
  }

  // The slower the answer, the longer the wait, or it would slow the next drag of a slider.
  askSoon() {
    this.postpone();
    this.#timer = setTimeout(this.#load, this.#lull);
  }

  postpone() {
    clearTimeout(this.#timer);
    byId("next-check").ariaBusy = true;
  }

  #load = oneAtATime(async () => {
    const [start, { serial }] = [performance.now(), store.outbox];
    const found = await fetchJson("checks");
    this.#lull = Math.min(MAX_LULL_MS, (performance.now() - start) / 2);
    this.#found = found;
    byId("next-check").ariaBusy = serial !== store.outbox.serial;
    this.areKnown = true;
    this.emit("change");
  });
}

export const checks = new Checks();

store.on("album", () => checks.askSoon());
store.on("change", () => checks.postpone());

// Why each photo deserves a look, in the server's words. Event: change.
// That takes a while for a large album, so it is asked only once a change has settled.
import { fetchJson } from "./api.js";
import { Emitter, oneAtATime } from "./dom.js";
import { store } from "./store.js";

class Checks extends Emitter {
  #found = [];

  // Each has `words`, and `harm` if the photo changed for the worse. Those come first.
  of(index) {
    return this.#found[index] ?? [];
  }

  load = oneAtATime(async () => {
    const found = await fetchJson("checks");
    this.#found = found.map((reasons) => reasons.toSorted((a, b) => b.harm - a.harm));
    this.emit("change");
  });
}

export const checks = new Checks();

store.on("album", checks.load);

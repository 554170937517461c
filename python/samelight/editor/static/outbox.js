// The actions that the server has yet to store, in order. Events: saving, stored, refusal.
import { postActions, Refusal } from "./api.js";
import { Emitter } from "./dom.js";

export class Outbox extends Emitter {
  obstacle = null; // why the last try at saving failed
  #sending = null;

  // The server takes each of a page's serial numbers once, so to send again is always safe.
  constructor({ page = crypto.randomUUID(), serial = 0, waiting = [] } = {}) {
    super();
    Object.assign(this, { page, serial, waiting });
  }

  get isSending() {
    return this.#sending !== null;
  }

  // `shown` is the change as the page shows it until the server's word on it comes.
  add(step, action, shown) {
    // A slider outruns the server, so only its newest value waits.
    const last = this.waiting.at(-1);
    if (last?.step === step && last.do.values && action.values) {
      this.waiting.pop();
      shown = action = { ...action, values: { ...last.do.values, ...action.values } };
    }
    this.waiting.push({ serial: ++this.serial, step, do: action, shown });
    this.flush();
    this.emit("saving");
  }

  // Tries to save what waits, and tells whether all of it now is.
  async flush() {
    if (this.waiting.length) this.#sending ??= this.#send();
    await this.#sending;
    return !this.waiting.length;
  }

  // For a page that is closing, and cannot wait for a reply.
  sendInParting() {
    if (this.waiting.length) this.#post({ keepalive: true }).catch(() => {});
  }

  toJSON() {
    return { page: this.page, serial: this.serial, waiting: this.waiting };
  }

  #post(options) {
    const actions = this.waiting.map(({ shown, ...action }) => action);
    return postActions({ page: this.page, actions }, options);
  }

  async #send() {
    while (this.waiting.length) {
      const { serial } = this;
      try {
        this.emit("stored", await this.#post());
      } catch (error) {
        if (!(error instanceof Refusal)) {
          this.obstacle = error.message;
          break;
        }
        this.emit("refusal", error.message);
      }
      this.waiting = this.waiting.filter((action) => action.serial > serial);
      this.obstacle = null;
    }
    this.#sending = null;
    this.emit("saving");
  }
}

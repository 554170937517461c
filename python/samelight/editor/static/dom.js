export const byId = (id) => document.getElementById(id);

// Children that are strings become text, never markup.
export function element(tag, attributes = {}, ...children) {
  const made = ["circle", "path"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text[0].toUpperCase() + text.slice(1);

// Calls `work` once before the next frame, however often it is asked to.
export function oncePerFrame(work) {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}

// Runs `work` once at a time, and once more if it was asked for meanwhile.
export function oneAtATime(work) {
  let [isRunning, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isDue) {
        isDue = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}

export class Emitter extends EventTarget {
  on(events, listener) {
    for (const name of events.split(" "))
      this.addEventListener(name, (event) => listener(event.detail));
  }

  emit(events, detail) {
    for (const name of events.split(" ")) this.dispatchEvent(new CustomEvent(name, { detail }));
  }
}

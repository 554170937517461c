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

export const isPressed = (id) => byId(id).ariaPressed === "true";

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

export const baseName = ({ name }) => name.split("/").at(-1);

// Where the selected photo lies in the viewer: fitted, or with one of its pixels to each of the
// screen's. The spot that is looked at stays from photo to photo. Events: move, pick.
import { byId, clamp, Emitter } from "./dom.js";
import { store } from "./store.js";
import { view } from "./view.js";

const DRAG_PIXELS = 4; // from which a press is no click

class Frame extends Emitter {
  centre = [0.5, 0.5];

  // In the screen's pixels, each as [x, y]: the room, and the photo's size and corner within it.
  get layout() {
    const { clientWidth, clientHeight } = byId("corrected");
    const room = [clientWidth, clientHeight].map((side) => Math.floor(side * devicePixelRatio));
    const whole = store.photo.shape.toReversed();
    const scale = view.has("zoom") ? 1 : Math.min(room[0] / whole[0], room[1] / whole[1]);
    const size = whole.map((side) => Math.round(side * scale));
    const corner = size.map((side, axis) => {
      const spare = room[axis] - side;
      const wanted = room[axis] / 2 - side * this.centre[axis];
      return Math.round(spare >= 0 ? spare / 2 : clamp(wanted, spare, 0));
    });
    return { room, size, corner };
  }

  // At 100%: the left, top, width and height of the photo's pixels in view, and a margin round them.
  visible(margin = 0) {
    const { room, size, corner } = this.layout;
    const start = corner.map((at) => Math.max(0, -at - margin));
    const end = corner.map((at, axis) => Math.min(size[axis], room[axis] - at + margin));
    return [...start, end[0] - start[0], end[1] - start[1]];
  }

  pan(by) {
    const { room, size } = this.layout;
    this.centre = this.centre.map((share, axis) => {
      const edge = Math.min(0.5, room[axis] / size[axis] / 2); // nearer, the view would leave it
      return clamp(share, edge, 1 - edge) - (by[axis] * devicePixelRatio) / size[axis];
    });
    this.emit("move");
  }
}

export const frame = new Frame();

// A place in the photo, as [x, y] from 0 to 1.
function placeOf(event, sheet) {
  const { left, top, width, height } = sheet.getBoundingClientRect();
  return [clamp((event.x - left) / width, 0, 1), clamp((event.y - top) / height, 0, 1)];
}

for (const sheet of document.querySelectorAll(".sheet")) {
  let [last, travelled] = [null, 0];
  sheet.onpointerdown = (event) => {
    if (event.button) return;
    [last, travelled] = [event, 0];
    sheet.setPointerCapture(event.pointerId);
  };
  sheet.onpointermove = (event) => {
    if (!last || !sheet.hasPointerCapture(event.pointerId)) return;
    const by = [event.x - last.x, event.y - last.y];
    [last, travelled] = [event, travelled + Math.hypot(...by)];
    if (view.has("zoom")) frame.pan(by);
  };
  sheet.onclick = (event) => {
    if (travelled > DRAG_PIXELS) return;
    if (view.has("picker")) return frame.emit("pick", placeOf(event, sheet));
    if (!view.has("zoom")) frame.centre = placeOf(event, sheet);
    view.set("zoom", !view.has("zoom"));
  };
  sheet.onwheel = (event) => {
    if (!view.has("zoom") || event.ctrlKey) return;
    event.preventDefault();
    frame.pan([-event.deltaX, -event.deltaY]);
  };
}

new ResizeObserver(() => store.album && frame.emit("move")).observe(byId("corrected"));

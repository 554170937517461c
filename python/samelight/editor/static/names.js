// What a photo is called on the page: its file's name, with its folders if others have that too.
import { store } from "./store.js";

let labels = null;

const baseName = ({ name }) => name.split("/").at(-1);

export function labelOf(index) {
  if (!labels) {
    const namesakes = Map.groupBy(store.album.photos, baseName);
    labels = store.album.photos.map((photo) =>
      namesakes.get(baseName(photo)).length > 1 ? photo.name : baseName(photo),
    );
  }
  return labels[index];
}

// Masks, from the COCO RLE of result lines to pixels.

// colour is the same as maskoverlay gives an id.
export function colour(id) {
  const [saturation, value] = [[0.95, 1], [0.95, 0.75], [0.55, 1]][(id - 1) % 3];
  const hue = ((id - 1) * 0.3819660112501051) % 1;
  return [5, 3, 1].map((offset) => {
    const k = (offset + 6 * hue) % 6;
    return Math.round(255 * value * (1 - saturation * Math.max(0, Math.min(k, 4 - k, 1))));
  });
}

export const css = (rgb) => `rgb(${rgb.join(" ")})`;

// runs yields each run of set pixels as [start, end), counted down the columns.
export function* runs({ counts: text }) {
  const counts = [];
  for (let i = 0, at = 0; i < text.length; ) {
    let count = 0, unit = 1, group;
    do {
      group = text.charCodeAt(i++) - 48;
      count += (group & 0x1f) * unit;
      unit *= 32;
    } while (group & 0x20);
    if (group & 0x10) count -= unit;
    if (counts.length > 2) count += counts.at(-2);
    if (counts.push(count) % 2 === 0) yield [at, at + count];
    at += count;
  }
}

export function covers(mask, [x, y]) {
  const at = Math.floor(x) * mask.size[0] + Math.floor(y);
  for (const [start, end] of runs(mask)) if (at < end) return at >= start;
  return false;
}

const sheet = new OffscreenCanvas(1, 1);

// drawMask tints and outlines an object, on a context in the frame's coordinates. It works only inside the object's
// box, and at a scale of at most 1, so a small tile costs little whatever the camera's size.
export function drawMask(context, { id, box, mask }, scale, selected) {
  const [left, top, right, bottom] = box, rim = 2, rows = mask.size[0];
  const width = Math.ceil((right - left) * scale) + 2 * rim, height = Math.ceil((bottom - top) * scale) + 2 * rim;
  const on = new Uint8Array(width * height);
  for (let [at, end] of runs(mask)) {
    while (at < end) {
      const x = Math.floor(at / rows), y = at % rows, length = Math.min(end - at, rows - y);
      const column = Math.floor((x - left) * scale) + rim, last = Math.ceil((y + length - top) * scale);
      for (let row = Math.floor((y - top) * scale); row < last; row++) on[(row + rim) * width + column] = 1;
      at += length;
    }
  }
  const image = new ImageData(width, height), pixels = new Uint32Array(image.data.buffer);
  const ink = (...rgba) => new Uint32Array(Uint8Array.from(rgba).buffer)[0];
  const fill = ink(...colour(id), 100), edge = ink(...(selected ? [255, 255, 255] : colour(id)), 255);
  for (let i = 0; i < on.length; i++) {
    if (on[i]) pixels[i] = on[i - rim] & on[i + rim] & on[i - rim * width] & on[i + rim * width] ? fill : edge;
  }
  Object.assign(sheet, { width, height }).getContext("2d").putImageData(image, 0, 0);
  context.drawImage(sheet, left - rim / scale, top - rim / scale, width / scale, height / scale);
}

// A zone or a line while it is drawn or changed. It takes a tile's gestures in place of its objects. They are in the
// frame's pixels, and its points run from 0 to 1.

import { outline } from "./shapes.js";

const reach = 20; // on the screen, from a pointer to the corner that it means
const probe = new OffscreenCanvas(1, 1).getContext("2d");

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const least = (values) => values.indexOf(Math.min(...values));

export class Sketch {
  #tile;
  closed; // so that a new corner goes into the nearest edge, and not after the last
  #earlier = [];

  // A shape that is stored has its name.
  constructor(tile, { kind, name = null, points = [] }, onclose) {
    this.#tile = tile;
    this.closed = points.length > 0;
    Object.assign(this, { kind, name, points, onclose });
  }

  get complete() {
    return this.points.length >= (this.kind === "line" ? 2 : 3);
  }

  get undoable() {
    return this.#earlier.length > 0;
  }

  undo() {
    if (this.undoable) [this.points, this.closed] = this.#earlier.pop();
    this.#tile.refresh();
  }

  turn() {
    this.#set(this.points.toReversed());
  }

  click(at) {
    const point = this.#share(at), corners = this.#corners;
    if (this.#cornerAt(at) >= 0) return this.#set(this.points, this.complete);
    if (!this.closed) return this.#set([...this.points, point], this.kind === "line" && corners.length === 1);
    if (this.kind === "line") return this.#set(this.points.with(least(corners.map((end) => distance(end, at))), point));
    const detours = corners.map((a, i) => {
      const b = corners[(i + 1) % corners.length];
      return distance(a, at) + distance(at, b) - distance(a, b);
    });
    this.#set(this.points.toSpliced(least(detours) + 1, 0, point));
  }

  doubleClick() {
    this.#set(this.points, this.complete);
  }

  drag(box) {
    const points = this.preview(box), moved = this.#cornerAt(box.from);
    const merged = moved >= 0 && points.length > 3 && ![-1, moved].includes(this.#cornerAt(box.to));
    this.#set(merged ? points.toSpliced(moved, 1) : points, this.closed || this.points.length === 0);
  }

  remove(at) {
    const i = at ? this.#cornerAt(at) : -1;
    if (i >= 0 && this.points.length > 3) this.#set(this.points.toSpliced(i, 1));
  }

  // preview is the points as a drag would leave them. It draws a first shape, or moves a corner or all of them.
  preview(box) {
    if (!box) return this.points;
    const from = this.#share(box.from), to = this.#share(box.to), corner = this.#cornerAt(box.from);
    if (this.points.length === 0) return this.kind === "line" ? [from, to] : [from, [to[0], from[1]], to, [from[0], to[1]]];
    if (corner >= 0) return this.points.with(corner, to);
    Object.assign(probe, { lineWidth: 2 * this.#reach });
    const path = outline(this.#corners, true);
    if (!probe.isPointInPath(path, ...box.from) && !probe.isPointInStroke(path, ...box.from)) return this.points;
    const shift = [0, 1].map((axis) => {
      const all = this.points.map((point) => point[axis]);
      return Math.min(Math.max(to[axis] - from[axis], -Math.min(...all)), 1 - Math.max(...all));
    });
    return this.points.map(([x, y]) => onPicture([x + shift[0], y + shift[1]]));
  }

  #set(points, closed = this.closed) {
    const closing = closed && !this.closed;
    if (points !== this.points) this.#earlier.push([this.points, this.closed]);
    [this.points, this.closed] = [points, closed];
    this.#tile.refresh();
    if (closing) this.onclose();
  }

  #share([x, y]) {
    return onPicture([x / this.#tile.result.width, y / this.#tile.result.height]);
  }

  get #corners() {
    return this.points.map(([x, y]) => [x * this.#tile.result.width, y * this.#tile.result.height]);
  }

  // #reach is also more than half a step of the crosshair, so that the keys get to every corner.
  get #reach() {
    return Math.max(reach / this.#tile.scale, this.#tile.result.width / 50);
  }

  #cornerAt(at) {
    const distances = this.#corners.map((corner) => distance(corner, at)), i = least(distances);
    return distances[i] <= this.#reach ? i : -1;
  }
}

function onPicture(point) {
  return point.map((share) => Math.round(Math.min(Math.max(share, 0), 1) * 1e4) / 1e4);
}

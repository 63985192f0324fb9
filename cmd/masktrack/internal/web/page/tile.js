// One camera on the wall.

import { command } from "./api.js";
import { $, attempt, clone, counted, notify, setText } from "./dom.js";
import { draw } from "./draw.js";
import { Gestures } from "./gestures.js";
import { covers } from "./masks.js";

const states = {
  unassigned: ["No worker", "Waiting for a worker that is ready, and has room"],
  connecting: ["Connecting", "Connecting to the camera…"],
  reconnecting: ["Reconnecting", "The stream was lost. Trying again…"],
};
const frozenAfter = 3000; // milliseconds with no new picture
const lateAfter = 1000; // milliseconds by which masks are older than their picture

export class Tile {
  element = clone("#tile");
  canvas = $("canvas", this.element);
  camera = null; // as the API lists it
  picture = null; // these two are always of one frame
  result = null;
  fault = ""; // why no pictures come
  selected = 0; // an object's id
  marks = new Set(); // prompts that await their replies, or then their masks
  gestures = new Gestures(this);
  inView = false;
  #shownAt = 0;
  #drawing = false;

  constructor(name) {
    this.name = name;
    Object.assign($(".name", this.element), { textContent: name, title: name });
    this.canvas.ariaLabel = `${name}. Arrows move the crosshair, Enter clicks, Space begins and ends a box.`;
  }

  // objects are those of the frame on show, which are newer than the list's.
  get objects() {
    const current = this.result && this.result.state !== "stale" && this.camera.state === "running";
    return current ? this.result.objects : this.camera.objects;
  }

  get selection() {
    return this.objects.find((object) => object.id === this.selected);
  }

  // setInView frees the pixels of a tile that is out of view.
  setInView(inView) {
    this.inView = inView;
    if (!inView) this.show(null, null);
  }

  show(picture, result) {
    this.picture?.close();
    Object.assign(this, { picture, result, fault: "" });
    this.#shownAt = performance.now();
    for (const mark of this.marks) {
      if ("frame" in mark && (result?.state !== "held" || result.tracked_frame > mark.frame)) this.marks.delete(mark);
    }
    this.element.dataset.frame = result?.frame ?? "";
    this.refresh();
  }

  refresh() {
    let [state, trouble] = states[this.camera.state] ?? ["Live", ""];
    if (trouble) trouble = this.camera.error ? `${state}: ${this.camera.error}` : trouble;
    else if (this.fault) [state, trouble] = ["No picture", this.fault];
    else if (!this.result) trouble = "Waiting for a picture…";
    else if (performance.now() - this.#shownAt > frozenAfter) [state, trouble] = ["Frozen", "No new pictures are coming"];
    else if (this.result.unsure?.some((place) => place.cause === "failing")) state = "Finder failing";
    else if (this.result.unsure?.some((place) => place.cause === "starting")) state = "Finder starting";
    else if (this.result.state === "stale") state = "No masks";
    else if (this.objects.length && this.camera.mask_age_ms >= lateAfter) state = `Masks ${(this.camera.mask_age_ms / 1000).toFixed(0)} s late`;
    setText($(".state", this.element), state);
    $(".state", this.element).classList.toggle("good", state === "Live");
    setText($(".trouble", this.element), trouble);
    setText($(".count", this.element), this.objects.length ? counted(this.objects.length, "object") : "");
    this.redraw();
    this.element.dispatchEvent(new Event("refreshed"));
  }

  redraw() {
    if (this.#drawing || !(this.picture || this.canvas.width)) return;
    this.#drawing = true;
    requestAnimationFrame(() => {
      this.#drawing = false;
      const size = (side) => (this.picture ? Math.round(side * devicePixelRatio) : 0);
      const width = size(this.canvas.clientWidth), height = size(this.canvas.clientHeight);
      if (width !== this.canvas.width || height !== this.canvas.height) Object.assign(this.canvas, { width, height });
      draw(this);
    });
  }

  select(id) {
    this.selected = id;
    this.refresh();
  }

  // objectAt is the smallest there.
  objectAt(point, result = this.result) {
    return result.objects.filter(({ mask }) => mask && covers(mask, point)).sort((a, b) => a.area - b.area)[0];
  }

  // prompt carries out a click, or a box if it has a second corner, on the frame of a result.
  async prompt(tool, { from, to }, result = this.result) {
    const [x, y] = from;
    if (!to && (x < 0 || y < 0 || x >= result.width || y >= result.height)) return;
    // A camera that has moved to another worker counts its frames anew, so an old picture's number means nothing.
    if (this.camera.state !== "running" || this.fault) return notify(`${this.name} is not live, so its picture cannot be clicked on.`, true);
    const under = !to && this.objectAt(from, result);
    if (tool === "track" && under) return this.select(under.id);

    const mark = { from, to, off: tool === "cut" && !to };
    const where = to ? { box: [Math.min, Math.max].flatMap((pick) => [pick(x, to[0]), pick(y, to[1])]) } : { points: [from], labels: [mark.off ? 0 : 1] };
    // A cut is for what lies under it. With no name, the tracker chooses the object.
    const chosen = this.selection, elsewhere = mark.off && under && !(chosen?.mask && covers(chosen.mask, from));
    const what = tool === "track" ? { op: "seed" } : { op: "refine", name: (elsewhere ? under : chosen)?.name };
    this.marks.add(mark);
    const reply = await this.send(tool === "track" ? "track that" : "correct that", { ...what, ...where, frame: result.frame });
    if (reply) mark.frame = reply.frame ?? result.frame;
    else this.marks.delete(mark);
    this.select(reply?.id ?? this.selected);
  }

  drop({ name }) {
    return this.send(`drop ${name}`, { op: "drop", name });
  }

  send(what, body) {
    return attempt(`${what} on ${this.name}`, command({ camera: this.name, ...body }));
  }
}

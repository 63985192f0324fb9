// One camera on the wall.

import { command } from "./api.js";
import { $, attempt, clone, counted, setText } from "./dom.js";
import { draw, fit } from "./draw.js";
import { Gestures } from "./gestures.js";
import { Objects } from "./objects.js";
import { shapesOf } from "./shapes.js";

// Each has its word, and what to say if no cause is known. The page itself sets offline.
const withoutVideo = {
  unassigned: ["No worker", "Waiting for a worker that is ready, and has room"],
  connecting: ["Connecting", "Connecting to the camera…"],
  reconnecting: ["Reconnecting", "The stream was lost. Trying again…"],
  offline: ["Offline", "The server does not answer"],
};
const ailing = { overloaded: "Overloaded", failing: "Failing" };
const frozenAfter = 3000; // milliseconds with no new picture
const lateAfter = 1000; // milliseconds by which masks are older than their picture

export class Tile {
  element = clone("#tile");
  canvas = $("canvas", this.element);
  camera = null; // as the API lists it
  shapes = [];
  picture = null; // these two are always of one frame
  result = null;
  fault = ""; // why no pictures come
  status = null;
  objects = new Objects(this);
  sketch = null;
  gestures = new Gestures(this);
  inView = false;
  #shownAt = 0;
  #drawing = false;

  get name() {
    return this.camera.name;
  }

  // playing means that the camera should have pictures, and live that they come.
  get playing() {
    return !(this.camera.state in withoutVideo);
  }

  get live() {
    return this.playing && !this.fault;
  }

  // scale is from the frame's pixels to the screen's.
  get scale() {
    return fit(this.result, this.canvas.getBoundingClientRect()).scale;
  }

  setCamera(camera) {
    if (camera.name !== this.camera?.name) {
      Object.assign($(".name", this.element), { textContent: camera.name, title: camera.name });
      this.element.dataset.camera = camera.name;
      this.canvas.ariaLabel = `${camera.name}. Arrows move the crosshair, Enter clicks, Space begins and ends a box.`;
    }
    if (this.camera && !this.playing) this.#shownAt = performance.now(); // its next picture is not late yet
    Object.assign(this, { camera, shapes: shapesOf(camera) });
    this.refresh();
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
    this.objects.unmark(result);
    this.element.dataset.frame = result?.frame ?? "";
    this.refresh();
  }

  // #diagnose gives a word for how the camera is doing, and perhaps its cause. One that is grave covers the picture.
  #diagnose() {
    const { camera: { state, error, mask_age_ms: age }, result } = this, grave = (word, cause) => ({ word, cause, grave: true });
    const unsure = (cause) => result.unsure?.some((place) => place.cause === cause);
    if (!this.playing) return grave(withoutVideo[state][0], error || withoutVideo[state][1]);
    if (this.fault) return grave("No picture", this.fault);
    if (result && performance.now() - this.#shownAt > frozenAfter) return grave("Frozen", "No new pictures are coming");
    if (state in ailing) return { word: ailing[state], cause: error };
    if (!result) return grave("Live", this.inView ? "Waiting for a picture…" : "");
    if (unsure("failing")) return { word: "Finder failing" };
    if (unsure("starting")) return { word: "Finder starting" };
    if (result.state === "stale") return { word: "No masks" };
    return { word: this.objects.all.length && age >= lateAfter ? `Masks ${(age / 1000).toFixed(0)} s late` : "Live" };
  }

  refresh() {
    const current = this.result && this.result.state !== "stale" && this.playing; // and so newer than the list
    this.objects.update(current ? this.result.objects : this.camera.objects);
    const { word, cause = "", grave } = (this.status = this.#diagnose()), count = this.objects.all.length;
    setText($(".state", this.element), word);
    $(".state", this.element).classList.toggle("good", word === "Live");
    setText($(".trouble", this.element), cause);
    $(".trouble", this.element).classList.toggle("mild", !grave);
    setText($(".count", this.element), count ? counted(count, "object") : "");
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

  send(what, body) {
    return attempt(`${what} on ${this.name}`, command({ camera: this.name, ...body }));
  }
}

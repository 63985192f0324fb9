// Turns the mouse, fingers and keys on a tile into clicks and drags, in the frame's pixels, for its sketch or its objects.
// The browser says what is a click or a tap, so a swipe or a pinch is none. A finger drags once it has been held still.

import { $ } from "./dom.js";
import { fit } from "./draw.js";

const slack = { mouse: 5, finger: 12 }; // a pointer that moves less on the screen has not dragged
const holdFor = 400; // milliseconds
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function toolOf(event, box) {
  if (event.ctrlKey || event.metaKey) return "cut";
  if (event.shiftKey) return box ? "whole" : "add";
  return $("#tools :checked").value;
}

export class Gestures {
  box = null; // {from, to} while one is drawn
  crosshair = null;
  #tile;
  #press = null; // while a button or a finger is down
  #released = null; // the last that did not drag, in case it becomes a click

  constructor(tile) {
    this.#tile = tile;
    const on = (type, handle) => tile.canvas.addEventListener(type, (event) => {
      if (!tile.result) return;
      handle(event);
      tile.redraw();
    }, { passive: false });
    on("pointerdown", (event) => this.#down(event));
    on("pointermove", (event) => this.#move(event));
    on("touchmove", (event) => this.#drags(event) && event.cancelable && event.preventDefault());
    on("pointerup", (event) => this.#up(event));
    on("click", (event) => this.#click(event));
    on("pointercancel", () => this.#cancel());
    on("blur", () => this.#cancel());
    on("keydown", (event) => this.#key(event));
    on("contextmenu", (event) => {
      event.preventDefault();
      if (event.button === 2 && !event.ctrlKey && !this.byFinger) this.#target.remove(this.#locate(event));
    });
  }

  get byFinger() {
    return Boolean(this.#press?.finger);
  }

  get #target() {
    return this.#tile.sketch ?? this.#tile.objects;
  }

  #locate({ clientX, clientY }) {
    const area = this.#tile.canvas.getBoundingClientRect(), { scale, left, top } = fit(this.#tile.result, area);
    return [(clientX - area.left - left) / scale, (clientY - area.top - top) / scale];
  }

  #cancel() {
    clearTimeout(this.#press?.timer);
    this.box = this.crosshair = this.#press = this.#released = null;
  }

  // A click is for the frame that was on show when the button went down. A box is for the one at its end.
  #down(event) {
    if (event.button !== 0) return;
    this.#cancel();
    if (!event.isPrimary) return;
    const { canvas, result, sketch } = this.#tile, finger = event.pointerType !== "mouse", waits = finger && !sketch;
    const at = this.#locate(event), dragsFrom = event.timeStamp + (waits ? holdFor : 0);
    const held = () => {
      this.crosshair = at;
      this.#tile.redraw();
    };
    canvas.setPointerCapture(event.pointerId);
    this.#press = { x: event.clientX, y: event.clientY, at, result, finger, dragsFrom, timer: waits && setTimeout(held, holdFor) };
  }

  // #drags goes by when the finger moved, and not by when a busy page hears of it.
  #drags(event) {
    return event.timeStamp >= this.#press?.dragsFrom;
  }

  #move(event) {
    const press = this.#press;
    if (!press || (!this.box && Math.hypot(event.clientX - press.x, event.clientY - press.y) < slack[press.finger ? "finger" : "mouse"])) return;
    if (!this.#drags(event)) return this.#cancel();
    this.#tile.canvas.focus({ preventScroll: true });
    [this.box, this.crosshair] = [{ from: press.at, to: this.#locate(event) }, null];
  }

  #up(event) {
    this.#move(event);
    const { box } = this, press = this.#press;
    this.#cancel();
    if (box) this.#target.drag(box, toolOf(event, box));
    else this.#released = press;
  }

  #click(event) {
    const press = this.#released;
    this.#released = null;
    if (press && event.detail > 1) this.#target.doubleClick?.();
    else if (press) this.#target.click(press.at, toolOf(event), press.result);
  }

  #key(event) {
    const { result, sketch } = this.#tile, { width, height } = result;
    if (event.key === "Escape" && this.box) {
      this.#cancel();
      event.stopPropagation();
    }
    if (event.key === "Delete") this.#target.remove(sketch && this.crosshair);
    if (event.altKey || !(event.key in arrows || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    const [dx, dy] = arrows[event.key] ?? [0, 0], step = width / (event.shiftKey ? 400 : 40);
    const [x, y] = this.crosshair ?? [width / 2, height / 2];
    const within = (value, size) => Math.min(Math.max(value, 0), size - 1);
    const at = (this.crosshair = [within(x + dx * step, width), within(y + dy * step, height)]);
    const { box } = this;
    if (box) box.to = at;
    if (event.key in arrows || event.repeat) return;
    this.box = event.key === " " && !box ? { from: at, to: at } : null;
    if (box) this.#target.drag(box, toolOf(event, box));
    else if (!this.box) this.#target.click(at, toolOf(event), result);
  }
}

// Turns the pointer and the keys on a tile into prompts, in the frame's pixels.

import { $ } from "./dom.js";
import { fit } from "./draw.js";

const slack = 5; // a pointer that moves less on the screen has clicked
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function toolOf(event) {
  if (event.ctrlKey || event.metaKey) return "cut";
  return event.shiftKey ? "add" : $("#tools :checked").value;
}

export class Gestures {
  box = null; // {from, to} while one is drawn
  crosshair = null;
  #tile;
  #press = null;

  constructor(tile) {
    this.#tile = tile;
    const on = (type, handle) => tile.canvas.addEventListener(type, (event) => {
      if (!tile.result) return;
      handle(event);
      tile.redraw();
    });
    on("pointerdown", (event) => this.#down(event));
    on("pointermove", (event) => this.#move(event));
    on("pointerup", (event) => this.#up(event));
    on("pointercancel", () => this.#cancel());
    on("blur", () => this.#cancel());
    on("keydown", (event) => this.#key(event));
    on("contextmenu", (event) => {
      event.preventDefault();
      const object = event.button === 2 && !event.ctrlKey && tile.objectAt(this.#locate(event));
      if (object) tile.drop(object);
    });
  }

  #locate({ clientX, clientY }) {
    const area = this.#tile.canvas.getBoundingClientRect(), { scale, left, top } = fit(this.#tile.result, area);
    return [(clientX - area.left - left) / scale, (clientY - area.top - top) / scale];
  }

  #cancel() {
    this.box = this.crosshair = this.#press = null;
  }

  // A click is for the frame that was on show when the button went down. A box is for the one at its end.
  #down(event) {
    if (event.button !== 0) return;
    this.#cancel();
    this.#tile.canvas.setPointerCapture(event.pointerId);
    this.#press = { x: event.clientX, y: event.clientY, at: this.#locate(event), result: this.#tile.result };
  }

  #move(event) {
    const press = this.#press;
    if (press && (this.box || Math.hypot(event.clientX - press.x, event.clientY - press.y) >= slack)) {
      this.box = { from: press.at, to: this.#locate(event) };
    }
  }

  #up(event) {
    if (!this.#press) return;
    this.#move(event);
    if (this.box) this.#tile.prompt(toolOf(event), this.box);
    else this.#tile.prompt(toolOf(event), { from: this.#press.at }, this.#press.result);
    this.#cancel();
  }

  #key(event) {
    const { width, height } = this.#tile.result;
    if (event.key === "Escape" && this.box) {
      this.#cancel();
      event.stopPropagation();
    }
    if (event.altKey || !(event.key in arrows || event.key === "Enter" || event.key === " ")) return;
    event.preventDefault();
    const [dx, dy] = arrows[event.key] ?? [0, 0], step = width / (event.shiftKey ? 400 : 40);
    const [x, y] = this.crosshair ?? [width / 2, height / 2];
    const within = (value, size) => Math.min(Math.max(value, 0), size - 1);
    const at = (this.crosshair = [within(x + dx * step, width), within(y + dy * step, height)]);
    if (this.box) this.box.to = at;
    if (event.key in arrows || event.repeat) return;
    if (event.key === " " && !this.box) {
      this.box = { from: at, to: at };
    } else {
      this.#tile.prompt(toolOf(event), this.box ?? { from: at });
      this.box = null;
    }
  }
}

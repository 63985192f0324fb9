// Lines and labels that show on any picture, in a canvas's own pixels.

import { css } from "./masks.js";

export class Pen {
  unit = devicePixelRatio;

  constructor(context) {
    this.context = Object.assign(context, { font: `600 ${12 * this.unit}px system-ui, sans-serif`, lineJoin: "round", lineCap: "round" });
  }

  // stroke edges a line with black.
  stroke(path, style) {
    Object.assign(this.context, { strokeStyle: "#000", lineWidth: 4 * this.unit }).stroke(path);
    Object.assign(this.context, { strokeStyle: style, lineWidth: 2 * this.unit }).stroke(path);
  }

  fill(path, style) {
    Object.assign(this.context, { fillStyle: style }).fill(path);
  }

  // label stands above a point and to its right, or is centred on it. It stays on the canvas.
  label(name, [x, y], [r, g, b], { suffix = "", centred = false } = {}) {
    const { context, unit } = this, letters = [...name];
    const text = (letters.length > 32 ? `${letters.slice(0, 31).join("")}…` : name) + suffix;
    const width = context.measureText(text).width + 10 * unit, height = 18 * unit, plate = new Path2D();
    [x, y] = centred ? [x - width / 2, y - height / 2] : [x, y - height - 2 * unit];
    x = Math.max(Math.min(x, context.canvas.width - width), 0);
    y = Math.max(Math.min(y, context.canvas.height - height), 0);
    plate.roundRect(x, y, width, height, 4 * unit);
    this.fill(plate, css([r, g, b]));
    context.fillStyle = 0.299 * r + 0.587 * g + 0.114 * b > 115 ? "#000" : "#fff";
    context.fillText(text, x + 5 * unit, y + 13 * unit);
  }
}

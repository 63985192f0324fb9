// A camera's zones and lines, with their counts, and how they are drawn.

import { css } from "./masks.js";

const yellow = [255, 213, 79], white = [255, 255, 255];
const roomy = 280; // the least width, on the screen, of a picture with labels

// listOf is the field of a camera that holds a kind of shape.
export const listOf = (kind) => `${kind}s`;

export function shapesOf(camera) {
  const counts = new Map(Object.entries(camera.counts));
  return ["zone", "line"].flatMap((kind) => camera[listOf(kind)].map((shape) => ({ ...shape, kind, counts: counts.get(shape.name) ?? {} })));
}

export function tally({ kind, counts }, brief = false) {
  const words = kind === "line" ? ["in", "out"] : ["occupancy", "entered", ...(brief ? [] : ["left"])];
  return words.map((word) => `${counts[word] ?? 0} ${word === "occupancy" ? "inside" : word}`).join(" · ");
}

export const outline = (points, closed) => new Path2D(points.map(([x, y], i) => `${i ? "L" : "M"}${x} ${y}`).join("") + (closed ? "z" : ""));

export function drawShape(pen, shape, points) {
  const labelled = pen.context.canvas.width >= roomy * pen.unit;
  trace(pen, shape.kind, points, yellow, shape.counts.occupancy ? 0.3 : 0.1, labelled);
  if (!labelled) return;
  // A label stands on the highest corner. Above a level line whose arrow points up, it would cover that.
  const [[x0, y0], [x1, y1]] = points, centred = shape.kind === "line" && x0 - x1 > Math.abs(y1 - y0);
  const at = centred ? [(x0 + x1) / 2, Math.max(y0, y1) + 14 * pen.unit] : points.reduce((a, b) => (b[1] < a[1] ? b : a));
  pen.label(shape.name, at, yellow, { suffix: `: ${tally(shape, true)}`, centred });
}

export function drawSketch(pen, { kind }, points) {
  if (points.length > 1) trace(pen, kind, points, white, 0.2, true);
  for (const [x, y] of points) {
    const handle = new Path2D();
    handle.arc(x, y, 5 * pen.unit, 0, 2 * Math.PI);
    pen.stroke(handle, css(white));
    pen.fill(handle, css(yellow));
  }
}

function trace(pen, kind, points, rgb, tint, labelled) {
  const path = outline(points, kind === "zone");
  pen.fill(path, `rgb(${rgb.join(" ")} / ${tint})`);
  pen.stroke(path, css(rgb));
  if (kind === "zone") return;
  // The arrow shows which way is in: to the right of someone who walks from the first end to the second.
  const [[x0, y0], [x1, y1]] = points, step = ((labelled ? 1 : 0.5) * pen.unit) / (Math.hypot(x1 - x0, y1 - y0) || 1);
  const dx = (x1 - x0) * step, dy = (y1 - y0) * step;
  const at = (along, across) => [(x0 + x1) / 2 + along * dx - across * dy, (y0 + y1) / 2 + along * dy + across * dx];
  pen.stroke(outline([at(0, 0), at(0, 24), at(-6, 17), at(0, 24), at(6, 17)]), css(rgb));
  if (labelled) pen.label("in", at(0, 40), rgb, { centred: true });
}

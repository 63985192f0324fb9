// What a tile's canvas shows: the picture, its masks, zones and lines, and the gesture under way.

import { colour, drawMask } from "./masks.js";
import { Pen } from "./pen.js";
import { drawShape, drawSketch } from "./shapes.js";

// fit says where a frame lies in an area that it is centred in.
export function fit(frame, area) {
  const scale = Math.min(area.width / frame.width, area.height / frame.height);
  return { scale, left: (area.width - frame.width * scale) / 2, top: (area.height - frame.height * scale) / 2 };
}

export function draw({ canvas, picture, result, objects, shapes, sketch, gestures }) {
  const context = canvas.getContext("2d");
  context.reset();
  if (!picture || !canvas.width) return;
  const { scale, left, top } = fit(result, canvas), pen = new Pen(context);
  const place = ([x, y]) => [left + x * scale, top + y * scale];
  const placeShare = ([x, y]) => place([x * result.width, y * result.height]);
  const masked = result.objects.filter((object) => object.mask).sort((a, b) => b.area - a.area);

  context.setTransform(scale, 0, 0, scale, left, top);
  context.drawImage(picture, 0, 0, result.width, result.height);
  for (const object of masked) drawMask(context, object, Math.min(scale / pen.unit, 1), object.id === objects.selected?.id);
  context.resetTransform();
  for (const shape of shapes) if (shape.name !== sketch?.name) drawShape(pen, shape, shape.points.map(placeShare));
  for (const { id, name, box } of masked) pen.label(name, place(box), colour(id));
  if (sketch) drawSketch(pen, sketch, sketch.preview(gestures.box).map(placeShare));
  for (const { from, to, off } of [...objects.marks, !sketch && gestures.box].filter(Boolean)) {
    const [x, y] = place(from), path = new Path2D();
    if (to) path.rect(x, y, place(to)[0] - x, place(to)[1] - y);
    else path.arc(x, y, 6 * pen.unit, 0, 2 * Math.PI);
    pen.stroke(path, off ? "#ff8a80" : "#fff");
  }
  if (gestures.crosshair) {
    const [x, y] = place(gestures.crosshair), arm = (gestures.byFinger ? 48 : 12) * pen.unit;
    pen.stroke(new Path2D(`M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`), "#fff");
  }
}

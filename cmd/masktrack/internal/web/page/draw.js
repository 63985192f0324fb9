// What a tile's canvas shows: the picture, its masks and names, and the gesture under way.

import { colour, css, drawMask } from "./masks.js";

// fit says where a frame lies in an area that it is centred in.
export function fit(frame, area) {
  const scale = Math.min(area.width / frame.width, area.height / frame.height);
  return { scale, left: (area.width - frame.width * scale) / 2, top: (area.height - frame.height * scale) / 2 };
}

export function draw({ canvas, picture, result, selected, marks, gestures }) {
  const context = canvas.getContext("2d");
  context.reset();
  if (!picture || !canvas.width) return;
  const { scale, left, top } = fit(result, canvas), unit = devicePixelRatio;
  const place = ([x, y]) => [left + x * scale, top + y * scale];
  const objects = result.objects.filter((object) => object.mask).sort((a, b) => b.area - a.area);

  context.setTransform(scale, 0, 0, scale, left, top);
  context.drawImage(picture, 0, 0, result.width, result.height);
  for (const object of objects) drawMask(context, object, Math.min(scale / unit, 1), object.id === selected);
  context.resetTransform();
  for (const object of objects) drawName(context, object, place(object.box), unit);
  for (const { from, to, off } of [...marks, gestures.box].filter(Boolean)) {
    const [x, y] = place(from), path = new Path2D();
    if (to) path.rect(x, y, place(to)[0] - x, place(to)[1] - y);
    else path.arc(x, y, 6 * unit, 0, 2 * Math.PI);
    drawLine(context, path, off ? "#ff8a80" : "#fff", unit);
  }
  if (gestures.crosshair) {
    const [x, y] = place(gestures.crosshair), arm = 12 * unit;
    drawLine(context, new Path2D(`M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`), "#fff", unit);
  }
}

function drawName(context, { id, name }, [x, y], unit) {
  const letters = [...name], text = letters.length > 32 ? `${letters.slice(0, 31).join("")}…` : name;
  context.font = `600 ${12 * unit}px system-ui, sans-serif`;
  const width = context.measureText(text).width + 10 * unit, height = 18 * unit, [r, g, b] = colour(id);
  x = Math.max(Math.min(x, context.canvas.width - width), 0);
  y = Math.max(y - height - 2 * unit, 0);
  context.fillStyle = css([r, g, b]);
  context.beginPath();
  context.roundRect(x, y, width, height, 4 * unit);
  context.fill();
  context.fillStyle = 0.299 * r + 0.587 * g + 0.114 * b > 115 ? "#000" : "#fff";
  context.fillText(text, x + 5 * unit, y + 13 * unit);
}

// drawLine edges a line with black, so that it shows on any picture.
function drawLine(context, path, style, unit) {
  Object.assign(context, { strokeStyle: "#000", lineWidth: 4 * unit }).stroke(path);
  Object.assign(context, { strokeStyle: style, lineWidth: 2 * unit }).stroke(path);
}

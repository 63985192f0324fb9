// The panel's list of zones and lines, and the form that takes the panel's place while one is drawn or changed.

import { call, cameraPath, revise } from "./api.js";
import { askToConfirm } from "./dialogs.js";
import { $, changed, clone, rowsIn, setText } from "./dom.js";
import { listOf, tally } from "./shapes.js";
import { Sketch } from "./sketch.js";

const form = $("#sketch"), fields = form.elements;
const hints = {
  zone: [
    "Click on each corner, and on the first again. Or drag a box. It is where feet and wheels go, so draw it on the ground.",
    "Drag a corner, or all of it. A click adds a corner. To remove one, drag it onto another.",
  ],
  line: ["Click on its two ends, or drag from one to the other.", "Drag an end, or all of it. The arrow shows which way counts as in."],
};
let tile = null;
let saving = false;

const showRows = rowsIn($("#shapes"), {
  key: ({ name }) => name,
  make: () => clone("#shape"),
  fill(row, shape) {
    row.dataset.kind = shape.kind;
    setText($("b", row), shape.name);
    setText($("span", row), tally(shape));
    Object.assign($("button", row), { ariaLabel: `Change ${shape.name}`, onclick: () => beginSketch(shape) });
  },
});

export function showShapes(chosen) {
  tile = chosen;
  const { shapes, sketch, camera, objects, result } = tile;
  showRows(shapes);
  $("#no-shapes").hidden = shapes.length > 0;
  $("#uncounted").hidden = shapes.length === 0 || objects.all.length > 0 || Boolean(camera.follow) || camera.private;
  $("#draw-zone").disabled = $("#draw-line").disabled = !result && !tile.live;
  if (!sketch) return;
  setText($("#sketch-hint"), hints[sketch.kind][Number(sketch.closed)]);
  $("#undo").disabled = !sketch.undoable;
  $("#turn").disabled = !sketch.complete;
  $("#save").disabled = !sketch.complete || saving;
}

function unusedName(kind) {
  for (let n = 1; ; n++) if (!tile.shapes.some(({ name }) => name === `${kind} ${n}`)) return `${kind} ${n}`;
}

function beginSketch(shape) {
  const { kind, name, objects, anchor, loiter_ms: loiter } = shape;
  fields.name.value = name ?? unusedName(kind);
  fields.objects.value = objects ?? "";
  fields.anchor.value = anchor === "mask" ? anchor : "";
  fields.loiter.value = loiter === undefined ? "" : loiter / 1000;
  form.dataset.kind = kind;
  setText($("#sketch-title"), name ? `Change the ${kind}` : `New ${kind}`);
  setText($(".fault", form), "");
  $("#saved").hidden = !name;
  setSketch(new Sketch(tile, shape, () => {
    if (matchMedia("(pointer: coarse)").matches) return; // its keyboard would cover the picture
    fields.name.focus();
    fields.name.select();
  }));
  $("#panel").scrollTop = 0;
  tile.canvas.focus();
}

export function endSketch() {
  if (!tile?.sketch) return;
  setSketch(null);
  tile.element.scrollIntoView({ block: "nearest" });
}

function setSketch(sketch) {
  tile.sketch = sketch;
  tile.element.classList.toggle("sketching", Boolean(sketch));
  form.hidden = !sketch;
  tile.refresh();
}

// store puts a shape, or nothing, in place of the sketch's. It reads the others afresh, as someone else may be drawing too.
async function store(change) {
  const owner = tile, { sketch } = tile, path = `${cameraPath(tile.name)}/zones`;
  const layout = await revise(path, (stored) => {
    const shapes = stored[listOf(sketch.kind)], i = shapes.findIndex(({ name }) => name === sketch.name);
    shapes.splice(i < 0 ? shapes.length : i, 1, ...(change ? [{ ...shapes[i], ...change }] : []));
  });
  owner.setCamera({ ...owner.camera, ...layout });
  changed();
  if (tile.sketch === sketch) leave();
}

function leave() {
  endSketch();
  $("#panel").focus();
}

form.onsubmit = async (event) => {
  event.preventDefault();
  const { name, objects, anchor, loiter } = fields;
  saving = $("#save").disabled = true;
  try {
    await store({
      name: name.value.trim(), points: tile.sketch.points, objects: objects.value.trim() || undefined, anchor: anchor.value || undefined,
      loiter_ms: loiter.value ? Math.round(loiter.value * 1000) : undefined,
    });
  } catch (error) {
    setText($(".fault", form), error.message);
  }
  saving = false;
  tile.refresh();
};
$("#draw-zone").onclick = () => beginSketch({ kind: "zone" });
$("#draw-line").onclick = () => beginSketch({ kind: "line" });
$("#undo").onclick = () => tile.sketch.undo();
$("#turn").onclick = () => tile.sketch.turn();
$("#abandon").onclick = leave;
$("#reset-counts").onclick = () => {
  const { name } = tile.sketch, path = `${cameraPath(tile.name)}/counts?${new URLSearchParams({ zone: name })}`;
  askToConfirm(`Reset the counts of ${name}?`, "They start again from 0", "Reset", () => call("DELETE", path));
};
$("#delete-shape").onclick = () => {
  const { sketch } = tile;
  askToConfirm(`Delete ${sketch.name}?`, "Its counts are forgotten", "Delete", () => tile.sketch === sketch && store(null));
};

// The panel beside the wall, for the chosen camera.

import { call, cameraPath, command } from "./api.js";
import { askToConfirm } from "./dialogs.js";
import { $, arrange, attempt, clone, counted, notify, setText } from "./dom.js";
import { colour, css } from "./masks.js";

let tile = null;
let rows = new Map(); // by object id

export const chosen = () => tile;

export function choose(next) {
  if (next === tile) return;
  tile?.element.classList.remove("chosen");
  tile?.element.removeEventListener("refreshed", refresh);
  tile?.select(0);
  tile = next;
  rows = new Map();
  $("#panel").hidden = !tile;
  if (!tile) return;
  tile.element.classList.add("chosen");
  tile.element.addEventListener("refreshed", refresh);
  refresh();
}

export function startRenaming() {
  const row = rows.get(tile.selected);
  if (!row) return;
  $("input", row).focus();
  $("input", row).select();
}

function refresh() {
  const { camera, result, objects } = tile;
  const facts = [camera.private && "Private", result && `${result.width}×${result.height}`];
  if (camera.state === "running") {
    facts.push(`${camera.input_rate.toFixed(0)} fps`, objects.length && `${camera.tracked_rate.toFixed(1)} tracked/s`);
  }
  setText($("#camera-name"), camera.name);
  setText($("#camera-address"), camera.address);
  setText($("#camera-worker"), camera.worker && `on ${camera.worker}`);
  setText($("#camera-facts"), facts.filter(Boolean).join(" · "));
  setText($("#followed"), camera.follow);
  $("#following").hidden = !camera.follow;
  $("#no-objects").hidden = objects.length > 0;
  $("#drop-all").disabled = objects.length === 0;

  rows = new Map(objects.map((object) => [object.id, fill(rows.get(object.id) ?? newRow(tile, object.id), object)]));
  arrange($("#objects"), [...rows.values()]);
}

function fill(row, { id, name, visible }) {
  const input = $("input", row);
  if (row.dataset.name !== name) {
    row.dataset.name = input.value = name;
    input.ariaLabel = `Name of object ${id}`;
    $(".swatch", row).ariaLabel = `Select ${name}`;
    $(".drop", row).ariaLabel = `Drop ${name}`;
  }
  $(".swatch", row).ariaPressed = id === tile.selected;
  $("span", row).hidden = visible;
  return row;
}

function newRow(owner, id) {
  const row = clone("#object"), input = $("input", row);
  $(".swatch", row).style.background = css(colour(id));
  $(".swatch", row).onclick = () => owner.select(owner.selected === id ? 0 : id);
  $(".drop", row).onclick = () => {
    owner.drop(row.dataset);
    $("#panel").focus();
  };
  input.onfocus = () => owner.select(id);
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape") input.value = row.dataset.name;
    if (key === "Enter" && !isComposing) setTimeout(() => owner.canvas.focus());
  };
  input.onchange = async () => {
    const { name } = row.dataset, to = input.value.trim();
    if (!to || to === name || !(await owner.send(`rename ${name}`, { op: "rename", name, to }))) input.value = name;
  };
  return row;
}

const follow = (text) => attempt(`change what ${tile.name} follows`, call("PATCH", cameraPath(tile.name), { follow: text }));

async function find(text) {
  if (tile.camera.state !== "running") return notify(`${tile.name} is not live, so there is nothing to look at.`, true);
  const { name } = tile, button = $("#find"), label = button.textContent;
  Object.assign(button, { disabled: true, textContent: "Looking…" });
  const reply = await tile.send(`find ${text}`, { op: "find", text });
  Object.assign(button, { disabled: false, textContent: label });
  if (reply) notify(`Found ${reply.found ? counted(reply.found, "object") : "nothing"} for “${text}” on ${name}${reply.note ? `: ${reply.note}` : ""}`);
}

$("#words").onsubmit = (event) => {
  event.preventDefault();
  (event.submitter?.id === "follow" ? follow : find)($("#phrase").value.trim());
};
$("#unfollow").onclick = () => follow("");
$("#drop-all").onclick = () => {
  const camera = tile.name;
  askToConfirm(`Drop everything on ${camera}?`, "Drop all", () => command({ op: "drop", camera }));
};
$("#remove").onclick = () => {
  const camera = tile.name;
  askToConfirm(`Remove ${camera}?`, "Remove", () => call("DELETE", cameraPath(camera)));
};

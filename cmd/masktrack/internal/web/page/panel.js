// The panel beside the wall, for the chosen camera.

import { call, cameraPath, command } from "./api.js";
import { askToEdit } from "./cameras.js";
import { askToConfirm } from "./dialogs.js";
import { $, attempt, clone, counted, notify, rowsIn, setText } from "./dom.js";
import { colour, css } from "./masks.js";
import { endSketch, showShapes } from "./zones.js";

let tile = null;
let rows = new Map(); // by object

export const chosen = () => tile;

export function choose(next) {
  if (next === tile) return;
  endSketch();
  tile?.element.classList.remove("chosen");
  tile?.element.removeEventListener("refreshed", refresh);
  tile?.objects.select(null);
  tile = next;
  $("#panel").hidden = !tile;
  if (!tile) return;
  tile.element.classList.add("chosen");
  tile.element.addEventListener("refreshed", refresh);
  refresh();
}

export function startRenaming() {
  const row = rows.get(tile.objects.selected);
  if (!row) return;
  $("input", row).focus();
  $("input", row).select();
}

const showObjects = rowsIn($("#objects"), { make: (object) => newRow(tile, object), fill });

function refresh() {
  const { camera, result, status } = tile, objects = tile.objects.all;
  const facts = [camera.private && "Private", result && `${result.width}×${result.height}`];
  if (tile.live) facts.push(`${camera.input_rate.toFixed(0)} fps`, objects.length && `${camera.tracked_rate.toFixed(1)} tracked/s`);
  setText($("#camera-name"), camera.name);
  setText($("#camera-trouble"), status.word !== "Live" && status.cause ? `${status.word}: ${status.cause}` : "");
  setText($("#camera-address"), camera.address);
  setText($("#camera-facts"), [...facts, camera.worker && `on ${camera.worker}`].filter(Boolean).join(" · "));
  setText($("#followed"), camera.follow);
  $("#following").hidden = !camera.follow;
  $("#no-objects").hidden = objects.length > 0;
  $("#drop-all").disabled = objects.length === 0;
  rows = showObjects(objects);
  showShapes(tile);
}

function fill(row, object) {
  const { id, name, visible } = object, input = $("input", row);
  if (row.dataset.name !== name) {
    if (input.value === (row.dataset.name ?? "")) { // and not what the user has typed since
      input.value = name;
      if (input === document.activeElement) input.select();
    }
    row.dataset.name = name;
    input.ariaLabel = id ? `Name of object ${id}` : "Name of the new object";
    $(".swatch", row).style.background = id ? css(colour(id)) : "";
    $(".swatch", row).ariaLabel = `Select ${name}`;
    $(".drop", row).ariaLabel = `Drop ${name}`;
  }
  $(".swatch", row).ariaPressed = object === tile.objects.selected;
  $("span", row).hidden = visible;
}

function newRow({ objects, canvas }, object) {
  const row = clone("#object"), input = $("input", row);
  $(".swatch", row).onclick = () => objects.select(objects.selected === object ? null : object);
  $(".drop", row).onclick = () => {
    objects.drop(object);
    $("#panel").focus();
  };
  input.onfocus = () => objects.select(object);
  input.onkeydown = ({ key, isComposing }) => {
    if (key === "Escape") input.value = object.name;
    if (key === "Enter" && !isComposing) setTimeout(() => canvas.focus());
  };
  input.onchange = async () => {
    const to = (input.value = input.value.trim());
    if (!to || !(await objects.rename(object, to))) input.value = object.name;
  };
  return row;
}

const follow = (text) => attempt(`change what ${tile.name} follows`, call("PATCH", cameraPath(tile.name), { follow: text }));

async function find(text) {
  if (!tile.live) return notify(`${tile.name} is not live, so there is nothing to look at.`, true);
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
$("#follow-people").onclick = () => follow("person");
$("#edit").onclick = () => askToEdit(tile.camera);
$("#drop-all").onclick = () => {
  const camera = tile.name;
  askToConfirm(`Drop everything on ${camera}?`, "Its objects are forgotten", "Drop all", () => command({ op: "drop", camera }));
};
$("#remove").onclick = () => {
  const camera = tile.name;
  askToConfirm(`Remove ${camera}?`, "Its objects, zones and events are forgotten", "Remove", () => call("DELETE", cameraPath(camera)));
};

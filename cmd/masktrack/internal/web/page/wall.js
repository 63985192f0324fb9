// The tiles: which there are, which the filter shows, how they are laid out, and which is chosen.

import { $, arrange, counted, setText } from "./dom.js";
import { feed } from "./feed.js";
import { choose, chosen, startRenaming } from "./panel.js";
import { Tile } from "./tile.js";
import { endSketch } from "./zones.js";

const comfortable = 300, narrowest = 115; // a tile's width, where the page chooses and where the user does
const wall = $("#wall");
let tiles = new Map(); // by camera id, in the wall's order
let awaited = null; // the name of a camera to go to, once it is listed

const viewport = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) tiles.get(target.dataset.id)?.setInView(isIntersecting);
}, { root: wall });

function newTile(id) {
  const tile = new Tile();
  tile.element.dataset.id = id;
  // A finger that only scrolls over a tile does neither.
  for (const type of ["click", "focusin"]) tile.element.addEventListener(type, () => choose(tile), { capture: true });
  tile.element.addEventListener("keydown", (event) => key(tile, event));
  $(".enlarge", tile.element).onclick = () => enlarge(tile);
  viewport.observe(tile.element);
  return tile;
}

function enlarge(tile, enlarged = !tile.element.classList.contains("enlarged")) {
  tile.element.classList.toggle("enlarged", enlarged);
  $(".enlarge", tile.element).ariaPressed = enlarged;
  tile.element.scrollIntoView({ block: "nearest" });
}

function showPanel(shown) {
  if (!shown) endSketch();
  $("#show-panel").ariaPressed = shown;
  localStorage.setItem("panel", shown);
  layOut();
  return $("#panel");
}

function key(tile, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const { objects, sketch } = tile;
  const act = {
    e: () => enlarge(tile),
    p: () => showPanel(true).focus(),
    f2: () => showPanel(true) && startRenaming(),
    backspace: () => sketch?.undo(),
    escape: () => {
      if (sketch) endSketch();
      else if (objects.selected) objects.select(null);
      else enlarge(tile, false);
    },
  }[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  act();
}

// layOut also sees that the panel is for a camera that the filter shows, or for none.
function layOut(wanted = chosen()) {
  const filter = $("#filter").value.trim(), all = [...tiles.values()];
  for (const { name, element } of all) element.hidden = !name.toLowerCase().includes(filter.toLowerCase());
  const shown = all.filter(({ element }) => !element.hidden);
  choose(shown.includes(wanted) ? wanted : shown[0] ?? null);
  for (const tile of all) if (tile !== chosen() && tile.element.classList.contains("enlarged")) enlarge(tile, false);
  wall.hidden = shown.length === 0;
  $("#no-match").hidden = shown.length > 0 || all.length === 0;
  setText($("#unmatched"), filter);
  if (wall.clientWidth > 0) setColumns(shown.length);
}

function setColumns(count) {
  const { clientWidth: width, clientHeight: height } = wall, options = [...$("#columns").options];
  // What was chosen on a wider screen is kept for that one.
  for (const option of options) option.disabled = option.value > Math.max(width / narrowest, 1);
  const asked = options.findLast(({ disabled, value }) => !disabled && +value <= +localStorage.getItem("columns"));
  if (!asked.selected) asked.selected = true;
  // The fewest columns that show every tile, unless tiles would get too small: then the wall scrolls.
  const fits = (columns) => Math.ceil(count / columns) * ((width / columns - 12) * 9 / 16 + 50) <= height;
  let columns = 1;
  while (columns < Math.min(Math.floor(width / comfortable), count) && !fits(columns)) columns++;
  wall.style.setProperty("--columns", asked.value || columns);
}

export function goTo(name) {
  awaited = name;
}

export function showCameras(cameras) {
  const before = tiles;
  tiles = new Map(cameras.map(({ id }) => [id, before.get(id) ?? newTile(id)]));
  for (const [id, tile] of before) {
    if (tiles.has(id)) continue;
    viewport.unobserve(tile.element);
    tile.setInView(false);
  }
  for (const camera of cameras) tiles.get(camera.id).setCamera(camera);
  arrange(wall, [...tiles.values()].map((tile) => tile.element));
  $("#wall-tools").hidden = tiles.size === 0;
  const arrived = [...tiles.values()].find(({ name }) => name === awaited);
  if (arrived) [awaited, $("#filter").value] = [null, ""];
  layOut(arrived);
  arrived?.element.scrollIntoView({ block: "nearest" });
}

// summary counts as live only the cameras that have video, and are tracked.
export function summary() {
  const all = [...tiles.values()], having = (state) => all.filter((tile) => tile.camera.state === state);
  if (all.length === 0) return "";
  if (having("offline").length > 0) return "Not connected";
  const live = having("running").filter(({ status }) => status.word === "Live" || !status.grave).length;
  const ailing = ["overloaded", "failing"].filter((state) => having(state).length > 0).map((state) => `${having(state).length} ${state}`);
  const objects = all.reduce((sum, tile) => sum + tile.objects.all.length, 0);
  return [`${live} of ${counted(all.length, "camera")} live`, ...ailing, counted(objects, "object")].join(" · ");
}

$("#panel").addEventListener("keydown", ({ key }) => key === "Escape" && chosen().canvas.focus());
$("#show-panel").ariaPressed = localStorage.getItem("panel") ?? true;
$("#show-panel").onclick = () => showPanel($("#show-panel").ariaPressed !== "true");
$("#filter").oninput = () => layOut();
$("#show-all").onclick = () => {
  $("#filter").value = "";
  layOut();
};
$("#columns").onchange = () => {
  localStorage.setItem("columns", $("#columns").value);
  layOut();
};
addEventListener("resize", () => layOut());
feed(() => [...tiles.values()]);

// Keeps the wall in step with the server's list of cameras. It holds no connection open, so any number of tabs can
// share a browser's six, and a restart of the server needs no recovery.

import { call, setToken, token } from "./api.js";
import { askForCameras, askForToken } from "./dialogs.js";
import { $, arrange, counted, setText } from "./dom.js";
import { feed } from "./feed.js";
import { choose, chosen, startRenaming } from "./panel.js";
import { Tile } from "./tile.js";

const wall = $("#wall");
let tiles = new Map(); // by camera name, in the wall's order
let justAdded = null;

const viewport = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) tiles.get(target.dataset.camera)?.setInView(isIntersecting);
}, { root: wall });

function newTile(name) {
  const tile = new Tile(name);
  tile.element.dataset.camera = name;
  for (const type of ["pointerdown", "focusin"]) tile.element.addEventListener(type, () => choose(tile));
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
  $("#show-panel").ariaPressed = shown;
  localStorage.setItem("panel", shown);
  layOut();
  return $("#panel");
}

function key(tile, event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const act = {
    e: () => enlarge(tile),
    p: () => showPanel(true).focus(),
    f2: () => showPanel(true) && startRenaming(),
    delete: () => tile.selection && tile.drop(tile.selection),
    escape: () => (tile.selection ? tile.select(0) : enlarge(tile, false)),
  }[event.key.toLowerCase()];
  if (!act) return;
  event.preventDefault();
  act();
}

function layOut() {
  const filter = $("#filter").value.trim().toLowerCase();
  let count = 0;
  for (const { name, element } of tiles.values()) {
    element.hidden = !name.toLowerCase().includes(filter);
    if (element.hidden) element.classList.remove("enlarged");
    else count++;
  }
  // The fewest columns that show every tile, unless tiles would get too small: then the wall scrolls.
  const { clientWidth: width, clientHeight: height } = wall, most = Math.max(Math.floor(width / 300), 1);
  const fits = (columns) => Math.ceil(count / columns) * ((width / columns - 12) * 9 / 16 + 50) <= height;
  let columns = 1;
  while (columns < Math.min(most, count) && !fits(columns)) columns++;
  wall.style.setProperty("--columns", $("#columns").value || columns);
}

function show(cameras) {
  const before = tiles;
  tiles = new Map(cameras.map(({ name }) => [name, before.get(name) ?? newTile(name)]));
  for (const [name, tile] of before) {
    if (tiles.has(name)) continue;
    viewport.unobserve(tile.element);
    tile.setInView(false);
  }
  for (const camera of cameras) tiles.get(camera.name).camera = camera;
  arrange(wall, [...tiles.values()].map((tile) => tile.element));
  choose(tiles.get(justAdded) ?? tiles.get(chosen()?.name) ?? tiles.values().next().value ?? null);
  wall.hidden = $("#filter").hidden = $("#columns").hidden = $("#show-panel").hidden = tiles.size === 0;
  $("#empty").hidden = tiles.size > 0;
  layOut();
  if (tiles.has(justAdded)) {
    chosen().element.scrollIntoView({ block: "nearest" });
    justAdded = null;
  }
  const live = cameras.filter(({ state }) => state === "running").length;
  const objects = [...tiles.values()].reduce((sum, tile) => sum + tile.objects.length, 0);
  setText($("#summary"), tiles.size ? `${live} of ${counted(tiles.size, "camera")} live · ${counted(objects, "object")}` : "");
}

// poll returns what the banner is to say.
async function poll() {
  try {
    const { status, error } = await call("GET", "status", undefined, 5);
    show((await call("GET", "cameras")).cameras);
    if (status === "failing") return `This worker cannot track: ${error}`;
    return status === "loading" && tiles.size ? "The model is loading. This worker takes cameras when it is ready." : "";
  } catch (error) {
    if (error.status !== 401) return `Reconnecting: ${error.message}`;
    show([]);
    $("#empty").hidden = true;
    askForToken();
    return "";
  }
}

$("#add").onclick = $("#add-first").onclick = () => askForCameras(({ name }) => (justAdded = name));
$("#sign-out").onclick = () => {
  setToken(null);
  location.reload();
};
$("#panel").addEventListener("keydown", ({ key }) => key === "Escape" && chosen().canvas.focus());
$("#show-panel").ariaPressed = localStorage.getItem("panel") ?? true;
$("#show-panel").onclick = () => showPanel($("#show-panel").ariaPressed !== "true");
$("#filter").oninput = layOut;
$("#columns").value = localStorage.getItem("columns") ?? "";
$("#columns").onchange = () => {
  localStorage.setItem("columns", $("#columns").value);
  layOut();
};
addEventListener("resize", layOut);

feed(() => [...tiles.values()]);
for (let wake; ; ) {
  const due = new Promise((resolve) => setTimeout((wake = resolve), 1000));
  document.addEventListener("changed", wake);
  setText($("#banner"), await poll());
  $("#sign-out").hidden = !token();
  for (const tile of tiles.values()) tile.refresh();
  await due;
  document.removeEventListener("changed", wake);
}

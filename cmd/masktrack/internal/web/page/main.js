// Keeps the page in step with the server's list of cameras. The wall holds no connection open, so any number of tabs can
// share a browser's six, and a restart of the server needs no recovery.

import { call, setToken, token } from "./api.js";
import { askForCameras } from "./cameras.js";
import { askForToken } from "./dialogs.js";
import { $, changed, setText } from "./dom.js";
import { offerCameras, showEvents } from "./events.js";
import { goTo, showCameras, summary } from "./wall.js";

let cameras = [];

function showView() {
  const shown = location.hash === "#events" ? "events" : "cameras";
  for (const view of ["cameras", "events"]) {
    $(`#${view}-view`).hidden = view !== shown;
    $(`#to-${view}`).ariaCurrent = view === shown ? "page" : null;
  }
  showEvents();
  changed();
}

// poll returns what the banner is to say.
async function poll() {
  try {
    const { status, error } = await call("GET", "status", undefined, 5);
    ({ cameras } = await call("GET", "cameras"));
    $("#empty").hidden = cameras.length > 0;
    if (status === "failing") return `This worker cannot track: ${error}`;
    return status === "loading" && cameras.length ? "The model is loading. This worker takes cameras when it is ready." : "";
  } catch (error) {
    $("#empty").hidden = true;
    cameras = error.status === 401 ? [] : cameras.map((camera) => ({ ...camera, state: "offline", error: "" }));
    if (error.status !== 401) return `Reconnecting: ${error.message}`;
    askForToken();
    return "";
  }
}

$("#add").onclick = $("#add-first").onclick = () => askForCameras(({ name }) => {
  location.hash = "cameras";
  goTo(name);
});
$("#sign-out").onclick = () => {
  setToken(null);
  location.reload();
};
addEventListener("hashchange", showView);

showView();
for (let wake; ; ) {
  const due = new Promise((resolve) => setTimeout((wake = resolve), 1000));
  document.addEventListener("changed", wake);
  setText($("#banner"), await poll());
  showCameras(cameras);
  offerCameras(cameras);
  setText($("#summary"), summary());
  $("#sign-out").hidden = !token();
  await due;
  document.removeEventListener("changed", wake);
}

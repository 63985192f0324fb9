// The list of events, newest first. It holds a stream open only while it is on show, and resumes after the last event that it had.

import { call, listen } from "./api.js";
import { discard, newCard } from "./cards.js";
import { $, attempt, rowsIn, setText, sleep } from "./dom.js";
import { shapesOf } from "./shapes.js";

const pageSize = 48;
const spare = 250; // events that may come before the oldest on show give way
const sieve = $("#sieve"), list = $("#event-list");

let listing = null; // {filter, latest, room, more}, for as long as the filter stays
let connection = new AbortController();

function filter() {
  const fields = Object.fromEntries([...new FormData(sieve)].map(([name, value]) => [name, name === "class" ? value.trim() : value]));
  fields.until &&= new Date(fields.until).toISOString();
  return new URLSearchParams(Object.entries(fields).filter(([, value]) => value)).toString();
}

// showEvents connects or disconnects, as the list comes into view or goes.
export function showEvents() {
  connection.abort();
  if ($("#events-view").hidden) listing = null;
  if ($("#events-view").hidden || document.hidden) return;
  if (listing?.filter !== filter()) {
    listing = { filter: filter(), latest: null, room: spare, more: false };
    for (const card of [...list.children]) discard(card);
    $("#no-events").hidden = $("#older").hidden = true;
  }
  connection = new AbortController();
  follow(listing, connection.signal);
}

async function follow(mine, signal) {
  while (!signal.aborted) {
    try {
      mine.latest ??= (await fetchOlder(mine, signal)).latest;
      if (sieve.elements.until.value) return setState("");
      await listen(`events/stream?after=${mine.latest}&${mine.filter}`, signal, (lines) => {
        const events = lines.filter(({ event }) => event);
        mine.latest = events.at(-1)?.event ?? mine.latest;
        list.prepend(...events.reverse().map(newCard));
        tidy();
        setState("Live");
      });
    } catch (error) {
      if (!signal.aborted) setState(`Not connected: ${error.message}`);
      await sleep(1000);
    }
  }
}

async function fetchOlder(mine, signal) {
  const oldest = list.lastElementChild?.dataset.event;
  const page = await call("GET", `events?limit=${pageSize}&${oldest ? `before=${oldest}&` : ""}${mine.filter}`);
  signal.throwIfAborted();
  if (oldest !== list.lastElementChild?.dataset.event) return page; // that one has given way meanwhile
  list.append(...page.events.map(newCard));
  Object.assign(mine, { more: page.more, room: list.children.length + spare });
  tidy();
  return page;
}

function tidy() {
  for (const card of [...list.children].slice(listing.room)) {
    discard(card);
    listing.more = true;
  }
  $("#older").hidden = !listing.more;
  $("#no-events").hidden = list.children.length > 0;
  setText($("#no-events h2"), listing.filter ? "No events match" : "No events yet");
  $("#no-events p").hidden = Boolean(listing.filter);
}

function setState(text) {
  setText($("#events-state"), text);
  $("#events-state").classList.toggle("good", text === "Live");
}

const optionsIn = (select) => rowsIn(select, {
  key: ({ id }) => id,
  make: () => new Option(),
  fill(option, { name, text = name }) {
    option.value = name;
    setText(option, text);
  },
});
const showCameras = optionsIn(sieve.elements.camera), showZones = optionsIn(sieve.elements.zone);
let offered = [];

// offerCameras has the filter offer these cameras, and the zones and lines of the one that is chosen.
export function offerCameras(cameras) {
  offered = cameras;
  showCameras([{ id: null, name: "", text: "All cameras" }, ...cameras]);
  const meant = cameras.filter(({ name }) => [name, ""].includes(sieve.elements.camera.value));
  const names = new Set(meant.flatMap(shapesOf).map(({ name }) => name));
  showZones([{ id: null, name: "", text: "All zones" }, ...[...names].sort().map((name) => ({ id: name, name }))]);
  if (listing && listing.filter !== filter()) showEvents();
}

sieve.oninput = () => offerCameras(offered);
sieve.onsubmit = (event) => event.preventDefault();
$("#older").onclick = () => {
  const { signal } = connection;
  attempt("list older events", fetchOlder(listing, signal).catch((error) => signal.aborted || Promise.reject(error)));
};
document.addEventListener("visibilitychange", showEvents);

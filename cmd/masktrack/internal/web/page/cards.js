// An event in the list. Its snapshot needs the token, so it is fetched, when the card comes into view.

import { call } from "./api.js";
import { $, clone, setText, sleep } from "./dom.js";

const causes = { hidden: "lost from sight", dropped: "no longer tracked", ended: "the video ended", changed: "the zone changed" };
const clock = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", hour: "numeric", minute: "2-digit", second: "2-digit" });

function span(nanoseconds) {
  const seconds = Math.round(nanoseconds / 1e9);
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

// sentence sets names apart, so that one that runs from right to left turns nothing else round.
function sentence({ type, name, zone, direction, duration, cause }) {
  const [who, where] = [name, zone].map((text) => Object.assign(document.createElement("b"), { textContent: text, dir: "auto" }));
  return {
    left: [who, " left ", where, ` after ${span(duration)}${cause in causes ? ` (${causes[cause]})` : ""}`],
    crossed: [who, " crossed ", where, `, going ${direction}`],
    loitering: [who, " has been in ", where, ` for ${span(duration)}`],
    reset: ["The counts of ", where, " were reset"],
  }[type] ?? [who, ` ${type} `, where];
}

const viewport = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) fetchSnapshot(target);
}, { root: $("#events-view"), rootMargin: "200px" });

export function newCard(event) {
  const card = clone("#event"), button = $(".snapshot", card);
  card.dataset.event = event.event;
  $(".what", card).append(...sentence(event));
  setText($(".where", card), event.camera);
  Object.assign($("time", card), { dateTime: event.time, textContent: clock.format(new Date(event.time)) });
  if (event.snapshot) viewport.observe(card);
  else setText(button, "No picture");
  button.onclick = () => {
    $("#snapshot-dialog img").src = $("img", card).src;
    setText($("#snapshot-title"), [".what", ".where", "time"].map((part) => $(part, card).textContent).join(" · "));
    $("#snapshot-dialog").showModal();
  };
  return card;
}

async function fetchSnapshot(card) {
  viewport.unobserve(card);
  try {
    const picture = await call("GET", `events/${card.dataset.event}/snapshot`);
    if (!card.isConnected) return;
    Object.assign($("img", card), { src: URL.createObjectURL(picture), hidden: false });
    $(".snapshot", card).disabled = false;
  } catch (error) {
    if (error.status === 404) return setText($(".snapshot", card), "No picture");
    await sleep(2000);
    if (card.isConnected) viewport.observe(card);
  }
}

export function discard(card) {
  viewport.unobserve(card);
  URL.revokeObjectURL($("img", card)?.src);
  card.remove();
}

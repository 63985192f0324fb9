// Small helpers for the document. Text only ever enters it as text.

export const $ = (selector, within = document) => within.querySelector(selector);

export const clone = (template) => $(template).content.firstElementChild.cloneNode(true);

// setText leaves the same text alone, so that it stays selected and is not read aloud again.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// arrange gives a parent these children, and moves none that is in place, as that would take the focus from it.
export function arrange(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next) next = next.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

// rowsIn returns a function that gives a parent one child for each item. A child lasts for as long as its item's key.
export function rowsIn(parent, { key = (item) => item, make, fill }) {
  let rows = new Map();
  return (items) => {
    rows = new Map(items.map((item) => [key(item), rows.get(key(item)) ?? make(item)]));
    for (const item of items) fill(rows.get(key(item)), item);
    arrange(parent, [...rows.values()]);
    return rows;
  };
}

export const counted = (n, noun) => `${n} ${noun}${n === 1 ? "" : "s"}`;

export const sleep = (milliseconds) => new Promise((wake) => setTimeout(wake, milliseconds));

export function notify(text, refused = false) {
  const notices = $("#notices");
  const notice = Object.assign(document.createElement("p"), { textContent: text, className: refused ? "refused" : "" });
  notices.append(notice);
  if (notices.children.length > 4) notices.firstElementChild.remove();
  setTimeout(() => notice.remove(), refused ? 12000 : 4000);
}

// attempt resolves to what the request gave, or says why it failed and resolves to null.
export async function attempt(what, request) {
  try {
    return (await request) ?? {};
  } catch (error) {
    notify(`Could not ${what}: ${error.message}`, true);
    return null;
  } finally {
    changed();
  }
}

// changed has the list of cameras fetched at once.
export const changed = () => document.dispatchEvent(new Event("changed"));

// Requests to the server. The token goes in a header: never in an address, nor in a cookie, which other ports would get.

import { sleep } from "./dom.js";

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status; // 0 if there was no answer
  }
}

export const token = () => sessionStorage.getItem("token") ?? localStorage.getItem("token");

export function setToken(value, remember = false) {
  sessionStorage.removeItem("token");
  localStorage.removeItem("token");
  if (value) (remember ? localStorage : sessionStorage).setItem("token", value);
}

const unanswered = () => {
  throw new Refusal(0, "the server does not answer");
};

// ask returns a good response, or throws a Refusal.
async function ask(method, path, body, signal, conditions) {
  const headers = { "Content-Type": "application/json", ...conditions };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  const response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal }).catch(unanswered);
  if (response.ok) return response;
  const reply = await response.json().catch(() => null);
  // A tracker's refusal begins with where its command came from, which means nothing here.
  const cause = reply?.error?.replace(new RegExp(`^${reply.source || "command"}( line \\d+)?: `), "");
  throw new Refusal(response.status, cause ?? `the server answers ${response.status}`);
}

// call returns the reply's JSON, form or picture.
export async function call(method, path, body, seconds = 15) {
  const response = await ask(method, path, body, AbortSignal.timeout(seconds * 1000));
  const type = response.headers.get("Content-Type")?.split(";")[0];
  const read = { "application/json": "json", "multipart/form-data": "formData", "image/jpeg": "blob" }[type];
  return read && response[read]().catch(unanswered);
}

// revise has change edit what is at a path, and returns that once it is stored. It begins again if someone else has come between.
export async function revise(path, change) {
  for (const signal = AbortSignal.timeout(15_000); ; await sleep(250)) {
    const response = await ask("GET", path, undefined, signal), value = await response.json().catch(unanswered);
    change(value);
    try {
      await ask("PUT", path, value, signal, { "If-Match": response.headers.get("ETag") ?? "*" });
      return value;
    } catch (error) {
      if (error.status !== 412) throw error;
    }
  }
}

// listen passes on a stream's lines, first none and then all that have come, until it is lost or aborted. It always throws.
export async function listen(path, signal, hear) {
  const silent = new AbortController(), watch = () => setTimeout(() => silent.abort(), 40_000); // two heartbeats and more
  let watchdog = watch();
  try {
    const response = await ask("GET", path, undefined, AbortSignal.any([signal, silent.signal]));
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = ""; ; ) {
      const lines = text.split("\n"), rest = lines.pop();
      signal.throwIfAborted();
      hear(lines.map((line) => JSON.parse(line)));
      text = rest + ((await reader.read().catch(unanswered)).value ?? unanswered());
      clearTimeout(watchdog);
      watchdog = watch();
    }
  } finally {
    clearTimeout(watchdog);
  }
}

export const cameraPath = (name) => `cameras/${encodeURIComponent(name)}`;

export const command = (body) => call("POST", "commands", body, 310);

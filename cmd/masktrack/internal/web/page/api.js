// Requests to the server. The token goes in a header: never in an address, nor in a cookie, which other ports would get.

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

// call returns the reply's JSON or form, or throws a Refusal.
export async function call(method, path, body, seconds = 15) {
  const headers = { "Content-Type": "application/json" };
  if (token()) headers.Authorization = `Bearer ${token()}`;
  let response, reply;
  try {
    response = await fetch(`api/${path}`, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(seconds * 1000) });
    const type = response.headers.get("Content-Type") ?? "";
    if (type.startsWith("multipart/")) reply = await response.formData();
    if (type.startsWith("application/json")) reply = await response.json();
  } catch {
    throw new Refusal(0, "the server does not answer");
  }
  if (response.ok) return reply;
  // A tracker's refusal begins with where its command came from, which means nothing here.
  const cause = reply?.error?.replace(new RegExp(`^${reply.source || "command"}( line \\d+)?: `), "");
  throw new Refusal(response.status, cause ?? `the server answers ${response.status}`);
}

export const cameraPath = (name) => `cameras/${encodeURIComponent(name)}`;

export const command = (body) => call("POST", "commands", body, 310);

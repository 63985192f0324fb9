// The dialogs that add cameras and edit one.

import { call, cameraPath } from "./api.js";
import { open } from "./dialogs.js";
import { $, changed, notify, sleep } from "./dom.js";

// readLine takes a line as the command line takes an operand.
function readLine(line) {
  const [, name = "", address] = line.match(/^(?:([^=]*?)\s*=\s*(?=\w+:\/\/))?(.*)$/s);
  return name.includes("://") ? { address: line } : { name, address }; // or else the = was in its query
}

const withoutPassword = (line) => line.replace(/:(?!\/\/).*@/s, ":…@");

// askForCameras leaves in its box the lines that were refused, and those alone.
export function askForCameras(added) {
  open("#add-dialog", async ({ addresses, user, password, hide }, signal) => {
    const lines = addresses.value.split("\n").map((line) => line.trim()).filter(Boolean), refused = [];
    const common = { user: user.value.trim(), password: password.value, private: hide.checked };
    let count = 0;
    for (const line of lines) {
      try {
        added(await patiently(signal, () => call("POST", "cameras", { ...readLine(line), ...common })));
        count++;
        changed();
      } catch (error) {
        refused.push({ line, error });
      }
      if (signal.aborted) return notify(`Stopped, with ${count} of ${lines.length} added.`);
    }
    addresses.value = refused.map(({ line }) => line).join("\n");
    if (refused.length === 0) return;
    if (lines.length === 1) throw refused[0].error;
    const causes = refused.map(({ line, error }) => `“${withoutPassword(line)}”: ${error.message}`);
    throw new Error([`Added ${count} of ${lines.length}. The rest are left above.`, ...causes].join("\n"));
  });
}

// patiently waits out the limit on requests, which a long list reaches.
async function patiently(signal, request) {
  for (;;) {
    signal.throwIfAborted();
    try {
      return await request();
    } catch (error) {
      if (error.status !== 429) throw error;
      await sleep(1000);
    }
  }
}

// askToEdit sends only what the user has changed: the page never knows a camera's login, nor all of its address.
export function askToEdit(camera) {
  const fields = $("#edit-dialog form").elements;
  for (const field of ["name", "address", "priority", "max_rate"]) fields[field].value = camera[field] || "";
  fields.user.placeholder = fields.password.placeholder = camera.has_password ? "Unchanged" : "";
  fields.anonymous.parentElement.hidden = !camera.has_password;
  fields.hide.checked = fields.hide.disabled = camera.private;
  open("#edit-dialog", async ({ name, address, user, password, anonymous, priority, max_rate: rate, hide }) => {
    const wanted = { name: name.value.trim(), address: address.value.trim(), priority: +priority.value, max_rate: +rate.value, private: hide.checked };
    const change = Object.fromEntries(Object.entries(wanted).filter(([field, value]) => value !== camera[field]));
    if (user.value.trim()) change.user = user.value.trim();
    if (password.value || anonymous.checked) change.password = password.value;
    if (Object.keys(change).length > 0) await call("PATCH", cameraPath(camera.name), change);
  });
}

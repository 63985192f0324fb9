// The dialogs. Each stays open, and says why, if what it asks for is refused.

import { call, setToken } from "./api.js";
import { $, changed, sleep } from "./dom.js";

function open(selector, submit) {
  const dialog = $(selector), form = $("form", dialog), fault = $(".fault", dialog), button = $("button:not(.cancel)", dialog);
  if (dialog.open) return;
  fault.textContent = "";
  dialog.onclose = () => form.reset(); // leaves no password in the page
  for (const cancel of dialog.querySelectorAll(".cancel")) cancel.onclick = () => dialog.close();
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(form.elements);
      dialog.close();
      changed();
    } catch (error) {
      fault.textContent = error.message;
    }
    button.disabled = false;
  };
  dialog.showModal();
}

// readCamera takes a line as the command line takes an operand. It adds the login to an address that has none.
function readCamera(line, user, password) {
  const [, name = "", address] = line.match(/^(?:([^=]*?)\s*=\s*(?=\w+:\/\/))?(.*)$/s);
  if (name.includes("://")) return { name: "", address: withLogin(line, user, password) }; // the = was in its query
  return { name, address: withLogin(address, user, password) };
}

function withLogin(address, user, password) {
  if (!(user || password) || address.includes("@")) return address;
  return address.replace("://", () => `://${encodeURIComponent(user)}:${encodeURIComponent(password)}@`);
}

// askForCameras leaves in its box the lines that were refused, and those alone.
export function askForCameras(added) {
  open("#add-dialog", async ({ addresses, user, password, hide }) => {
    const lines = addresses.value.split("\n").map((line) => line.trim()).filter(Boolean), refused = [];
    for (const line of lines) {
      try {
        const camera = { ...readCamera(line, user.value.trim(), password.value), private: hide.checked };
        added(await patiently(() => call("POST", "cameras", camera)));
      } catch (error) {
        refused.push({ line, error });
      }
    }
    addresses.value = refused.map(({ line }) => line).join("\n");
    if (refused.length === 0) return;
    changed();
    if (lines.length === 1) throw refused[0].error;
    const causes = refused.slice(0, 5).map(({ error }, i) => `Line ${i + 1}: ${error.message}`);
    throw new Error([`Added ${lines.length - refused.length} of ${lines.length}. The rest are left above.`, ...causes].join("\n"));
  });
}

// patiently waits out the limit on requests, which a long list reaches.
async function patiently(request) {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error.status !== 429) throw error;
      await sleep(1000);
    }
  }
}

$("[name=addresses]").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("#add-dialog .primary").click();
};

export function askToConfirm(question, verb, act) {
  $("#question").textContent = question;
  $("#confirm").textContent = verb;
  open("#confirm-dialog", act);
}

export function askForToken() {
  open("#token-dialog", async ({ token, remember }) => {
    setToken(token.value.trim(), remember.checked);
    try {
      await call("GET", "status");
    } catch (error) {
      setToken(null);
      throw error.status === 401 ? new Error("That is not this server's token.") : error;
    }
  });
}

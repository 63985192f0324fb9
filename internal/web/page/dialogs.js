// The dialogs. Each stays open, and says why, if what it asks for is refused.

import { call, setToken } from "./api.js";
import { $, changed } from "./dom.js";

function open(selector, submit) {
  const dialog = $(selector), form = $("form", dialog), fault = $(".fault", dialog), button = $("button:not(.cancel)", dialog);
  if (dialog.open) return;
  fault.textContent = "";
  dialog.onclose = () => form.reset(); // leaves no password in the page
  dialog.onclick = (event) => event.target.matches(".cancel") && dialog.close();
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

export function askForCamera(added) {
  open("#add-dialog", async ({ address, camera }) => {
    added(await call("POST", "cameras", { address: address.value.trim(), name: camera.value.trim() }));
  });
}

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

// The dialogs. Each stays open, and says why, if what it asks for is refused.

import { call, setToken } from "./api.js";
import { $, changed } from "./dom.js";

// open gives submit the form's fields, and a signal that is aborted when the user cancels.
export function open(selector, submit) {
  const dialog = $(selector), form = $("form", dialog), fault = $(".fault", dialog), button = $("button:not(.cancel)", dialog);
  if (dialog.open) return;
  const visit = new AbortController();
  const close = () => {
    if (visit.signal.aborted) return;
    visit.abort();
    dialog.close();
    form.reset(); // leaves no password in the page
  };
  fault.textContent = "";
  button.disabled = false;
  dialog.oncancel = close;
  for (const cancel of dialog.querySelectorAll(".cancel")) cancel.onclick = close;
  form.onsubmit = async (event) => {
    event.preventDefault();
    button.disabled = true;
    try {
      await submit(form.elements, visit.signal);
      close();
    } catch (error) {
      if (visit.signal.aborted) return;
      fault.textContent = error.message;
      button.disabled = false;
    } finally {
      changed();
    }
  };
  dialog.showModal();
}

export function askToConfirm(question, loss, verb, act) {
  $("#question").textContent = question;
  $("#loss").textContent = `${loss}, and that cannot be undone.`;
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

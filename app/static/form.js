// A view's fields. They ask as the user types, but never in the middle of a composed syllable.

import { byId, el } from "./dom.js";

const PAUSE_MS = 250;
const form = byId("query");
let shown, timer;

function field({ name, label, type = "text", min, max }) {
  const id = `field-${name}`;
  const common = { id, name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", dir: "auto" };
  const input = type === "textarea" ? el(type, { ...common, rows: 2 }) : el("input", { ...common, type, min, max });
  return el("div", { class: type }, el("label", { for: id }, label), input);
}

export function showFields(view) {
  if (shown === view) return;
  shown = view;
  byId("lead").textContent = view.lead;
  form.replaceChildren(...view.fields.map(field), el("button", { class: "primary" }, view.action));
}

export const readFields = () => Object.fromEntries(new FormData(form));

export function fillFields(query) {
  cancelPending();
  for (const [name, value] of Object.entries(query)) form.elements[name].value = value;
}

export const cancelPending = () => clearTimeout(timer);

/** `edited` is called at each keystroke, and `ask` at a pause or on submitting. */
export function watchFields({ edited, ask }) {
  const typed = (event) => {
    cancelPending();
    edited();
    if (!event.isComposing) timer = setTimeout(() => ask({ typing: true }), PAUSE_MS);
  };
  form.addEventListener("input", typed);
  form.addEventListener("compositionend", typed);
  form.addEventListener("compositionstart", cancelPending);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    cancelPending();
    ask({ typing: false });
  });
}

// The area that shows one model's answer, or two side by side.

import { ApiError, asker } from "./api.js";
import { curlBox } from "./curl.js";
import { byId, el } from "./dom.js";
import { note, notice } from "./parts.js";

const area = byId("answers");
const FAULTS = { invalid_input: "That cannot be asked", unreachable: "No answer", overloaded: "The server is busy" };

export const showLoading = () => (area.ariaBusy = "true");

export function show(...cards) {
  const focused = area.contains(document.activeElement);
  area.replaceChildren(...cards);
  area.ariaBusy = "false";
  byId("status").textContent = [...area.querySelectorAll("h3")].map((title) => title.textContent).join(". ");
  if (focused) area.focus({ preventScroll: true });
  if (focused && area.getBoundingClientRect().top < 0) area.scrollIntoView();
}

export const card = (...children) => el("article", { class: "card" }, children);

export const retryButton = () => el("button", { type: "button", class: "retry" }, "Try again");

export function failure(error) {
  const retry = error.code !== "invalid_input" && retryButton();
  return el("div", { role: "alert" }, notice(FAULTS[error.code] ?? "That did not work", error.message), retry);
}

/** Each model's card. One model's failure leaves the other's answer standing. */
export async function answerCards({ view, shown }, request, explore, signal) {
  const cards = await Promise.all(
    shown.map(async (model) => {
      const body = await view.answer({ ask: asker(model, signal), model, explore }, request).catch(shownInPlace);
      return card(shown.length > 1 && el("p", { class: "owner" }, model.id), body, curlBox(model, request));
    }),
  );
  if (cards.length > 1 && view.id !== "odd-one-out") markShared(cards);
  return cards;
}

function shownInPlace(error) {
  if (error instanceof ApiError && error.code !== "invalid_api_key") return failure(error);
  throw error;
}

function markShared(cards) {
  const lists = cards.map((card) => card.querySelector(".bars"));
  if (lists.includes(null)) return;
  const words = lists.map((list) => new Set([...list.children].map((row) => row.dataset.word)));
  for (const list of lists) {
    const shared = [...list.children].filter((row) => words.every((set) => set.has(row.dataset.word)));
    shared.forEach((row) => row.classList.add("shared"));
    const mark = shared.length ? ", marked ●" : "";
    list.after(note(`${shared.length} of ${list.children.length} are in both models' answers${mark}.`));
  }
}

/** Pointing at a word lights it wherever else it stands: in the list, on the map, for the other model. */
function light({ target }) {
  const word = target.closest("[data-word]")?.dataset.word;
  area.querySelectorAll("[data-word]").forEach((node) => node.classList.toggle("lit", node.dataset.word === word));
}

for (const type of ["pointerover", "pointerleave", "focusin"]) area.addEventListener(type, light);

// From the URL to the page. Each change writes the URL and renders it, and cancels the rendering before it.

import { answerCards, card, failure, retryButton, show, showLoading } from "./answers.js";
import { ApiError, asker, key, listModels, ROOT } from "./api.js";
import { byId, el, quoted, shortened } from "./dom.js";
import { cancelPending, fillFields, readFields, showFields, watchFields } from "./form.js";
import { notice } from "./parts.js";
import { choose, showChoice } from "./picker.js";
import { linkTo, readState, writeState } from "./state.js";
import "./theme.js";

const examplesOf = new Map();
let models, choice;
let rendering = new AbortController();
let edited = false; // Since this rendering began. What the user types is then left alone.
let draft = false; // The newest history entry came from typing, so more typing replaces it.

async function render({ fill = true } = {}) {
  rendering.abort();
  const { signal } = (rendering = new AbortController());
  edited = false;
  cancelPending();
  showLoading();
  try {
    const cards = await cardsFor(readState(), fill, signal);
    if (!signal.aborted) show(...cards);
  } catch (error) {
    if (signal.aborted) return;
    show(error.code === "invalid_api_key" ? askForKey() : card(failure(error)));
    if (!(error instanceof ApiError)) throw error;
  }
}

async function cardsFor(state, fill, signal) {
  if (key.required && !key.value) return [askForKey()];
  models ??= await listModels(signal);
  if (!models.length) return [card(notice("No model is in service", "Train one into the served folder."), retryButton())];
  const { view, place } = (choice = choose(state, models));
  showChoice(choice, models);
  showFields(view);
  const given = view.fields.some(({ name, preset }) => !preset && name in state);
  if (fill) fillFields(queryIn(state));
  const missing = [state.model, state.versus].find((id) => id && !models.some((model) => model.id === id));
  const examples = showExamples(choice, signal);
  if (missing) return [card(notice(`No model here is named ${quoted(missing)}`, "Pick a model or an example."))];
  const query = queryIn(given ? state : { ...state, ...(await examples)[0]?.query });
  signal.throwIfAborted();
  if (!given && !edited) fillFields(query);
  writeState({ ...place, ...query }, { replace: true });
  const request = view.request(query);
  if (!request) return [card(notice("Nothing to ask yet", view.empty))];
  const explore = (word) => linkTo({ ...place, view: "neighbors", word, k: query.k });
  return answerCards(choice, request, explore, signal);
}

const queryIn = (state) =>
  Object.fromEntries(choice.view.fields.map(({ name, preset }) => [name, state[name] ?? preset ?? ""]));

/** Examples are a help, so a failure to find them costs nothing else. */
async function showExamples({ view, model, place }, signal) {
  const id = `${view.id} ${model.version}`;
  if (!examplesOf.has(id)) {
    byId("examples").replaceChildren();
    await view.examples({ ask: asker(model, signal), model }).then((found) => examplesOf.set(id, found), () => {});
  }
  const examples = examplesOf.get(id) ?? [];
  const links = examples.map(({ caption, query }) =>
    el("a", { href: linkTo({ ...place, ...query }) }, shortened(caption, 48)),
  );
  const area = byId("examples");
  // Left alone when nothing changed, since one of them may have the focus.
  const same = links.length === area.children.length && links.every((link, i) => link.isEqualNode(area.children[i]));
  if (!signal.aborted && !same) area.replaceChildren(...links);
  return examples;
}

function askForKey() {
  const refused = key.required && key.value;
  key.required = true;
  byId("key-form").hidden = false;
  byId("key").focus();
  const title = refused ? "The server refused that key" : "This server needs an API key";
  return card(notice(title, "Enter the value of its WORDWELL_API_KEY. It is kept only in this tab."));
}

function go(state, { typing = false, fill = true } = {}) {
  writeState(state, { replace: draft });
  draft = typing;
  render({ fill });
}

function pick(state) {
  draft = false;
  go(state);
}

function reload() {
  models = undefined;
  render();
}

/** Back from a terminal, the user may have trained a model. */
async function noticeNewModels() {
  const listed = models && (await listModels(new AbortController().signal).catch(() => null));
  if (!listed || JSON.stringify(listed) === JSON.stringify(models)) return;
  models = listed;
  if (!edited) render({ fill: false });
}

watchFields({
  edited: () => (edited = true),
  ask: ({ typing }) => go({ ...choice.place, ...readFields() }, { typing, fill: false }),
});
byId("model").addEventListener("change", ({ target }) =>
  pick({ ...choice.place, model: target.value, ...(choice.versus && readFields()) }),
);
byId("versus").addEventListener("change", ({ target }) =>
  pick({ ...choice.place, versus: target.value || undefined, ...readFields() }),
);
byId("answers").addEventListener("click", ({ target }) => target.matches(".retry") && reload());
byId("key-form").addEventListener("submit", (event) => {
  event.preventDefault();
  key.value = byId("key").value.trim();
  reload();
});
addEventListener("focus", noticeNewModels);
addEventListener("hashchange", () => {
  draft = false;
  render();
});

byId("docs").href = new URL("docs", ROOT);
byId("key-form").hidden = !key.required;
byId("key").value = key.value;
render();

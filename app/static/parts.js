// The pieces that answers are made of.

import { el, quoted } from "./dom.js";

const SOURCES = { subwords: "built from n-grams", phrase: "phrase", unknown: "unknown" };

export const sourceTag = (source) => SOURCES[source] && el("span", { class: "tag" }, SOURCES[source]);

export const verdict = (...children) => el("h3", { class: "verdict" }, children);

export const strong = (text) => el("strong", {}, el("bdi", {}, text));

export const panel = (title, ...children) => el("section", { class: "panel" }, el("h4", {}, title), children);

export const panels = (...children) => el("div", { class: "panels" }, children);

export const note = (...children) => el("p", { class: "note" }, children);

export const notice = (title, ...children) =>
  el("div", { class: "notice" }, el("h3", {}, title), el("p", {}, children));

/** Rows are `{word, share, figure}`, with an optional `href`, `source` and `tone`. */
export const bars = (rows) => el("ol", { class: "bars" }, rows.map(bar));

function bar({ word, share, figure, href, source, tone }) {
  const length = { "--share": `${100 * Math.min(1, Math.max(0, share))}%` };
  const row = el(
    href ? "a" : "div",
    { href },
    el("span", { class: "name" }, el("bdi", {}, word), sourceTag(source)),
    el("span", { class: "bar", style: length }),
    el("span", { class: "figure" }, figure),
  );
  return el("li", { "data-word": word, class: tone }, row);
}

export const scoreBars = (neighbors, explore) =>
  bars(neighbors.map(({ word, score }) => ({ word, share: score, figure: score.toFixed(3), href: explore(word) })));

export function unknownWords(model, words) {
  const cause = model.subwords
    ? "Neither its vocabulary nor its n-grams give a vector."
    : "This model has no n-grams, so it answers only for its vocabulary.";
  const listed = new Intl.ListFormat("en", { type: "disjunction" }).format(words.map(quoted));
  return notice(`${model.id} does not know ${listed}`, `${cause} Check the spelling and the language.`);
}

export const withoutVector = (points) => points.filter((p) => p.source === "unknown").map((p) => p.word);

// What a model is, and how its training went.

import { el, percent, svg } from "./dom.js";
import { note, panel } from "./parts.js";

export const KINDS = { vectors: "Word vectors", classifier: "Classifiers", documents: "Collections" };

const METHODS = {
  fasttext: "fastText",
  glove: "GloVe",
  lsa: "LSA",
  linear: "Linear",
  "naive-bayes": "Naive Bayes",
  "label-names": "From label names",
  distill: "Distilled",
  index: "Indexed",
  import: "Imported",
  array: "From an array",
};

const count = (number) => number?.toLocaleString("en");

const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${count(Math.round(bytes / 1e5) / 10)} MB`);

function facts({ training, ...model }) {
  // For a multi-label model the first row counts even unlikely labels, which the model would not choose.
  const accuracy = !model.multi_label && training.held_out?.thresholds?.[0]?.accuracy;
  return {
    Method: METHODS[training.method] ?? training.method,
    Teacher: training.teachers?.map((name) => name.split("/").at(-1)).join(", "),
    Labels: count(model.labels?.length),
    Documents: count(model.documents),
    Passages: count(model.passages),
    Fields: count(model.fields?.length),
    Words: count(model.words),
    Terms: count(model.terms),
    Dimensions: count(model.dim),
    "N-grams": model.kind === "vectors" && (model.subwords ? (count(model.subwords.ngrams) ?? "hashed") : "none"),
    "Training tokens": count(training.corpus?.tokens),
    "Training texts": count(training.data?.texts),
    Probabilities: training.calibrated === false && "not calibrated",
    "Held-out accuracy": accuracy && percent(accuracy),
    "Matches by": model.modes && (model.modes.includes("vectors") ? "keywords, meaning" : "keywords"),
    Tokenizer: model.tokenizer.kind,
    Search: model.index?.kind,
    Size: size(model.bytes),
    Version: model.version,
  };
}

function lossCurve(losses) {
  const [low, high] = [Math.min(...losses), Math.max(...losses)];
  const x = (epoch) => (losses.length > 1 ? 44 + (176 * epoch) / (losses.length - 1) : 132);
  const y = (loss) => (high > low ? 80 - (70 * (loss - low)) / (high - low) : 45);
  const figure = (loss) => loss.toPrecision(3);
  const text = (left, top, anchor, words) => svg("text", { x: left, y: top, "text-anchor": anchor }, words);
  const level = (loss) => [svg("path", { d: `M44 ${y(loss)}H220` }), text(36, y(loss) + 4, "end", figure(loss))];
  const dot = (loss, epoch) =>
    svg("circle", { cx: x(epoch), cy: y(loss), r: 2.5 }, svg("title", {}, `Epoch ${epoch + 1}: ${loss}`));
  return svg(
    "svg",
    { class: "loss", viewBox: "0 0 228 102", role: "img", "aria-label": `Loss by epoch: ${losses.map(figure).join(", ")}` },
    [...new Set([low, high])].map(level),
    [...new Set([0, losses.length - 1])].map((epoch) => text(x(epoch), 98, "middle", `${epoch + 1}`)),
    svg("polyline", { points: losses.map((loss, epoch) => `${x(epoch)},${y(loss)}`).join(" ") }),
    losses.length <= 30 && losses.map(dot),
  );
}

const labelList = (labels) =>
  el("details", {}, el("summary", {}, "All labels"), el("ul", {}, labels.map((label) => el("li", {}, label))));

export function detailsCard(model) {
  if (model.missing) return el("section", { class: "card" }, el("h2", {}, model.id), note("Not in service."));
  const known = Object.entries(facts(model)).filter(([, value]) => value);
  const losses = [model.training.loss].flat().filter(Number.isFinite);
  return el(
    "section",
    { class: "card" },
    el("h2", {}, model.id),
    el("dl", {}, known.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
    model.labels && labelList(model.labels),
    losses.length > 0 && panel("Loss by epoch", lossCurve(losses)),
  );
}

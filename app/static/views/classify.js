// A text's label, and the words behind it.

import { el, percent } from "../dom.js";
import { bars, note, panel, panels, strong, verdict } from "../parts.js";

const WRITTEN = [
  "will it rain in seoul tomorrow",
  "please set an alarm for six in the morning",
  "how do you say thank you in korean",
  "i lost my credit card yesterday",
  "a wonderful film with a great cast",
  "내일 서울 날씨 어때",
  "정말 재밌고 감동적인 최고의 영화",
  "지루하고 시간 아까운 최악의 영화",
];
const EVIDENCE_ROWS = 6;
const MOST_EXPLAINED = 12;

/** Whether a text is on the model's subject: it is sure, and for a word that is typical of the label. */
const suits = ({ label, predictions, coverage, evidence }, terms) =>
  label !== null && coverage >= 0.75 && predictions[0].probability >= 0.8 &&
  terms[label].some(({ term }) => term.split(" ").includes(evidence[0]?.word));

/**
 * A model keeps none of its texts, so each of some labels gives one typical term that is classified as it.
 * A pair of words is preferred, since they stood together in a real text, unless it breaks off as "invoices and" does.
 */
async function typicalTerms(ask, terms) {
  const isWords = (term) => /^[\p{L}\p{N}](.*[\p{L}\p{M}\p{N}])?$/u.test(term);
  const merit = (term) => (/(^| )[a-z]{1,3}$/i.test(term) ? -1 : Number(term.includes(" ")));
  const best = (top) => top.map(({ term }) => term).filter(isWords).slice(0, 5).sort((a, b) => merit(b) - merit(a));
  const candidates = Object.entries(terms).slice(0, 12).flatMap(([label, top]) => best(top).map((text) => ({ label, text })));
  const { results } = await ask({ route: "classify", body: { texts: candidates.map(({ text }) => text), k: 1 } });
  const right = candidates.filter(({ label }, i) => results[i].label === label);
  const usable = right.length ? right : candidates;
  return usable.filter(({ label }, i) => label !== usable[i - 1]?.label).map(({ text }) => text);
}

const tone = (weight) => (weight > 0 ? "for" : "against");

const signed = (weight) => `${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(2)}`;

/** Spans count code points. Words that share a span show the strongest of them. */
function highlighted(text, evidence) {
  const letters = [...text];
  const spans = evidence.flatMap(({ weight, spans }) => spans.map(([start, end]) => ({ start, end, weight })));
  const parts = [];
  let cursor = 0;
  for (const { start, end, weight } of spans.sort((a, b) => a.start - b.start)) {
    if (start < cursor) continue;
    const style = { "--strength": Math.abs(weight / evidence[0].weight) };
    const mark = el("mark", { class: tone(weight), title: signed(weight), style }, letters.slice(start, end).join(""));
    parts.push(letters.slice(cursor, start).join(""), mark);
    cursor = end;
  }
  return el("p", { class: "evidence", dir: "auto" }, parts, letters.slice(cursor).join(""));
}

function headline({ labels, predictions, coverage }, model) {
  if (labels.length) return verdict("Classified as ", strong(labels.join(", ")));
  const least = model.threshold ?? (model.multi_label ? 0.5 : 0);
  const unsure = coverage > 0 && predictions[0].probability < least;
  return verdict(`No label: ${unsure ? `none reaches ${percent(least)}` : "the model knows too little of this text"}`);
}

function evidencePanel(label, evidence, marked) {
  const rows = evidence.slice(0, EVIDENCE_ROWS).map(({ word, weight }) => (
    { word, share: Math.abs(weight / evidence[0].weight), figure: signed(weight), tone: tone(weight) }
  ));
  const key = rows.length ? `Each word's weight for (+) or against (−) ${label}.` : "No word moved this label.";
  return panel(["Evidence for ", el("bdi", {}, label)], marked, bars(rows), note(key));
}

/** The evidence for each of the first labels that were chosen. The answer itself has the best one's. */
function explained(ask, { body: { texts } }, { labels, evidence }) {
  const askFor = async (label) => (await ask({ route: "classify", body: { texts, explain_label: label } })).results[0].evidence;
  return Promise.all(labels.slice(0, MOST_EXPLAINED).map((label, rank) => (rank ? askFor(label) : evidence)));
}

export default {
  id: "classify",
  title: "Classify",
  kind: "classifier",
  lead: "Which label fits a text, and which words say so?",
  action: "Classify",
  empty: "Type or paste a text.",
  fields: [{ name: "text", label: "Text", type: "textarea", sent: "texts" }],

  async examples({ ask }) {
    const [{ terms }, { results }] = await Promise.all([
      ask({ route: "terms", params: { k: 10 } }),
      ask({ route: "classify", body: { texts: WRITTEN, explain: true } }),
    ]);
    const fitting = WRITTEN.filter((_, i) => suits(results[i], terms));
    const texts = fitting.length ? fitting : await typicalTerms(ask, terms);
    return texts.slice(0, 3).map((text) => ({ caption: text, query: { text } }));
  },

  request: ({ text }) => text.trim() && { route: "classify", body: { texts: [text], k: 6, explain: true } },

  async answer({ ask, model }, request) {
    const [result] = (await ask(request)).results;
    const rows = result.predictions.map(({ label, probability }) => (
      { word: label, share: probability, figure: percent(probability), tone: result.labels.includes(label) && "chosen" }
    ));
    const known = note(`The model knows ${Math.round(100 * result.coverage)}% of the text's words.`);
    const [[text], { labels }] = [request.body.texts, result];
    const evidence = await explained(ask, request, result);
    const several = labels.length > 1;
    const reasons = evidence.map((words, i) => evidencePanel(labels[i], words, several && highlighted(text, words)));
    return [
      headline(result, model),
      !several && highlighted(text, evidence[0] ?? []),
      panels(panel("Probability", bars(rows), known), reasons),
      labels.length > MOST_EXPLAINED && note(`Only the ${MOST_EXPLAINED} likeliest labels are explained.`),
    ];
  },
};

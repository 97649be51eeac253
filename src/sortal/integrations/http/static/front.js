import { byId, call, element, lastPart, parentOf, report } from "./base.js";

const TOP_SCORES = 12;
const LEAST_SHOWN = 0.001;
const box = byId("text");
const marked = byId("marked");

let findsMentions = false;
let found = []; // the mentions that the model found in the text
let current = null; // the mention whose scores are shown

// The server counts characters, and JavaScript counts UTF-16 units.
const length = (text) => [...text].length;

// Null if the text changed while the server worked.
async function predict(mentions) {
  const text = box.value;
  const { records } = await call("predict", { records: [{ text, mentions }], top_scores: TOP_SCORES });
  report();
  return text === box.value ? records[0].mentions : null;
}

async function find() {
  if (!findsMentions || !box.value.trim()) return;
  const mentions = await predict(undefined);
  if (!mentions) return;
  found = mentions;
  show(current ?? found[0], "The model found no names. Select one to see its types.");
}

let selections = 0;
async function select(before, selected) {
  const name = selected.trim();
  if (!name) return;
  const start = length(before + selected.slice(0, selected.indexOf(name)));
  const number = ++selections;
  const mentions = await predict([{ start, end: start + length(name) }]);
  if (mentions && number === selections) show(mentions[0]);
}

function selectInBox() {
  const { value, selectionStart, selectionEnd } = box;
  return select(value.slice(0, selectionStart), value.slice(selectionStart, selectionEnd));
}

function selectInMarked() {
  const selection = getSelection();
  if (selection.isCollapsed) return;
  const range = selection.getRangeAt(0);
  if (!marked.contains(range.commonAncestorContainer)) return;
  const before = new Range();
  before.setStart(marked, 0);
  before.setEnd(range.startContainer, range.startOffset);
  select(before.toString(), range.toString()).catch(report);
}

function show(mention, otherwise = "Select a name to see its types.") {
  current = mention;
  byId("chosen").textContent = mention?.text ?? "";
  byId("answer").textContent = mention ? leaves(mention).join(", ") || "None of the model's types" : otherwise;
  byId("tree").replaceChildren(...(mention ? branches(mention, "") : []));
  showText();
}

const leaves = ({ types }) => types.filter((type) => !types.some((it) => parentOf(it) === type));

function branches(mention, parent) {
  return Object.entries(mention.scores)
    .filter(([type, score]) => parentOf(type) === parent && (score >= LEAST_SHOWN || mention.types.includes(type)))
    .sort((a, b) => b[1] - a[1])
    .map(([type, score]) => {
      const percent = `${(100 * score).toFixed(1)}%`;
      const bar = element("span", { className: "bar" });
      bar.style.setProperty("--share", percent);
      const row = element(
        "div",
        { className: mention.types.includes(type) ? "row given" : "row", title: type },
        element("span", { className: "name" }, lastPart(type)),
        bar,
        element("span", { className: "score" }, percent),
      );
      return element("li", {}, row, element("ul", {}, ...branches(mention, type)));
    });
}

function showText() {
  const characters = [...box.value];
  const apart = found.filter((it) => !current || it.end <= current.start || it.start >= current.end);
  const mentions = (current ? [...apart, current] : apart).sort((a, b) => a.start - b.start);
  marked.replaceChildren();
  marked.hidden = !mentions.length;
  let done = 0;
  for (const mention of mentions) {
    if (mention.start < done) continue;
    marked.append(characters.slice(done, mention.start).join(""), markOf(mention));
    done = mention.end;
  }
  marked.append(characters.slice(done).join(""));
}

function markOf(mention) {
  const className = mention === current ? "current" : "";
  const mark = element("mark", { className, tabIndex: 0, role: "button" }, mention.text);
  mark.dataset.type = leaves(mention).slice(0, 3).map((it) => it.replace(/^\//, "")).join(", ") || "none";
  const choose = () => {
    show(mention);
    marked.querySelector(".current").focus();
  };
  mark.onclick = () => getSelection().isCollapsed && choose();
  mark.onkeydown = (event) => event.key === "Enter" && choose();
  return mark;
}

function afterPause(action) {
  let timer;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => action().catch(report), 150);
  };
}

const findSoon = afterPause(find);
box.oninput = () => {
  found = [];
  report();
  show(null);
  findSoon();
};
box.onselect = afterPause(selectInBox);
marked.onmouseup = selectInMarked;

async function start() {
  show(null);
  const health = await call("health");
  findsMentions = health.finds_mentions;
  byId("about").textContent = `A model of ${health.types.toLocaleString("en")} types`;
  if (findsMentions) {
    byId("hint").textContent = "Paste some text. Click a name that the model finds, or select any span.";
    await find();
  } else if (box.value === box.defaultValue) {
    await select("", box.value.split(" ")[0]);
  }
}
start().catch(report);

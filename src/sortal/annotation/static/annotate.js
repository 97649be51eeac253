import { byId, call, element, parentOf, report } from "./base.js";
import { Picker } from "./picker.js";

const POLL_MILLISECONDS = 5000;
const NOTICES = {
  counted: "Saved.",
  late: "Saved, but not counted: others had completed that task.",
  failed: "Your last answer missed a check, so that task goes to someone else.",
};

const api = (path, body) => call(`api/${path}`, body, { Authorization: `Bearer ${location.hash.slice(1)}` });

let suggested, descriptions, isTree, general, specific, poll;
let task = null; // on the page
let last = null; // the last task of round one, with the answer given, for a correction
let busy = false;

function show(shown) {
  clearTimeout(poll);
  task = shown;
  byId("task").hidden = !task;
  byId("idle").hidden = Boolean(task);
  byId("back").hidden = !last;
  if (!task) return;
  const proposing = task.round === 1;
  byId("question").textContent = proposing
    ? "What kind of thing is the marked text, in this sentence?"
    : "Which of these fit the marked text, in this sentence?";
  byId("sentence").replaceChildren(task.before, element("mark", {}, task.text), task.after);
  byId("propose").hidden = byId("propose-keys").hidden = !proposing;
  byId("judge").hidden = byId("judge-keys").hidden = proposing;
  (proposing ? showProposal : showBallot)();
}

function showProposal() {
  const isGeneral = (type) => isTree && !parentOf(type);
  general.set(task.types.filter(isGeneral));
  specific.set(task.types.filter((it) => !isGeneral(it)));
  byId("error").checked = task.error ?? false;
  byId("none").checked = task.none ?? (suggested && !task.types.length);
  (suggested ? specific : general).input.focus();
}

// An answer is some types, or none, or an error.
function keepOneKindOfAnswer({ target }) {
  for (const box of [byId("none"), byId("error")]) box.checked &&= box === target;
  if (target.checked) for (const picker of [general, specific]) picker.set([]);
}

function showBallot() {
  byId("judge").replaceChildren(
    ...task.types.map((type) => {
      const box = element("input", { type: "checkbox", value: type });
      return element("label", {}, box, type, element("small", {}, descriptions.get(type)));
    }),
  );
  byId("judge").querySelector("input").focus();
}

function readAnswer() {
  if (task.round === 2) {
    const types = [...byId("judge").querySelectorAll(":checked")].map((it) => it.value);
    // An answer here cannot be changed, so a stray Enter must not give one.
    if (!types.length && !task.warned) {
      task.warned = true;
      throw new Error("Nothing is ticked. Confirm again if none of these fits.");
    }
    return { types };
  }
  const unfinished = [general, specific].find((it) => it.input.value.trim());
  if (unfinished) {
    unfinished.input.focus();
    throw new Error(`Choose a type for “${unfinished.input.value}”, or clear it with Esc.`);
  }
  const [none, error] = [byId("none").checked, byId("error").checked];
  const types = [...general.chosen, ...specific.chosen];
  if (!types.length && !none && !error) throw new Error("Add a type, or tick one of the boxes.");
  return { types, error };
}

async function next() {
  const { task, answers, finished, mentions } = await api("next", {});
  byId("progress").textContent = `Your answers: ${answers} · Mentions finished: ${finished} of ${mentions}`;
  byId("idle").textContent =
    finished === mentions
      ? "Every mention is finished. Thank you."
      : "There is nothing for you at the moment. This page looks again every few seconds.";
  report();
  show(task);
  if (!task && finished < mentions) lookAgainSoon();
}

function lookAgainSoon() {
  poll = setTimeout(() => exclusively(next), POLL_MILLISECONDS);
}

// One exchange at a time. After a failure the answer stays on the page, to be sent again.
async function exclusively(action) {
  if (busy) return;
  busy = true;
  await action().catch((problem) => {
    report(problem);
    if (!task) lookAgainSoon();
  });
  busy = false;
}

async function send() {
  const answer = readAnswer();
  const { mention, round, correction = false } = task;
  byId("notice").textContent = "";
  let standing;
  try {
    ({ standing } = await api("answers", { mention, round, correction, ...answer }));
  } catch (problem) {
    if (problem.status !== 422) throw problem;
    await next(); // sending it again would not help
    throw problem;
  }
  const none = !answer.types.length && !answer.error;
  last = round === 1 ? { ...task, ...answer, none, correction: true } : null;
  byId("notice").textContent = NOTICES[standing];
  await next();
}

const confirm = () => task && exclusively(send);

function onKey(event) {
  const onBox = event.target.type === "checkbox";
  if (event.key === "Enter" && (onBox || event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    if (!event.repeat) confirm();
  } else if (onBox && (event.key === "ArrowDown" || event.key === "ArrowUp")) {
    event.preventDefault();
    const label = event.target.parentElement;
    (event.key === "ArrowDown" ? label.nextElementSibling : label.previousElementSibling)?.control.focus();
  }
}

async function begin() {
  const setup = await api("setup");
  suggested = setup.suggested;
  descriptions = new Map(setup.types);
  isTree = setup.types.some(([type]) => parentOf(type));
  specific = new Picker(byId("specific"), setup.types, confirm);
  general = new Picker(byId("general"), setup.types, () => specific.input.focus());
  byId("name").textContent = setup.name;
  byId("task").onkeydown = onKey;
  byId("propose").oninput = keepOneKindOfAnswer;
  byId("confirm").onclick = confirm;
  byId("back").onclick = () => {
    const again = last;
    last = null;
    show(again);
  };
  await exclusively(next);
}

async function start() {
  try {
    if (location.hash) return await begin();
  } catch (problem) {
    if (problem.status !== 401) throw problem;
  }
  if (!(await api("entry")).open) throw new Error("This page needs your own link. Ask the person who started it.");
  byId("join").hidden = false;
  byId("new-name").focus();
}

async function join() {
  const { token } = await api("join", { name: byId("new-name").value });
  if (byId("join").hidden) return;
  history.replaceState(null, "", `#${token}`);
  byId("join").hidden = true;
  await begin();
}

byId("join").onsubmit = (event) => {
  event.preventDefault();
  join().catch(report);
};
onhashchange = () => location.reload();
start().catch(report);

"use strict";
// The task browser. Text from tasks and models only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function menu(id, title, options) {
  const choices = options.map(([value, text]) => element("option", { value }, text));
  const select = element("select", { id, onchange: showList }, ...choices);
  return [select, element("label", {}, title, select)];
}

const labels = [...new Set(data.tasks.map((task) => task.label))];
const [byLabel, labelMenu] = menu("by-label", "True label", [
  ["", "any"],
  ...labels.map((label) => [label, label]),
]);
const [bySystem, systemMenu] = menu("by-system", "Got wrong by", [
  ["", "no filter"],
  ...data.systems.map((name, place) => [place, name]),
]);
const search = element("input", { id: "search", type: "search", oninput: showList });
const count = element("span", { id: "count", className: "note" });
const list = element("select", { id: "list", size: 9, ariaLabel: "Tasks", onchange: showTask });
const facts = element("div", { id: "facts" });
const messages = element("div", { id: "messages" });

function isWanted(task) {
  const answer = bySystem.value === "" ? undefined : task.answers[bySystem.value];
  const wire = [...task.ledger, ...task.statement].map(([text]) => text).join("");
  return (
    (!byLabel.value || task.label === byLabel.value) &&
    (answer === undefined || (answer !== null && answer.label !== task.label)) &&
    (task.id + wire).toLowerCase().includes(search.value.toLowerCase())
  );
}

function showList() {
  const options = data.tasks.flatMap((task, value) =>
    isWanted(task) ? [element("option", { value }, `${task.label} · ${task.id}`)] : [],
  );
  list.replaceChildren(...options);
  list.selectedIndex = 0;
  count.textContent = `${options.length} of the ${data.tasks.length} sampled from ${data.total}`;
  showTask();
}

function message(title, segments) {
  const tags = ["span", "ins", "mark"];
  const parts = segments.map(([text, level]) => element(tags[level], {}, text));
  const text = element("pre", { tabIndex: 0 }, ...(parts.length ? parts : ["Nothing arrived."]));
  return element("div", {}, element("h3", {}, title), text);
}

function answerLine(task, answer, place) {
  if (answer === null) return "";
  const className = `badge ${answer.label === task.label ? "pass" : "fail"}`;
  const confidence = answer.confidence === null ? "" : ` at ${answer.confidence}`;
  const badge = element("span", { className }, answer.label);
  const line = element("li", {}, `${data.systems[place]} `, badge, confidence);
  if (answer.output) line.append(element("pre", { className: "output" }, answer.output));
  return line;
}

function showTask() {
  const task = data.tasks[list.value];
  facts.replaceChildren();
  messages.replaceChildren();
  if (!task) return;
  const policy = task.policy;
  facts.append(
    element("h3", {}, `${task.label} · ${task.id} · difficulty ${task.difficulty}`),
    ...task.evidence.map(([rule, why]) => element("p", {}, element("b", {}, `${rule} `), why)),
    element(
      "p",
      { className: "note" },
      `Policy: amounts within ${policy.amount_tolerance}, FX within ${policy.fx_tolerance}; ` +
        `closed on ${[...policy.weekend, ...policy.closed_days].join(", ") || "no day"}.`,
    ),
    element("ul", { id: "answers" }, ...task.answers.map((one, at) => answerLine(task, one, at))),
  );
  messages.append(
    message(`Ledger · ${task.ledger_format ?? ""}`, task.ledger),
    message(`Statement · ${task.statement_format ?? "none"}`, task.statement),
  );
  for (const text of messages.querySelectorAll("pre")) {
    const cited = text.querySelector("mark") ?? text.querySelector("ins");
    if (cited) text.scrollTop = cited.offsetTop - text.clientHeight / 2;
  }
}

document.getElementById("browser").append(
  element("div", { id: "filters" }, labelMenu, systemMenu, element("label", {}, "Text", search), count),
  element("div", { id: "chosen", className: "card" }, list, facts, messages),
);
showList();

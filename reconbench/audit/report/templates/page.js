"use strict";
// The task browser. Text from tasks and models only ever becomes text nodes.

const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function menu(id, title, any, names) {
  const options = names.map(([value, text]) => element("option", { value }, text));
  const first = element("option", { value: "" }, any);
  const select = element("select", { id, onchange: filter }, first, ...options);
  return [select, element("label", {}, title, select)];
}

const views = [...data.wholes, ...data.cases];
const whole = data.wholes[0]?.class;
const classes = [...(whole ? [whole] : []), ...Object.keys(data.totals)].map((name) => [name, name]);
const systems = data.systems.map((system, place) => [place, system.name]);
const errors = data.outcomes.slice(1).map(([name]) => [name, name]).reverse();
const meanings = new Map(data.outcomes.map(([name, , meaning]) => [name, meaning]));
const [byLabel, labelMenu] = menu("by-label", data.class_title, "any", classes);
const [bySystem, systemMenu] = menu("by-system", "Got wrong by", "no filter", systems);
const [byOutcome, outcomeMenu] = menu("by-outcome", "Outcome", "any", errors);
const search = element("input", { id: "search", type: "search", oninput: filter });
const count = element("span", { id: "count", className: "note", ariaLive: "polite" });
const list = element("select", { id: "list", size: 9, ariaLabel: "Tasks", onchange: choose });
const facts = element("div", { id: "facts" });
const messages = element("div", { id: "messages" });

// Costs and outcomes in the list are those of the chosen system, or else of the first.
const answerTo = (one) => one.answers[bySystem.value || 0];
const onlyErrors = () => bySystem.value !== "" || byOutcome.value !== "";

function isOfChosenKind(one) {
  if (one.class === whole) return byLabel.value === whole || (!byLabel.value && !onlyErrors());
  const answer = answerTo(one);
  const hasOutcome = answer && !answer.right && [answer.outcome, ""].includes(byOutcome.value);
  return (hasOutcome || !onlyErrors()) && [one.class, ""].includes(byLabel.value);
}

function holdsSearchedText(one) {
  const texts = one.panels.map((panel) =>
    panel.rows ? panel.rows.flat().join(" ") : panel.segments.map(([text]) => text).join(""),
  );
  return [one.id, ...texts].join("\n").toLowerCase().includes(search.value.trim().toLowerCase());
}

function describeList(sampled, listed) {
  const system = data.systems[bySystem.value || 0];
  if (byLabel.value === whole) return "These cost the first system most, middling and least.";
  const counts = onlyErrors() ? (system?.errors ?? []) : Object.entries(data.totals);
  const total = counts
    .filter(([name]) => [name, ""].includes(byLabel.value))
    .filter(([, outcome]) => [outcome, ""].includes(byOutcome.value))
    .reduce((sum, one) => sum + one.at(-1), 0);
  const things = [byLabel.value, data.unit + (total === 1 ? "" : "s")].join(" ").trim();
  const how = byOutcome.value && ` (${byOutcome.value})`;
  const whose = onlyErrors() ? ` that ${system?.name} got wrong${how}` : "";
  if (!total) return `There are no ${things}${whose}.`;
  const cases = sampled.filter((one) => one.class !== whole).length;
  const held = `The page holds ${cases} of the ${total.toLocaleString("en")} ${things}${whose}`;
  if (search.value) return `${held}; the text is in ${listed}.`;
  return system ? `${held}, with the costliest for ${system.name} first.` : `${held}.`;
}

function listEntry(one) {
  const answer = answerTo(one);
  const parts = [one.class, answer?.outcome, answer && `cost ${answer.cost}`, one.id];
  return element("option", { value: one.id }, parts.filter(Boolean).join(" · "));
}

function showList(id) {
  const cost = (one) => (one.class === whole ? Number.MAX_VALUE : (answerTo(one)?.cost ?? -1));
  const sampled = views.filter(isOfChosenKind).sort((a, b) => cost(b) - cost(a));
  const listed = sampled.filter(holdsSearchedText);
  list.replaceChildren(...listed.map(listEntry));
  const asked = listed.findIndex((one) => one.id === id);
  list.selectedIndex = Math.max(0, asked < 0 ? listed.findIndex((one) => one.class !== whole) : asked);
  count.textContent = describeList(sampled, listed.length);
  showCase();
}

// The address holds the task and the filters, so that a reload or a colleague sees the same.
function address(at) {
  const wrong = data.systems[bySystem.value]?.name;
  const filters = { class: byLabel.value, wrong, outcome: byOutcome.value, text: search.value };
  const state = Object.entries({ task: list.value, ...filters, at });
  return `#${new URLSearchParams(state.filter(([, value]) => value))}`;
}

function filter() {
  showList(list.value);
  history.replaceState(null, "", address());
}

function choose() {
  showCase();
  history.pushState(null, "", address());
}

function follow(change) {
  const hash = location.hash.slice(1);
  if (!hash.includes("=")) {
    // A link to a section keeps the task that the reader had chosen.
    if (hash && change?.oldURL.split("#")[1]?.includes("=")) history.replaceState(null, "", address(hash));
    return;
  }
  const state = new URLSearchParams(hash);
  const id = state.get("task");
  const place = data.systems.findIndex((system) => system.name === state.get("wrong"));
  const among = (names, key) => names.find(([name]) => name === state.get(key))?.[0] ?? "";
  byLabel.value = among(classes, "class");
  byOutcome.value = among(errors, "outcome");
  bySystem.value = place < 0 ? "" : place;
  search.value = state.get("text") ?? "";
  showList(id);
  if (id && list.value !== id) {
    // A task that the filters hide is shown without them. For any other id, the page is searched.
    byLabel.value = bySystem.value = byOutcome.value = "";
    search.value = views.some((one) => one.id === id) ? "" : id;
    showList(id);
  }
  (document.getElementById(state.get("at")) ?? document.getElementById("tasks")).scrollIntoView();
}

function textPanel({ title, segments }) {
  const tags = ["span", "ins", "mark"];
  const parts = segments.map(([text, level]) => element(tags[level], {}, text));
  const text = element("pre", { tabIndex: 0 }, ...(parts.length ? parts : ["Nothing arrived."]));
  const note = element("span", { className: "marks", ariaLive: "polite" });
  const next = element("button", { type: "button" }, "Show the next");
  const marks = [...text.querySelectorAll("mark")];
  const isAbove = (mark) => mark.offsetTop < text.scrollTop;
  const isBelow = (mark) => mark.offsetTop + mark.offsetHeight > text.scrollTop + text.clientHeight;
  const centre = (mark) => (text.scrollTop = mark.offsetTop - text.clientHeight / 2);

  function announce() {
    const places = { above: marks.filter(isAbove).length, below: marks.filter(isBelow).length };
    const hidden = Object.entries(places).filter(([, n]) => n);
    const all = `${marks.length || "No"} mark${marks.length === 1 ? "" : "s"}`;
    const where = hidden.map(([place, n]) => `${n} ${place}`).join(" and ");
    note.textContent = where ? `${all}; out of view: ${where}` : all;
    next.hidden = !where;
  }

  function reveal() {
    const first = marks[0] ?? text.querySelector("ins");
    if (first) {
      const [top, bottom] = [first.offsetTop, (marks.at(-1) ?? first).offsetTop];
      text.scrollTop = Math.min(top - 40, (top + bottom - text.clientHeight) / 2);
    }
    announce();
  }

  text.onscroll = announce;
  new ResizeObserver(announce).observe(text);
  next.onclick = () => centre(marks.find(isBelow) ?? marks[0]);
  const panel = element("div", {}, element("h3", {}, title, note, next), text);
  return Object.assign(panel, { reveal });
}

// A row is whether it is shaded, and then its cells.
function tablePanel({ title, header, rows, in_words }) {
  const line = (tag, cells, className = "") =>
    element("tr", { className }, ...cells.map((text) => element(tag, {}, text)));
  const body = rows.map(([isTrue, ...cells]) => line("td", cells, isTrue ? "true" : ""));
  const table = element("table", { className: in_words ? "items prose" : "items" }, line("th", header), ...body);
  const box = element("div", { className: "scroll", tabIndex: 0 }, table);
  return element("div", {}, element("h3", {}, title), box);
}

function answerLine(answer, place) {
  if (answer === null) return "";
  const tone = answer.right ? "pass" : answer.abstains ? "" : "fail";
  const badge = element("span", { className: `badge ${tone}`, title: meanings.get(answer.outcome) ?? "" }, answer.label);
  const line = element("li", {}, `${data.systems[place].name} `, badge);
  if (answer.confidence != null) line.append(` at ${answer.confidence}`);
  const outcome = [answer.label, undefined].includes(answer.outcome) ? "" : `${answer.outcome}, `;
  if (!answer.right) line.append(" ", element("span", { className: "cost" }, `${outcome}cost ${answer.cost}`));
  if (answer.said) line.append(" ", element("span", { className: "said" }, answer.said));
  if (answer.output) line.append(element("pre", { className: "output" }, answer.output));
  return line;
}

function showCase() {
  const one = views.find((each) => each.id === list.value);
  messages.replaceChildren();
  if (!one) {
    const help = "Nothing on this page fits. `reconbench show DIR ID` prints any task.";
    facts.replaceChildren(element("p", { className: "note" }, help));
    return;
  }
  const link = element("a", { id: "link", href: address(), title: "A link to this view" }, one.id);
  facts.replaceChildren(
    element("h3", {}, `${one.class} · `, link, one.difficulty == null ? "" : ` · difficulty ${one.difficulty}`),
    ...one.evidence.map(([rule, why]) => element("p", {}, element("b", {}, `${rule} `), why)),
    element("p", { className: "note" }, one.policy),
    element("ul", { id: "answers" }, ...one.answers.map(answerLine)),
  );
  const panels = one.panels.map((panel) => (panel.rows ? tablePanel : textPanel)(panel));
  messages.append(...panels);
  for (const panel of panels) panel.reveal?.();
}

document.getElementById("browser").append(
  element("div", { id: "filters" }, labelMenu, systemMenu, outcomeMenu, element("label", {}, "Text", search), count),
  element("div", { id: "chosen", className: "card" }, list, facts, messages),
);
showList();
follow();
addEventListener("hashchange", follow);

// Paper has nothing to click, so every finding is printed.
let folded = [];
addEventListener("beforeprint", () => {
  folded = [...document.querySelectorAll("details:not([open])")];
  for (const one of folded) one.open = true;
});
addEventListener("afterprint", () => folded.forEach((one) => (one.open = false)));

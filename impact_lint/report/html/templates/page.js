"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const files = data.files;
const views = new Map(data.views);
const [outermost] = views.keys();
const byId = (id) => document.getElementById(id);
const SHOWN_AT_FIRST = 8;
const MOST_MATCHES = 50;
const LETTER_WIDTH = 6.5;
const RISKS = ["low", "medium", "high", "critical"];

const sum = (group, measure) => group.reduce((total, file) => total + measure(file), 0);
const highest = (group, measure) => group.reduce((most, file) => Math.max(most, measure(file)), 0);
const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const functions = (file) => file.tested + file.gaps.length;
const reach = (file) => file.reach;
const widestReach = Math.max(highest(files, reach), 1);
const riskStep = (file) => RISKS.indexOf(file.risk);
const impactStep = (file) => (file.impact === null ? 0 : 3 - Math.min(file.impact, 2));

// A set of files is a list of their positions, or a bit for each file in base 64.
function filesIn(set) {
  if (Array.isArray(set)) return set.map((position) => files[position]);
  const bytes = atob(set);
  return files.filter((_, position) => (bytes.charCodeAt(position >> 3) >> (position & 7)) & 1);
}

function testStep(group) {
  const total = sum(group, functions);
  const share = sum(group, (file) => file.tested) / total;
  return total ? 1 + [0.9, 0.7, 0.4].filter((least) => share < least).length : 0;
}

// Each step is a name, a colour, and whether that colour needs light text.
const MODES = {
  Impact: {
    steps: [["not affected", "#e3e8ef"], ["depth 2 or more", "#bcd3fb"], ["depth 1", "#7ba6f2"], ["changes", "#2554c7", true]],
    step: (group) => highest(group, impactStep),
    heading: "Affected files",
    rank: impactStep,
    note: (file) => (file.impact ? `depth ${file.impact}` : "changes"),
  },
  Risk: {
    steps: [["low", "#a9d3dc"], ["medium", "#f5d36e"], ["high", "#f59b57"], ["critical", "#cf5459", true]],
    step: (group) => highest(group, riskStep),
    strength: (group) => Math.min(100, 50 + 75 * Math.sqrt(highest(group, reach) / widestReach)),
    heading: "Riskiest to change",
    rank: (file) => riskStep(file) * files.length + reach(file),
    note: (file) => `reaches ${reach(file).toLocaleString("en")}`,
  },
  "Test reach": {
    steps: [["no functions", "#e3e8ef"], ["90% or more", "#8fcfc3"], ["70-90%", "#d5e9cf"], ["40-70%", "#f7df9b"], ["under 40%", "#cf5459", true]],
    step: testStep,
    heading: "Most untested functions",
    rank: (file) => file.gaps.length,
    note: (file) => `${file.gaps.length} of ${functions(file)}`,
  },
};
if (!files.some(impactStep)) delete MODES.Impact;

const state = {
  mode: Object.keys(MODES)[0],
  folder: views.has(`${data.scope}/`) ? `${data.scope}/` : outermost,
  file: files.find((file) => file.path === data.scope),
  symbol: "",
  query: "",
};

function update(changes) {
  Object.assign(state, changes);
  byId("search").value = state.query;
  draw();
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(byId("map").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

const breakable = (name) => name.split(/(?<=[./])/).flatMap((part) => [part, element("wbr", {})]);
const button = (text, changes) => element("button", { onclick: () => update(changes) }, ...breakable(text));
const quiet = (text) => element("p", { className: "quiet" }, text);
const swatch = (colour) => element("i", { className: "swatch", style: `background: ${colour}` });
const stepOf = (group, mode = MODES[state.mode]) => mode.steps[mode.step(group)];

function search(query) {
  const matches = [];
  for (const file of files) {
    const module = file.module.toLowerCase();
    if (module.includes(query) || file.path.toLowerCase().includes(query)) {
      matches.push({ file, symbol: "", name: file.module });
      if (module.includes(query)) continue;
    }
    for (const symbol of Object.keys(file.symbols)) {
      if (`${module}.${symbol.toLowerCase()}`.includes(query)) matches.push({ file, symbol, name: `${file.module}.${symbol}` });
    }
  }
  for (const match of matches) match.isExact = `.${match.name.toLowerCase()}`.endsWith(`.${query}`);
  return matches.sort((one, other) => other.isExact - one.isExact || one.name.length - other.name.length);
}

function drawTile([label, folder, first, end, isFrame, x, y, width, height], lit) {
  const group = files.slice(first, end);
  const isDimmed = lit && !isFrame && !group.some((file) => lit.has(file));
  const [step, colour, isDark] = stepOf(group);
  const strength = isDark ? 100 : (MODES[state.mode].strength?.(group) ?? 100);
  const fill = `color-mix(in srgb, ${colour} ${isDimmed ? 20 : strength}%, white)`;
  const classes = {
    frame: isFrame,
    dark: isDark && !isFrame,
    dimmed: isDimmed,
    chosen: !isFrame && group.includes(state.file),
  };
  const title = `${folder ?? group[0].path}\n${counted(sum(group, (file) => file.lines), "line")}; ${state.mode.toLowerCase()}: ${step}`;
  const tile = shape(
    "g",
    { class: Object.keys(classes).filter((name) => classes[name]).join(" ") },
    shape("title", {}, title),
    shape("rect", { x, y, width, height, fill, rx: 2 }),
  );
  const room = Math.floor((width - 7) / LETTER_WIDTH);
  const name = label.replace(/\.py$/, "");
  if (height >= 17 && room >= Math.min(name.length, 6)) {
    tile.append(shape("text", { x: x + 4, y: y + 13 }, name.length > room ? `${name.slice(0, room - 1)}\u2026` : name));
  }
  const chosen = group[0] === state.file ? undefined : group[0];
  tile.onclick = () => update(folder === null ? { file: chosen, symbol: "", query: "" } : { folder });
  return tile;
}

function drawControls() {
  const above = [...views.keys()].filter((folder) => state.folder.startsWith(folder));
  const name = (folder, position) => folder.slice(above[position - 1]?.length ?? 0, -1) || "Project";
  byId("trail").replaceChildren(...above.map((folder, position) => button(name(folder, position), { folder })));
  for (const choice of byId("modes").children) choice.ariaPressed = String(choice.textContent === state.mode);
  byId("legend").replaceChildren(...MODES[state.mode].steps.map(([step, colour]) => element("span", {}, swatch(colour), step)));
}

function row(content, note = "") {
  return element("li", {}, ...content, element("small", {}, note));
}

function fileRow(file, note, symbol = "") {
  const folder = file.path.startsWith(state.folder) ? state.folder : outermost;
  const name = symbol ? `${file.module}.${symbol}` : file.module;
  return row([swatch(stepOf([file])[1]), button(name, { file, symbol, folder, query: "" })], note);
}

// Rows are made when they are asked for: a core module can have thousands of consumers.
function list(heading, entries, makeRow, shown = SHOWN_AT_FIRST) {
  if (!entries.length) return [];
  const rows = element("ul", {});
  const more = element("button", {});
  const extend = (count) => {
    rows.append(...entries.slice(rows.children.length, rows.children.length + count).map(makeRow));
    more.textContent = `${(entries.length - rows.children.length).toLocaleString("en")} more`;
    more.hidden = rows.children.length === entries.length;
  };
  more.onclick = () => extend(500);
  extend(shown);
  return [element("h3", {}, heading), rows, more];
}

function testsLine(group) {
  const total = sum(group, functions);
  const text = total ? `Tests reach ${sum(group, (file) => file.tested).toLocaleString("en")} of ${counted(total, "function")}` : "No functions to test";
  return element("p", {}, swatch(stepOf(group, MODES["Test reach"])[1]), text);
}

function testList(tests, noun) {
  const cut = tests.rows.length < tests.files ? `; the top ${tests.rows.length}` : "";
  const testRow = ([position, count]) => row([data.testFiles[position]], String(count));
  return list(`${counted(tests.count, noun)} in ${counted(tests.files, "file")}${cut}`, tests.rows, testRow, 5);
}

function filePanel(file) {
  const [consumers, further] = [file.consumers, file.further].map(filesIn);
  const consumerRow = (consumer) => fileRow(consumer);
  const symbolRow = (symbol) => row([symbol], `line ${file.symbols[symbol]}`);
  return [
    button("\u2190 Back", { file: undefined }),
    element("h2", {}, ...breakable(file.module)),
    quiet(`${file.path}, ${counted(file.lines, "line")}`),
    element("p", {}, swatch(stepOf([file], MODES.Risk)[1]), element("strong", {}, `${file.risk} risk: `), file.reason),
    testsLine([file]),
    ...list("Defines", state.symbol ? [state.symbol] : [], symbolRow),
    ...list(`Used by ${counted(consumers.length, "file")}`, consumers, consumerRow),
    ...list(`Through those, by ${counted(further.length, "more file")}`, further, consumerRow, 3),
    ...testList(file.direct, "direct test"),
    ...testList(file.indirect, "indirect test"),
    ...list(`${counted(file.gaps.length, "function")} that no test reaches`, file.gaps, symbolRow),
  ];
}

function folderPanel() {
  const mode = MODES[state.mode];
  const group = files.filter((file) => file.path.startsWith(state.folder));
  const ranked = group.filter(mode.rank).sort((one, other) => mode.rank(other) - mode.rank(one));
  return [
    element("h2", {}, state.folder || "Project"),
    quiet(`${counted(group.length, "file")}, ${counted(sum(group, (file) => file.lines), "line")}`),
    testsLine(group),
    ...list(mode.heading, ranked, (file) => fileRow(file, mode.note(file)), 12),
    quiet("Choose a file to see its consumers and tests, or a folder to zoom in. In the risk map a stronger shade reaches more files, and a closed folder shows its riskiest file."),
  ];
}

function searchPanel(matches) {
  if (!matches.length) return [quiet("No module or symbol matches.")];
  return list(counted(matches.length, "result"), matches, ({ file, symbol }) => fileRow(file, "", symbol), MOST_MATCHES);
}

function draw() {
  const query = state.query.trim().toLowerCase();
  const matches = query ? search(query) : undefined;
  const { file } = state;
  const related = file && [file, ...filesIn(file.consumers), ...filesIn(file.further)];
  const lit = matches?.map((match) => match.file) ?? related;
  const litFiles = lit && new Set(lit);
  byId("map").replaceChildren(...views.get(state.folder).map((tile) => drawTile(tile, litFiles)));
  byId("panel").replaceChildren(...(matches ? searchPanel(matches) : file ? filePanel(file) : folderPanel()));
  byId("panel").scrollTop = 0;
  drawControls();
}

if (files.length) {
  byId("modes").append(...Object.keys(MODES).map((mode) => button(mode, { mode })));
  byId("search").oninput = (event) => {
    state.query = event.target.value;
    draw();
  };
  byId("search").onkeydown = (event) => {
    if (event.key === "Enter" && state.query.trim()) byId("panel").querySelector("li button")?.click();
  };
  draw();
}

// The building blocks. Strings only ever become text nodes, so nothing that a member wrote is markup.
import { number, t } from "./api.js";

const SHAPES = ["svg", "g", "line", "circle", "text", "title"];
const ROWS = 20;
const nodes = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// h("td.muted", { title: "…", onclick }, "text", [more]); the attributes are optional.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SHAPES.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [name, value] of Object.entries(children[0]?.constructor === Object ? children.shift() : {})) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

export const card = (title, ...children) => h("section.card", title && h("h2", title), children);
export const row = (...children) => h("div.row", children);
export const note = (...children) => h("p.muted", children);
export const empty = (text) => h("p.empty", text);
export const tag = (text, tone = "") => text && h(`span.tag.${tone}`, text);
export const failure = (error) => h("p.failure", { role: "alert" }, error.message);
export const facts = (pairs) => h("dl", nodes(pairs.map((pair) => pair && [h("dt", pair[0]), h("dd", pair[1])])));
export const tiles = (pairs) =>
  h("div.tiles", pairs.map(([label, value]) => h("div.card", note(label), h("strong", number(value)))));

// A failure stays until it is clicked away, or the next message takes its place.
export function toast(text, failed = false) {
  document.querySelector(".toast")?.remove();
  const shown = h(`div.toast.${failed ? "failure" : ""}`, { role: "alert", onclick: () => shown.remove() }, text);
  ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(shown);
  if (!failed) setTimeout(() => shown.remove(), 4000);
}

// A handler that disables its control while it works, and reports a failure.
export const guarded = (work) => async ({ currentTarget: control }) => {
  control.disabled = true;
  try {
    await work();
  } catch (error) {
    toast(error.message, true);
  }
  control.disabled = false;
};
export const button = (label, work, tone = "") => h(`button.${tone}`, { type: "button", onclick: guarded(work) }, label);

// A region drawn by an async function, which is handed the region's own `redraw`.
export function live(draw) {
  const region = h("div.stack", empty("…"));
  let latest = 0;
  region.redraw = async () => {
    const mine = ++latest;
    region.ariaBusy = true;
    const content = await (async () => draw(region.redraw))().catch((error) => [
      failure(error),
      row(button(t("重试", "Try again"), region.redraw)),
    ]);
    if (mine !== latest) return;
    region.replaceChildren(...nodes([content]));
    region.ariaBusy = false;
  };
  region.redraw();
  return region;
}

export function tabs(views, tone = "") {
  const body = h("div.stack");
  const buttons = views.map(([label], at) => h("button", { role: "tab", onclick: () => open(at) }, label));
  function open(chosen) {
    buttons.forEach((one, at) => (one.ariaSelected = at === chosen));
    body.replaceChildren(...nodes([views[chosen][1]()]));
  }
  open(0);
  return h("div.stack", h(`nav.${tone}`, { role: "tablist" }, buttons), body);
}

// An input with a `read()`. `options` are [value, label] pairs, and `any` labels the choice of none.
export function control({ label, type = "text", value, options, any, name, hint, ...attributes }) {
  const reading = (element, read) => Object.assign(element, { read, ariaLabel: label });
  if (type === "several") {
    const boxes = options.map(([code]) => h("input", { type: "checkbox", checked: value.includes(code) }));
    const all = h("div.row", boxes.map((box, at) => h("label.tag", box, options[at][1])));
    return reading(all, () => options.filter((_, at) => boxes[at].checked).map(([code]) => code));
  }
  if (options) {
    const all = any ? [[undefined, any], ...options] : options;
    const select = h("select", all.map(([code, text]) => h("option", { selected: code === value }, text)));
    return reading(select, () => all[select.selectedIndex]?.[0]);
  }
  if (type === "switch") {
    const box = h("input.switch", { type: "checkbox", checked: Boolean(value) });
    return reading(box, () => box.checked);
  }
  const input = type === "textarea" ? h(type, { rows: 3, ...attributes }) : h("input", { type, ...attributes });
  input.value = value ?? "";
  const numeric = () => (input.value === "" ? undefined : input.valueAsNumber);
  return reading(input, type === "number" ? numeric : () => input.value.trim());
}

// Not the Enter that confirms a word in an input method.
export const onEnter = (element, work) => element.addEventListener("keydown", (event) =>
  event.key === "Enter" && !event.isComposing && event.target.matches("input") && work());

// A control that saves each change, and goes back to its last saved value if that fails.
export function saving(field, save) {
  const input = control(field);
  input.onchange = guarded(async () => {
    const value = input.read();
    await save(value).catch((error) => {
      input.replaceWith(saving(field, save));
      throw error;
    });
    field = { ...field, value };
    toast(t("已保存", "Saved"));
  });
  return input;
}

// Labelled controls, with a `read()` of their values by name.
export function form(fields, tone = "stack") {
  const inputs = fields.map(control);
  const labelled = fields.map(({ label, hint }, at) => h("div.field", h("span", label), inputs[at], hint && note(hint)));
  const read = () => Object.fromEntries(fields.map(({ name }, at) => [name, inputs[at].read()]));
  return Object.assign(h(`div.${tone}`, labelled), { read });
}

// `draw(values)` is shown below a bar of filters, and again whenever one changes.
export function filtered(fields, draw) {
  const bar = form(fields, "filters");
  const region = live(() => draw(bar.read()));
  bar.onchange = region.redraw;
  return Object.assign(h("div.stack", bar, region), { redraw: region.redraw });
}

export function dialog(title, ...children) {
  const close = h("button.plain", { "aria-label": t("关闭", "Close"), onclick: () => box.close() }, "✕");
  const onclose = () => box.replaceWith(...box.querySelectorAll(".toast"));
  const box = h("dialog", { onclose }, h("div.stack", h("header", h("h2", title), close), children));
  document.body.append(box);
  box.showModal();
  return box;
}

// The frame may not use confirm() or prompt(). This stays open, showing why, if `submit` fails.
export function ask(title, { text, fields = [], danger = false }, submit) {
  const inputs = form(fields), problem = h("div");
  const accept = async () => {
    try {
      await submit(inputs.read());
      box.close();
    } catch (error) {
      problem.replaceChildren(failure(error));
    }
  };
  const label = danger ? t("永久删除", "Erase for good") : t("确定", "OK");
  const buttons = [button(t("取消", "Cancel"), () => box.close()), button(label, accept, danger ? "danger.solid" : "solid")];
  const box = dialog(title, text && h("p", text), inputs, problem, h("div.row.end", buttons));
  onEnter(inputs, () => buttons[1].click());
}

// Columns are [heading, cell(row), class]. On a phone each row becomes a block.
export const table = (columns, rows) =>
  h("table",
    h("thead", h("tr", columns.map(([heading, , tone = ""]) => h(`th.${tone}`, heading)))),
    h("tbody", rows.map((one) => h("tr", columns.map(([heading, cell, tone = ""]) =>
      h(`td.${tone}`, { "data-label": heading || null }, cell(one)))))));

// `load({limit, offset}, last)` fetches what follows the row `last`; `draw(rows, redraw)` shows a page.
export function paged(load, draw, nothing) {
  const lasts = [];
  return live(async (redraw) => {
    const fetch = () => load({ limit: ROWS + 1, offset: lasts.length * ROWS }, lasts.at(-1));
    let rows = await fetch();
    while (!rows.length && lasts.pop()) rows = await fetch();
    if (!rows.length) return empty(nothing);
    const turn = (label, possible, move) => h("button", { disabled: !possible, onclick: () => (move(), redraw()) }, label);
    const at = [...lasts], go = (...path) => lasts.splice(0, lasts.length, ...path);
    return [draw(rows.slice(0, ROWS), redraw), (at.length > 0 || rows.length > ROWS) && h("div.row.end",
      turn(t("上一页", "Previous"), at.length, () => go(...at.slice(0, -1))),
      note(at.length + 1),
      turn(t("下一页", "Next"), rows.length > ROWS, () => go(...at, rows[ROWS - 1])))];
  });
}

// [label, value] pairs as bars: lying, largest first, or standing in their order under an optional cap.
export function bars(pairs, { standing = false, cap = 0 } = {}) {
  if (!pairs.some(([, value]) => value)) return empty(t("还没有数据", "Nothing yet"));
  const tallest = Math.max(...pairs.map(([, value]) => value));
  if (cap > 4 * tallest) cap = 0; // it would flatten the bars
  const most = Math.max(cap, tallest);
  const short = new Intl.NumberFormat("en", { notation: "compact" });
  const ordered = standing ? pairs : [...pairs].sort((a, b) => b[1] - a[1]);
  return h(standing ? "div.columns" : "div.bars",
    cap > 0 && h("p.cap", { style: `--size:${cap / most}` }, t("上限 ", "Cap "), number(cap)),
    ordered.map(([label, value]) => h("div", { style: `--size:${value / most}`, title: `${label}: ${number(value)}` },
      h("span", label), h("i"), h("small", short.format(value)))));
}

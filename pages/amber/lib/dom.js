// The building blocks. Strings only ever become text nodes, so nothing that a member wrote is markup.
import { t } from "./api.js";
import { ICONS } from "./icons.js";

const SHAPES = ["svg", "g", "path", "circle", "text", "title", "defs", "marker"];
const TOAST_MS = 4000;
const UNDO_MS = 15000;

// Whatever is falsy is left out, 0 included, so that `count && …` shows nothing. Give numbers as text.
export const nodes = (children) => children.flat(Infinity).filter(Boolean);

// h("td.muted", { title: "…", onclick }, "text", [more]); the attributes are optional.
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const isShape = SHAPES.includes(tag);
  const element = isShape
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

export const fill = (element, ...children) => element.replaceChildren(...nodes(children));
export const icon = (name) =>
  h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));
export const row = (...children) => h("div.row", children);
export const stack = (...children) => h("div.stack", children);
export const note = (...children) => h("p.muted", children);
export const meta = (...parts) => note(nodes(parts).join(" · "));
export const empty = (...children) => h("div.empty", children);
export const tag = (text, tone = "") => (text ? h(`span.tag.${tone}`, text) : null);
export const failure = (error) => h("p.failure", { role: "alert" }, error.message);
export const folded = (title, ...children) => h("details", h("summary", title), children);
export const notice = (tone, text, ...actions) =>
  h(`div.notice.${tone}`, icon(tone === "good" ? "check" : "alert"), h("div.grow", text), actions);
export const heading = (title, subtitle, ...actions) =>
  h("header.heading", h("div.grow", h("h1", title), subtitle && note(subtitle)), row(actions));

// A title may come with actions: card([title, button], …).
export function card(title, ...children) {
  const [text, ...actions] = [title].flat();
  return h("section.card", text && h("header", h("h2", text), row(actions)), children);
}

export const facts = (pairs) =>
  h(
    "dl",
    pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", name), h("dd", value === 0 ? "0" : value))),
  );

// One entry of a list: something to look at, what it says, and what can be done with it.
export const item = ({ lead, body, actions }) =>
  h("div.item", lead, h("div.grow", body), actions && h("div.actions", actions));

export function avatar(name, key, shape = "") {
  const letter = name.match(/[\p{L}\p{N}]/u)?.[0] ?? "·";
  const hue = (key * 137.5) % 360; // the golden angle keeps neighbours apart
  return h(`span.avatar.${shape}`, { style: `--hue:${hue}`, "aria-hidden": "true" }, letter);
}

// A failure stays until it is clicked away, or the next action takes its place.
export function toast(text, { failed = false, undo } = {}) {
  clearToast();
  const shown = h(
    `div.toast.${failed ? "failure" : ""}`,
    { role: "status", popover: "manual", onclick: () => shown.remove() },
    text,
  );
  if (undo)
    shown.append(button(t("撤销", "Undo"), () => undo().then(() => toast(t("已撤销", "Undone"))), "plain"));
  document.body.append(shown);
  shown.showPopover();
  if (!failed) setTimeout(() => shown.remove(), undo ? UNDO_MS : TOAST_MS);
}

export const clearToast = () => document.querySelector(".toast")?.remove();
export const saved = () => toast(t("已保存", "Saved"));

// A handler that disables its control while it works, and reports a failure.
export const guarded = (work) => async (event) => {
  // By the second click of a double click, the next row may have moved under the pointer.
  if (event.detail > 1) return;
  const control = event.currentTarget;
  document.querySelector(".toast.failure")?.remove();
  control.disabled = true;
  control.ariaBusy = true;
  try {
    await work(control);
  } catch (error) {
    toast(error.message, { failed: true });
  }
  control.disabled = false;
  control.ariaBusy = false;
};

export const button = (label, work, tone = "") =>
  h(`button.${tone}`, { type: "button", onclick: guarded(work) }, label);

export function iconButton(name, label, work) {
  const control = button(icon(name), work, "plain.square");
  control.title = label;
  control.ariaLabel = label;
  return control;
}

// A region drawn by an async function. `ready` resolves to it once it has been drawn.
export function live(draw) {
  const region = stack(h("div.spinner"));
  let latest = 0;
  region.redraw = async () => {
    const mine = ++latest;
    region.ariaBusy = true;
    let content;
    try {
      content = await draw(region);
    } catch (error) {
      content = [failure(error), row(button(t("重试", "Try again"), region.redraw))];
    }
    if (mine !== latest) return region;
    fill(region, content);
    region.ariaBusy = false;
    return region;
  };
  region.ready = region.redraw();
  return region;
}

// Inputs. Each has a `read()` of its value, and fires "change".
import { call, chatName, chatNumber, chatOf, known, t } from "./api.js";
import { dialog, onEnter } from "./dialogs.js";
import { empty, fill, guarded, h, icon, iconButton, live, note, saved } from "./dom.js";

const TYPING_MS = 250;
const MOST_OFFERED = 50;

const control = (element, label, read, hint) => Object.assign(element, { read, hint, ariaLabel: label });
const announce = (element) => element.dispatchEvent(new Event("change", { bubbles: true }));

// Numbers are text too: the server reads what was typed.
export function textInput(label, value = "", { rows, hint, ...attributes } = {}) {
  const input = rows ? h("textarea", { rows, ...attributes }) : h("input", { type: "text", ...attributes });
  input.value = value ?? "";
  return control(input, label, () => input.value.trim(), hint);
}

export function searchInput(value, onSearch, placeholder = t("搜索", "Search")) {
  const input = textInput(t("搜索", "Search"), value, { type: "search", placeholder });
  let timer;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => input.isConnected && onSearch(input.read()), TYPING_MS);
  };
  return input;
}

export function checkbox(label, checked, tone = "") {
  const box = h(`input.${tone}`, { type: "checkbox", checked: Boolean(checked) });
  return control(box, label, () => box.checked);
}

// A switch that saves at once, and goes back if that fails.
export function toggle(label, checked, save) {
  const box = checkbox(label, checked, "switch");
  box.onchange = guarded(async () => {
    const wanted = box.checked;
    try {
      await save(wanted);
    } catch (error) {
      box.checked = !wanted;
      throw error;
    }
    saved();
  });
  return box;
}

// For a few options, each { value, label }. `any` labels the choice of none.
export function select(label, options, value, any) {
  const all = any ? [{ value: undefined, label: any }, ...options] : options;
  const element = h(
    "select",
    all.map((one) => h("option", { selected: one.value === value }, one.label)),
  );
  return control(element, label, () => all[element.selectedIndex]?.value);
}

// A search among options. `find(words)` gives them, each { value, label, detail }.
export function choose(title, find, onPick) {
  let words = "";
  const pick = (option) => {
    box.close();
    return onPick(option);
  };
  const results = live(async () => {
    const options = await find(words);
    const offered = options
      .slice(0, MOST_OFFERED)
      .map((option) =>
        h(
          "button.option",
          { role: "option", onclick: guarded(() => pick(option)) },
          h("span", option.label),
          note(option.detail),
        ),
      );
    return [
      h("div.options", { role: "listbox" }, offered),
      !options.length && empty(t("没有找到。", "Nothing found.")),
      options.length > MOST_OFFERED && note(t("还有更多，请搜索。", "There are more; search for them.")),
    ];
  });
  const search = searchInput("", (typed) => {
    words = typed;
    results.redraw();
  });
  const box = dialog(title, search, results);
  onEnter(search, async () => {
    const [first] = await find(search.read());
    if (first) pick(first);
  });
}

export const among = (options) => (words) =>
  options.filter((one) => `${one.label} ${one.detail ?? ""}`.toLowerCase().includes(words.toLowerCase()));

// A button that shows what is chosen, and opens a search.
export function picker(label, find, chosen, any) {
  const none = any ? [{ value: undefined, label: any }] : [];
  const element = h("button.picker", { type: "button" });
  element.set = (option) => {
    element.chosen = option;
    fill(element, h("span", option?.label ?? any ?? t("请选择…", "Choose…")), icon("down"));
  };
  element.onclick = () =>
    choose(
      label,
      async (words) => [...(words ? [] : none), ...(await find(words))],
      (option) => {
        element.set(option);
        announce(element);
      },
    );
  element.set(chosen);
  return control(element, label, () => element.chosen?.value);
}

// Several picks, shown as chips.
export function chips(label, find, chosen) {
  const element = h("div.row.chips", { role: "group" });
  const update = (options) => {
    chosen = options;
    draw();
    announce(element);
  };
  const unchosen = async (words) =>
    (await find(words)).filter((option) => chosen.every((one) => one.value !== option.value));
  const add = () => choose(label, unchosen, (option) => update([...chosen, option]));
  const draw = () =>
    fill(
      element,
      chosen.map((option) =>
        chip(option.label, () => update(chosen.filter((one) => one !== option)), option.tone),
      ),
      h("button.add", { type: "button", onclick: add }, icon("plus"), t("添加", "Add")),
    );
  draw();
  return control(element, label, () => chosen.map((one) => one.value));
}

export const chip = (text, remove, tone = "") =>
  h(`span.chip.${tone}`, text, iconButton("close", t(`移除 ${text}`, `Remove ${text}`), remove));

export const chatOption = (chat) =>
  chat && { value: chat.id, label: chatName(chat.id), detail: `${chatNumber(chat)} · ${chat.platform}` };

export function chatPicker(id, { any, from = known.chats } = {}) {
  return picker(t("聊天", "Chat"), among(from.map(chatOption)), chatOption(chatOf(id)), any);
}

// With their number, since two may have one name.
export const findMembers = (chat) => async (search) => {
  const { rows } = await call("members", { chat, search, limit: MOST_OFFERED + 1 });
  return rows.map((member) => ({
    value: member.person_id,
    label: member.name || member.external_id,
    detail: chat ? member.external_id : `${member.external_id} · ${chatName(member.chat_id)}`,
    member,
  }));
};

// Among the members of whichever chat the picker `chats` shows.
export function personPicker(label, chats, chosen, any) {
  const people = picker(label, (search) => findMembers(chats.read())(search), chosen, any);
  chats.addEventListener("change", () => people.set(undefined));
  return people;
}

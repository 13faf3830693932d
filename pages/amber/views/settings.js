// Every setting, from its declaration. A change takes effect at once.
import { call, chatName, groups, known, t } from "../lib/api.js";
import { among, chatOption, checkbox, chips, picker, searchInput, textInput } from "../lib/controls.js";
import { ask } from "../lib/dialogs.js";
import { button, card, empty, failure, fill, h, heading, live, note, saved, stack } from "../lib/dom.js";
import { place, remember } from "../lib/place.js";

const EVERY_GROUP = "*";
const keyed = (chat) => ({ ...chatOption(chat), value: `${chat.platform}:${chat.external_id}` });
const everyGroup = () => ({ value: EVERY_GROUP, label: t("所有群", "All groups") });
const offered = ([value, words, detail]) => ({ value, label: t(...words), detail });

function entryOption({ key, chat }) {
  if (key === EVERY_GROUP) return everyGroup();
  if (chat) return { value: key, label: chatName(chat) };
  return { value: key, label: t(`${key}（还没见过）`, `${key} (not seen yet)`), tone: "bad" };
}

// A chat may be left out before the bot has been in it, by its number.
const findChats = (words) => {
  const found = among(known.chats.filter((chat) => chat.kind !== "unplaced").map(keyed))(words);
  const unseen = {
    value: words,
    label: words,
    detail: t("琥珀还没见过这个号码", "a number that is new to Amber"),
  };
  return !found.length && /^-?\d{5,}$/.test(words) ? [unseen] : found;
};

// One chip for each chat, though a list may hold both its name and its number.
function chatList(label, entries) {
  const parts = entries.flat();
  const alike = (part) => parts.filter((one) => (part.chat ? one.chat === part.chat : one.key === part.key));
  const options = parts
    .filter((part) => alike(part)[0] === part)
    .map((part) => ({ ...entryOption(part), value: alike(part).map((one) => one.key) }));
  const control = chips(label, findChats, options);
  const readChips = control.read;
  return Object.assign(control, { read: () => [...new Set(readChips().flat())] });
}

// A row of groups for each pool, and an empty one to begin another in.
function pools(label, entries) {
  const find = among([everyGroup(), ...groups().map(keyed)]);
  const rows = [...entries, []].map((pool) => chips(label, find, pool.map(entryOption)));
  const read = () => rows.map((pool) => pool.read().join(", ")).filter(Boolean);
  return Object.assign(h("div.stack.pools", rows), { read });
}

function controlFor(setting) {
  const { value, entries } = setting;
  const label = t(...setting.title);
  const options = setting.choices?.map(offered);
  switch (setting.control) {
    case "switch":
      return checkbox(label, value, "switch");
    case "pick":
      return picker(
        label,
        among(options),
        options.find((one) => one.value === value),
      );
    case "several":
      return chips(
        label,
        among(options),
        options.filter((one) => value.includes(one.value)),
      );
    case "chats":
      return chatList(label, entries);
    case "pools":
      return pools(label, entries);
    case "lines": {
      const input = textInput(label, value.join("\n"), {
        rows: 2,
        placeholder: t("一行一个", "One to a line"),
      });
      return Object.assign(input, { read: () => input.value.split("\n") });
    }
    case "paragraph":
      return textInput(label, value, { rows: 4 });
    default:
      return textInput(label, value, { placeholder: setting.default });
  }
}

// `reload` fetches the settings again, and redraws those that have changed.
function line(setting, reload) {
  const control = controlFor(setting);
  const problem = h("div", setting.problem && failure(Error(t(...setting.problem))));
  const element = h("div.setting");
  const putBack = () => element.replaceWith(line(setting, reload));

  async function save(value, confirmed = false) {
    const loss = await call("settings/set", { path: setting.path, value, confirmed });
    if (loss) {
      const box = ask(
        t(...setting.title),
        { text: t(...loss), danger: true, accept: t("仍然保存", "Save anyway") },
        () => save(value, true),
      );
      box.addEventListener("close", () => element.isConnected && putBack());
      return;
    }
    await reload(setting.path);
    saved();
  }

  const trySaving = (value) =>
    save(value).catch((error) => {
      if (setting.control === "switch") control.checked = setting.value;
      control.ariaInvalid = true;
      fill(problem, failure(error));
    });
  control.addEventListener("change", () => trySaving(control.read()));
  const canReset =
    ["number", "text", "paragraph"].includes(setting.control) && setting.value !== setting.default;
  element.dataset.path = setting.path;
  fill(
    element,
    h(
      "div",
      h("b", t(...setting.title)),
      setting.hint && note(t(...setting.hint)),
      setting.needs &&
        h(
          "p.obstacle",
          t(`要先打开“${setting.needs[0]}”才起作用。`, `It has no effect until "${setting.needs[1]}" is on.`),
        ),
    ),
    h(
      "div.control",
      control,
      setting.range && h("small.muted", t("范围 ", "Range "), setting.range),
      canReset && button(t("恢复默认", "Reset"), () => trySaving(setting.default), "plain"),
      problem,
    ),
  );
  return element;
}

export async function settings() {
  let all = await call("settings");

  async function reload(savedPath) {
    const before = all.settings;
    all = await call("settings");
    all.settings.forEach((setting, at) => {
      const hasChanged = setting.path === savedPath || JSON.stringify(setting) !== JSON.stringify(before[at]);
      if (hasChanged)
        region.querySelector(`[data-path="${setting.path}"]`)?.replaceWith(line(setting, reload));
    });
  }

  const section = (title, chosen) =>
    chosen.length > 0 &&
    card(
      title,
      h(
        "div",
        chosen.map((setting) => line(setting, reload)),
      ),
    );
  const region = live(() => {
    const words = (place.search ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    if (!words.length && !place.group)
      return section(
        "",
        all.essential.map((path) => all.settings.find((one) => one.path === path)),
      );
    const matches = (setting) => {
      const text = [setting.path, setting.title, setting.hint, all.groups[setting.group]]
        .flat()
        .join(" ")
        .toLowerCase();
      return words.length ? words.every((one) => text.includes(one)) : setting.group === place.group;
    };
    const found = all.settings.filter(matches);
    if (!found.length) return card("", empty(t("没有这样的设置。", "No setting matches.")));
    return Object.entries(all.groups).map(([group, title]) =>
      section(
        t(...title),
        found.filter((one) => one.group === group),
      ),
    );
  });

  const menu = h("nav.menu");
  const show = (changes) => {
    remember(changes);
    drawMenu();
    return region.redraw();
  };
  const search = searchInput(
    place.search,
    (typed) => show({ search: typed }),
    t(`搜索全部 ${all.settings.length} 项设置`, `Search all ${all.settings.length} settings`),
  );
  function drawMenu() {
    const entry = ([group, title]) => {
      const open = () => {
        search.value = "";
        show({ group, search: "" });
      };
      return h(
        "button",
        { "aria-current": String(!place.search && group === (place.group ?? "")), onclick: open },
        t(...title),
      );
    };
    fill(menu, [["", ["最要紧的", "Essentials"]], ...Object.entries(all.groups)].map(entry));
  }
  drawMenu();
  return [
    heading(t("设置", "Settings"), t("改完立刻生效，不用重启。", "A change takes effect at once."), search),
    h("div.sided", menu, stack(await region.ready)),
  ];
}

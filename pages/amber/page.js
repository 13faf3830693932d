// The frame around the views, in the dashboard's language.
import { bridge, call, chatOf, known, labels, t } from "./lib/api.js";
import { button, failure, fill, h, icon, notice, row } from "./lib/dom.js";
import { go, place, start } from "./lib/place.js";
import { chat } from "./views/chat.js";
import { chats } from "./views/chats.js";
import { backups, data } from "./views/data.js";
import { graph } from "./views/graph.js";
import { memory } from "./views/memory.js";
import { overview } from "./views/overview.js";
import { people } from "./views/people.js";
import { person } from "./views/person.js";
import { settings } from "./views/settings.js";
import { style } from "./views/style.js";
import { why } from "./views/why.js";

const VIEWS = { overview, chats, chat, people, person, memory, why, graph, style, data, settings };
const UNDER = { chat: "chats", person: "people" };
const TITLES = {
  overview: ["概览", "Overview"],
  chats: ["聊天", "Chats"],
  people: ["人物", "People"],
  memory: ["记忆", "Memory"],
  why: ["为什么", "Why"],
  graph: ["图谱", "Graph"],
  style: ["表达", "Style"],
  data: ["数据", "Data"],
  settings: ["设置", "Settings"],
};

const bar = h("header.top");
const main = h("main.stack", { "aria-busy": "true" });
let latest = 0;

function drawBar() {
  const current = UNDER[place.view] ?? place.view;
  const tab = ([view, title]) =>
    h(
      "button",
      { role: "tab", "aria-selected": String(view === current), onclick: () => go(view) },
      icon(view),
      t(...title),
    );
  fill(
    bar,
    h("b.brand", h("i"), t("琥珀", "Amber")),
    h("nav", { role: "tablist" }, Object.entries(TITLES).map(tab)),
  );
  bar.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
}

// Chats come and go, so every view starts from a fresh list of them.
async function content() {
  if (!labels.kinds) Object.assign(labels, await call("labels"));
  Object.assign(known, await call("context"));
  if (!chatOf(place.chat)) delete place.chat; // it may have been erased
  if (!known.trouble) return (VIEWS[place.view] ?? overview)();
  const meanwhile = t(
    "机器人照常回复，只是暂时没有记忆。可以从下面的备份恢复。",
    "The bot still replies, without its memory. A backup below can be restored.",
  );
  return [
    notice("bad", [h("b", t(...known.trouble)), h("p", meanwhile)], button(t("重试", "Try again"), retry)),
    await backups(),
  ];
}

async function retry() {
  await call("reopen");
  await draw();
}

async function draw() {
  const mine = ++latest;
  main.ariaBusy = true;
  drawBar();
  const drawn = await content().catch((error) => [failure(error), row(button(t("重试", "Try again"), draw))]);
  if (mine !== latest) return;
  fill(main, drawn);
  main.ariaBusy = false;
}

document.body.append(bar, main);
await bridge.ready();
await start(draw);
bridge.onContext(() => {
  if (document.documentElement.lang === bridge.getLocale()) return;
  document.documentElement.lang = bridge.getLocale();
  draw();
});

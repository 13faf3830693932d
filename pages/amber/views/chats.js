// Every chat, with its activity, cost and switches.
import {
  ago,
  call,
  chatName,
  chatNumber,
  chatOf,
  groups,
  known,
  labels,
  listed,
  number,
  short,
  sum,
  t,
  time,
  word,
} from "../lib/api.js";
import { sparkline } from "../lib/charts.js";
import { among, chatOption, chips, select, toggle } from "../lib/controls.js";
import { ask } from "../lib/dialogs.js";
import { avatar, button, card, h, heading, meta, note, saved, tag } from "../lib/dom.js";
import { listing, pageOf, ROWS } from "../lib/lists.js";
import { change, go, place } from "../lib/place.js";

const USUAL_HOUR = 22;
const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
export const chatAvatar = (chat, size = "") =>
  avatar(chat.name || chat.external_id, chat.id, `${chat.kind}.${size}`);

function editPools(chat) {
  const others = among(
    groups()
      .filter((one) => one.id !== chat.id)
      .map(chatOption),
  );
  const areas = Object.keys(labels.pools);
  const fields = Object.fromEntries(
    areas.map((area) => [
      area,
      chips(word(labels.pools, area), others, chat.pools[area].map(chatOf).map(chatOption)),
    ]),
  );
  const text = t(
    "选中的群和这个群互通，它们彼此之间也互通。私聊永远不会共享。",
    "The groups you pick share with this one, and with each other. Private chats never do.",
  );
  ask(
    t(`${chatName(chat.id)}：和哪些群共享`, `${chatName(chat.id)}: pooled with`),
    { text, fields },
    async (values) => {
      for (const area of areas.filter((one) => String(values[one]) !== String(chat.pools[one]))) {
        await change("chat/pool", { chat: chat.id, area, partners: values[area] });
      }
      saved();
    },
  );
}

function editHour(chat) {
  const hours = Array.from({ length: 24 }, (_, hour) => ({ value: hour, label: clock(hour) }));
  const fields = { hour: select(t("每天几点发", "Posted daily at"), hours, chat.report_hour) };
  ask(t("定时日报", "Daily report"), { fields }, ({ hour }) =>
    change("chat/report/set", { chat: chat.id, hour }).then(saved),
  );
}

export function switches(chat) {
  if (chat.kind === "unplaced") return h("div.switches");
  const labelled = (label, on, save) => h("label", toggle(label, on, save), label);
  const remembering = labelled(t("记录", "Remember"), chat.served, (on) =>
    change("chat/remember", { chat: chat.id, on }),
  );
  if (chat.kind !== "group") return h("div.switches", remembering);
  const partners = new Set(Object.values(chat.pools).flat()).size;
  const isReporting = chat.report_hour !== null;
  return h(
    "div.switches",
    remembering,
    labelled(t("主动发言", "Speak up"), chat.speaking, (enabled) =>
      change("proactive/switch", { chat_id: chat.id, enabled }),
    ),
    h(
      "span.report",
      labelled(t("日报", "Report"), isReporting, (on) =>
        change("chat/report/set", { chat: chat.id, hour: on ? USUAL_HOUR : null }),
      ),
      isReporting && button(clock(chat.report_hour), () => editHour(chat), "plain"),
    ),
    button(
      partners ? t(`与 ${partners} 个群共享`, `Pooled with ${partners}`) : t("共享…", "Pool…"),
      () => editPools(chat),
      "plain",
    ),
  );
}

export function obstacles(chat) {
  const what = {
    speaking: t("暂时不能主动发言", "It cannot speak up"),
    report: t("暂时发不了日报", "It cannot post the report"),
  };
  const lines = chat.blocked.map((one) =>
    listed(
      [
        `${what[one.switch]}${t("：", ": ")}${t(...one.why)}`,
        one.until && t(`到 ${time(one.until)} 为止`, `until ${time(one.until)}`),
      ].filter(Boolean),
    ),
  );
  return lines.map((line) => h("p.obstacle", line));
}

function line(chat) {
  const messages = chat.days.map((day) => day.messages);
  const tokens = sum(chat.days.map((day) => day.tokens));
  const name = h("button.name", { onclick: () => go("chat", { chat: chat.id }) }, chatName(chat.id));
  return h(
    "div.item.chat",
    chatAvatar(chat),
    h(
      "div.grow",
      h("p", name, " ", !chat.served && tag(t("没在记录", "not remembered"), "bad")),
      meta(
        chatNumber(chat),
        t(`${number(chat.members)} 人`, `members: ${number(chat.members)}`),
        ago(chat.active_at),
      ),
      obstacles(chat),
    ),
    h(
      "div.activity",
      sparkline(messages),
      note(
        t(
          `${short(sum(messages))} 条 · ${short(tokens)} token`,
          `${short(sum(messages))} lines · ${short(tokens)} tokens`,
        ),
      ),
    ),
    switches(chat),
  );
}

export async function chats() {
  const list = await listing({
    searched: t("群名或号码", "Name or number"),
    load: (page) => pageOf(among(known.chats.map(chatOption))(place.search ?? ""), page),
    draw: async (rows) =>
      h("div", (await call("chats", { chats: rows.slice(0, ROWS).map((one) => one.value) })).map(line)),
    nothing: t(
      "没有找到。机器人收到消息后，聊天会出现在这里。",
      "None found. A chat appears here once the bot gets a message in it.",
    ),
  });
  return [
    heading(
      t("聊天", "Chats"),
      t("消息数和花费是最近 14 天的。", "Activity and cost are of the last 14 days."),
    ),
    card("", list),
  ];
}

// One chat: its report, plans and links, its profile, and how the bot speaks up there.
import {
  ago,
  call,
  chatName,
  chatNumber,
  chatOf,
  choices,
  date,
  download,
  labels,
  listed,
  number,
  t,
  time,
  word,
} from "../lib/api.js";
import { bars, byDay, columns } from "../lib/charts.js";
import { select } from "../lib/controls.js";
import { ask } from "../lib/dialogs.js";
import {
  button,
  card,
  empty,
  facts,
  guarded,
  h,
  iconButton,
  item,
  meta,
  note,
  row,
  saved,
  tag,
} from "../lib/dom.js";
import { addMemory, bubble, eraseData, inspect } from "../lib/items.js";
import { tabs } from "../lib/lists.js";
import { change, go, place, refresh, remember } from "../lib/place.js";
import { chatAvatar, chats, obstacles, switches } from "./chats.js";
import { decisions } from "./decisions.js";
import { learnNow } from "./overview.js";
import { profileCard } from "./profile.js";

const COOLDOWN_MINUTES = 30;
// Their first and last days, counted back from today.
const SPANS = {
  today: { title: ["今天", "Today"], first: 0, last: 0 },
  yesterday: { title: ["昨天", "Yesterday"], first: 1, last: 1 },
  week: { title: ["最近 7 天", "Last 7 days"], first: 6, last: 0 },
  month: { title: ["最近 30 天", "Last 30 days"], first: 29, last: 0 },
};

const listOr = (rows, draw, nothing) => (rows.length ? h("div.brief", rows.map(draw)) : empty(nothing));
const source = (id) => id && iconButton("source", t("出处", "Source"), () => inspect(id));

const topic = (one) =>
  item({ body: [h("p", one.text), meta(time(one.at), listed(one.people))], actions: source(one.memory_id) });

const plan = (one) =>
  item({
    lead: tag(one.at ? date(one.at).slice("yyyy-".length) : t("待定", "no date"), "plan"),
    body: [
      h("p", one.text || t(`${one.subject}的生日`, `${one.subject}'s birthday`)),
      one.text && note(one.subject),
    ],
    actions: source(one.memory_id),
  });

const link = (one) =>
  item({ body: [h("p", one.title), h("p.address", one.address), meta(one.person, ago(one.sent_at))] });

async function report(chat) {
  const span = place.span ?? "week";
  const { first, last } = SPANS[span];
  const made = await call("chat/report", { chat: chat.id, first, last });
  const period = select(
    t("时间", "Period"),
    Object.entries(SPANS).map(([value, { title }]) => ({ value, label: t(...title) })),
    span,
  );
  period.onchange = () => {
    remember({ span: period.read() });
    refresh();
  };
  const total = t(
    `${made.speakers} 个人说了 ${number(made.messages)} 条`,
    `${number(made.messages)} messages from ${made.speakers} members`,
  );
  return h(
    "div.grid",
    card(
      [t("聊了什么", "What was said"), note(total), period],
      listOr(made.topics, topic, t("这段时间没有成形的话题。", "No topic took shape in this time.")),
      made.most_answered && [h("h3", t("回复最多的一句", "Most answered")), bubble(made.most_answered)],
      made.jargon.length > 0 &&
        row(
          note(t("新黑话", "New jargon")),
          made.jargon.map((one) => tag(`${one.term} = ${one.meaning}`)),
        ),
    ),
    card(t("谁说得最多", "Who talked most"), bars(made.ranking.map((one) => [one.name, one.count]))),
    card(
      t("接下来的安排", "Coming up"),
      listOr(made.plans, plan, t("没有记下的安排。", "No plans are known.")),
    ),
    card(
      t("一天里什么时候热闹", "By hour of the day"),
      columns(
        made.hours.map((count, hour) => [String(hour), count]),
        "dense",
      ),
    ),
    card(
      t("分享过的链接", "Shared"),
      listOr(made.links, link, t("还没有人分享过链接。", "Nobody has shared a link.")),
    ),
    card(t("每日消息", "Messages by day"), byDay(chat.days, "messages")),
    card(t("每日 token", "Tokens by day"), byDay(chat.days, "tokens", "cool")),
  );
}

async function speaking(chat) {
  const key = { chat_id: chat.id };
  const status = await call("proactive/status", { chat: chat.id });
  const reason = (code) => (code ? word(labels.reasons, code) : "—");
  const level = select(t("意愿", "Willingness"), choices(labels.willingness), chat.willingness);
  level.onchange = guarded(() =>
    change("proactive/willingness", { ...key, level: level.read() }).then(saved),
  );
  return [
    card(
      [t("现在的状态", "As it stands"), note(t("意愿", "Willingness")), level],
      facts([
        [t("现在不说话的原因", "Silenced by"), reason(status.silenced)],
        [t("上次没接话的原因", "Last held back by"), reason(status.held)],
        [t("不发起话题的原因", "No opener because"), reason(status.opener_limit)],
        [t("看过的消息", "Messages seen"), number(status.seen)],
        [t("问过模型的次数", "Model calls"), number(status.calls)],
        [t("正在留意", "Watching"), listed(status.watching) || "—"],
      ]),
      row(
        button(t(`安静 ${COOLDOWN_MINUTES} 分钟`, `Keep quiet for ${COOLDOWN_MINUTES} minutes`), () =>
          change("proactive/cooldown", { ...key, minutes: COOLDOWN_MINUTES }),
        ),
        button(t("清除冷却和限制", "Clear cooldown and limits"), () => change("proactive/reset", key)),
      ),
    ),
    await decisions({}),
  ];
}

function manage(chat) {
  const clear = () => {
    const fields = { area: select(t("删除什么", "What"), choices(labels.areas)) };
    ask(t("清空这个聊天", "Clear this chat"), { fields, accept: t("下一步", "Next") }, ({ area }) =>
      eraseData(chatName(chat.id), { chat: chat.id, area }),
    );
  };
  return card(
    "",
    facts([
      [t("平台", "Platform"), chat.platform],
      [t("等着学的消息", "Messages waiting"), number(chat.waiting)],
    ]),
    row(
      chat.waiting > 0 && chat.served && button(t("立即学习", "Learn now"), () => learnNow([chat.id])),
      button(t("导出", "Export"), () => call("export", { chat: chat.id }).then(download)),
      button(t("清空…", "Clear…"), clear, "danger"),
    ),
  );
}

export async function chat() {
  if (!chatOf(place.chat)) return chats();
  const [shown] = await call("chats", { chats: [place.chat] });
  const here = { chat: shown.id };
  const groupTabs = {
    profile: [
      t("群画像", "Profile"),
      async () =>
        profileCard(t("这个群是什么样的", "What this group is like"), await call("profile", here), {
          ...here,
          person: null,
        }),
    ],
    speaking: [t("主动发言", "Speaking up"), () => speaking(shown)],
  };
  const views = {
    report: [t("报告", "Report"), () => report(shown)],
    ...(shown.kind === "group" ? groupTabs : {}),
    manage: [t("管理", "Manage"), () => manage(shown)],
  };
  return [
    h(
      "section.card.hero",
      row(
        iconButton("back", t("所有聊天", "All chats"), () => go("chats")),
        chatAvatar(shown, "large"),
        h("div.grow", h("h1", chatName(shown.id)), meta(chatNumber(shown), ago(shown.active_at))),
        button(t(`${number(shown.members)} 个人`, `People: ${number(shown.members)}`), () =>
          go("people", here),
        ),
        button(t(`${number(shown.memories)} 条记忆`, `Memories: ${number(shown.memories)}`), () =>
          go("memory", here),
        ),
        shown.served && button(t("添加记忆", "Add a memory"), () => addMemory(shown.id), "solid"),
      ),
      switches(shown),
      obstacles(shown),
    ),
    await tabs(views, here),
  ];
}

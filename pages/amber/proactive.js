// Speaking unprompted: each group's switch, and what was decided.
import { call, chatField, chatName, choices, known, number, t, time, word } from "./api.js";
import { bars, button, card, dialog, empty, facts, filtered, h, live, note, paged, row, saving, table, tag } from "./ui.js";

const LEVELS = { low: ["低", "low"], medium: ["中", "medium"], high: ["高", "high"] };
const reason = (code) => (code ? word(known.reasons, code) : "—");

const status = (chat_id) => dialog(chatName(chat_id), live(async (redraw) => {
  const now = await call("proactive/status", { chat_id });
  const change = (name, more) => () => call(`proactive/${name}`, { chat_id, ...more }).then(redraw);
  return [
    facts([
      [t("现在不说话的原因", "Silenced by"), reason(now.silenced)],
      [t("上次没接话的原因", "Last held back by"), reason(now.held)],
      [t("不发起话题的原因", "No opener because"), reason(now.opener_limit)],
      [t("可用的决策次数", "Decisions in hand"), now.allowance.toFixed(1)],
      [t("今天发起的话题", "Openers today"), now.openers],
      [t("正在关注", "Watching"), now.watching.join(", ") || "—"],
    ]),
    row(button(t("冷却 30 分钟", "Cool down for 30 minutes"), change("cooldown", { minutes: 30 })),
      button(t("清除冷却和限制", "Clear cooldown and limits"), change("reset"))),
  ];
}));

const groups = (all) => paged(({ offset, limit }) => all.slice(offset, offset + limit), (rows) => table([
  [t("群", "Group"), (group) => h("b", chatName(group.id)), "wide"],
  [t("开关", "On"), (group) => saving({ label: chatName(group.id), type: "switch", value: group.enabled },
    (enabled) => call("proactive/switch", { chat_id: group.id, enabled }).then(() => (group.enabled = enabled)))],
  [t("意愿", "Willingness"), (group) => saving({ label: t("意愿", "Willingness"), options: choices(LEVELS), value: group.willingness },
    (level) => call("proactive/willingness", { chat_id: group.id, level }).then(() => (group.willingness = level)))],
  [t("看过的消息", "Messages seen"), (group) => number(group.seen)],
  [t("模型调用", "Model calls"), (group) => number(group.calls)],
  ["", (group) => button(t("状态", "Status"), () => status(group.id), "plain"), "actions"],
], rows));

async function decisions({ chat: chat_id }) {
  const { modes, outcomes } = await call("proactive/statistics", { chat_id });
  const chart = (title, counts, words) => card(title, bars(Object.entries(counts).map(([code, count]) => [word(words, code), count])));
  const list = paged((page) => call("proactive/decisions", { chat_id, ...page }), (rows) => table([
    [t("结果", "Outcome"), (one) => tag(reason(one.outcome), one.outcome === "spoke" ? "good" : "")],
    [t("理由", "Reason"), (one) => [
      one.said && h("p.quote", one.said), [one.topic, one.reason].filter(Boolean).join(" — "),
      note([word(known.modes, one.mode), ...one.signals.split(" ").map((code) => word(known.signals, code))].join(" · ")),
    ], "wide"],
    [t("群", "Group"), (one) => chatName(one.chat_id), "muted"],
    [t("时间", "Time"), (one) => time(one.decided_at), "muted"],
  ], rows), t("还没有做过决定。打开一个群的开关后，每次考虑开口都会记在这里。", "No decisions yet. Once a group is switched on, each one is listed here."));
  const charts = [chart(t("结果", "Outcomes"), outcomes, known.reasons), chart(t("方式", "Modes"), modes, known.modes)];
  return [Object.keys(modes).length > 0 && h("div.grid", charts), list];
}

export async function proactive() {
  const all = await call("proactive/groups");
  if (!all.length) return card("", empty(t("机器人进群之后，可以在这里让它主动开口。", "Once the bot is in a group, you can let it speak up here.")));
  return [card(t("各群设置", "Groups"), groups(all)), card(t("决策记录", "Decisions"), filtered([chatField(t("所有群", "All groups"), "group")], decisions))];
}

// Expressions and jargon: review, the queue, presets and templates.
import { call, chatField, chatName, choices, known, number, t, time, word } from "./api.js";
import { ask, bars, button, card, control, facts, filtered, h, live, note, paged, row, saving, table, tabs, tag, toast } from "./ui.js";

const KINDS = { expression: ["表达", "expression"], jargon: ["黑话", "jargon"] };
const REVIEW = { pending: ["待审核", "pending"], checked: ["模型通过", "checked"], approved: ["已通过", "approved"], rejected: ["已拒绝", "rejected"] };
const TONES = { pending: "warn", approved: "good", rejected: "bad" };
const PRESETS = { learning: ["学习模式：不改动回复", "Learning: replies are left alone"], full: ["完整模式：守卫、合并连发、分段", "Full: guard, debounce and splitting"] };
const TEMPLATES = { learn: ["学习", "Learning"], selection: ["挑选表达", "Selection"], check: ["自动审核", "Automatic check"], style: ["注入回复", "In a reply"] };

const emotionField = (more) => ({ name: "emotion", label: t("情绪", "Emotion"), options: choices(known.emotions), ...more });

function edit(item, redraw) {
  const jargon = item.kind === "jargon";
  ask(t("编辑并通过", "Edit and approve"), { fields: [
    { name: "phrase", label: t("说法", "Phrase"), value: item.phrase },
    { name: "note", label: jargon ? t("含义", "Meaning") : t("情境", "Situation"), value: item.note },
    ...(jargon ? [] : [emotionField({ value: item.emotion })]),
  ] }, (values) => call("style/edit", { label: item.label, ...values }).then(redraw));
}

function review(items, redraw) {
  const boxes = new Map(items.map((item) => [item, h("input", { type: "checkbox", "aria-label": item.phrase })]));
  const bulk = (label, work, tone) => button(label, () => {
    const labels = items.filter((item) => boxes.get(item).checked).map((item) => item.label);
    return labels.length ? work(labels) : toast(t("请先勾选条目", "Tick some items first"));
  }, tone);
  const mark = (state) => (labels) => call("style/review", { labels, state }).then(redraw);
  const erase = (labels) => ask(t(`删除 ${labels.length} 条`, `Erase ${labels.length} items`), { danger: true, text: t(
    "删除的条目以后可能再被学到；拒绝的则不会。", "An erased item may be learned again; a rejected one is not.") },
    () => call("style/delete", { labels }).then(redraw));
  const all = h("input", { type: "checkbox", onchange: () => boxes.forEach((box) => (box.checked = all.checked)) });
  return [
    row(h("label.row", all, t("全选本页", "Select this page")),
      bulk(t("通过", "Approve"), mark("approved")), bulk(t("拒绝", "Reject"), mark("rejected")), bulk(t("删除", "Erase"), erase, "danger")),
    table([
      [t("说法", "Phrase"), (item) => h("label", boxes.get(item), h("b", item.phrase))],
      [t("情境或含义", "Situation or meaning"), (item) => [tag(item.kind === "jargon" ? word(KINDS, item.kind) : word(known.emotions, item.emotion)), " ", item.note,
        item.samples.length > 0 && note(item.samples.join(" / "))], "wide"],
      [t("聊天", "Chat"), (item) => chatName(item.chat_id), "muted"],
      [t("次数", "Uses"), (item) => item.count],
      [t("状态", "State"), (item) => tag(word(REVIEW, item.review), TONES[item.review])],
      ["", (item) => button(t("编辑", "Edit"), () => edit(item, redraw), "plain"), "actions"],
    ], items),
  ];
}

const items = () => card("", filtered([
  { name: "search", label: t("搜索", "Search"), type: "search" }, chatField(),
  { name: "kind", label: t("类型", "Kind"), any: t("全部", "All"), options: choices(KINDS) },
  emotionField({ any: t("全部", "All") }),
  { name: "state", label: t("状态", "State"), any: t("全部", "All"), options: choices(REVIEW) },
], ({ state, ...values }) => paged(
  async (page) => (await call("style/items", { ...values, ...page, review: state && [state] })).rows, review,
  t("没有符合条件的条目。群里聊得多了，琥珀会学到口头禅和黑话。", "Nothing matches. Amber picks up catchphrases and slang as a group talks."))));

const progress = () => live(async (redraw) => {
  const stats = await call("style/stats");
  const learn = async (chat_id) => {
    const count = await call("style/learn", { chat_id });
    toast(t(`学到 ${count} 条新内容`, `Learned ${count} new items`));
    await redraw();
  };
  return h("div.grid",
    card(t("情绪分布", "Emotions"), bars(Object.entries(stats.emotions).map(([code, count]) => [word(known.emotions, code), count])),
      facts(choices(KINDS).map(([kind, name]) => [name, choices(REVIEW).map(([code, text]) => `${text} ${stats[kind][code] ?? 0}`).join(" · ")]))),
    card(t("待学习的消息", "Waiting to be learned from"), paged(async (page) => (await call("style/queue", page)).rows, (rows) => table([
      [t("聊天", "Chat"), (one) => chatName(one.chat_id), "wide"],
      [t("消息", "Messages"), (one) => number(one.messages)],
      [t("上次学到", "Learned up to"), (one) => time(one.learned_at), "muted"],
      ["", (one) => button(t("立即学习", "Learn now"), () => learn(one.chat_id), "plain"), "actions"],
    ], rows), t("所有消息都学过了。", "Every message has been learned from."))));
});

const template = (name) => live(async (redraw) => {
  const found = await call("style/template", { name });
  const input = control({ label: word(TEMPLATES, name), type: "textarea", rows: 7, value: found.text || found.default });
  const save = (text) => call("style/template/set", { name, text }).then(() => (toast(t("已保存", "Saved")), redraw()));
  return card([word(TEMPLATES, name), " ", found.text && tag(t("已修改", "changed"), "warn")],
    found.problem && h("p.failure", found.problem), input,
    note(t("可用变量：", "Placeholders: "), found.placeholders.map((one) => `{${one}}`).join(" ")),
    row(button(t("保存", "Save"), () => save(input.read() === found.default ? "" : input.read()), "solid"),
      button(t("恢复默认", "Reset"), () => save(""))));
});

const templates = () => live(async () => {
  const value = await call("preset");
  return [
    card(t("回复预设", "Preset for replies"), row(saving(
      { label: t("预设", "Preset"), options: choices(PRESETS), value, any: !value && t("自定义", "Custom") },
      (name = "") => call("preset/set", { name })))),
    h("div.grid", known.templates.map(template)),
  ];
});

export const style = () => tabs([
  [t("表达与黑话", "Expressions and jargon"), items], [t("情绪与队列", "Emotions and queue"), progress],
  [t("预设与模板", "Presets and templates"), templates],
]);

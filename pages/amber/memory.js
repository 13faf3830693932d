// Memories, the log, and the recall tester.
import { call, chatField, chatName, choices, known, number, t, time, word } from "./api.js";
import { ask, button, card, control, dialog, empty, facts, filtered, form, h, live, note, onEnter, paged, row, table, tabs, tag } from "./ui.js";

const KINDS = {
  fact: ["事实", "fact"], state: ["近况", "state"], plan: ["计划", "plan"],
  event: ["事件", "event"], summary: ["摘要", "summary"], pattern: ["规律", "pattern"],
};
const STATES = { current: ["有效", "current"], ended: ["已过时", "ended"], archived: ["已归档", "archived"] };
const SOURCES = { digest: ["自动整理", "digest"], tool: ["模型工具", "tool"], dream: ["梦境", "dream"], manual: ["手动", "by hand"] };
const SECTIONS = { people: ["人物", "people"], style: ["表达", "style"], recent: ["近期消息", "recent"], recalled: ["回忆", "recalled"] };

const stateOf = (one) =>
  one.archived_at ? "archived" : one.ended_at || (one.expires_at ?? Infinity) <= Date.now() / 1000 ? "ended" : "current";
const stateTag = (one) => stateOf(one) !== "current" && tag(word(STATES, stateOf(one)), "warn");
const speaker = (message) => message.person ?? tag(t("机器人", "bot"), "warn");
const personField = (label) => ({ name: "person", label, placeholder: t("昵称或 ID", "Name or id") });
const textField = (value) => ({ name: "text", label: t("内容", "Text"), type: "textarea", value, maxlength: 300 });

const filters = () => [
  { name: "search", label: t("搜索", "Search"), type: "search", placeholder: t("关键词", "Words") },
  chatField(), personField(t("成员", "Person")),
  { name: "from", label: t("从", "From"), type: "date" }, { name: "to", label: t("到", "To"), type: "date" },
];

// Loads a list that is paged by its last row's id and, if given, by that row's time in `column`.
const loader = (name, { from, to, ...rest }, column) => ({ limit }, last) => {
  const at = (day, clock) => (day ? new Date(`${day}T${clock}`) / 1000 : undefined);
  return call(name, { ...rest, limit, since: at(from, "00:00"), until: last?.[column] ?? at(to, "23:59:59"), before: last?.id });
};

async function inspect(one) {
  const { evidence, history } = await call("memory", { memory_id: one.id });
  dialog(`${t("记忆", "Memory")} #${one.id}`, h("p.quote", one.text),
    facts([
      [t("谁说的", "Said by"), one.speaker ?? "—"], [t("来源", "Source"), word(SOURCES, one.source)],
      [t("可信度", "Confidence"), `${Math.round(one.confidence * 100)}%`], [t("被想起", "Times recalled"), one.recalls],
    ]),
    h("h2", t("依据", "Evidence")),
    evidence.map((line) => h("div", note(time(line.sent_at), " · ", speaker(line)), h("p", line.text))),
    !evidence.length && note(t("没有对应的消息：它是手动添加、导入或推断出来的。", "No message backs it: it was added by hand, imported or inferred.")),
    h("h2", t("历史", "History")),
    history.map((old) => h("div", note(time(old.said_at), ` · #${old.id} `, stateTag(old)), h("p", old.text))));
}

function actions(one, redraw) {
  const change = (name, more) => call(`memory/${name}`, { memory_id: one.id, ...more }).then(redraw);
  const correction = { text: t("原来的说法会留在历史里。", "The old wording stays in its history."), fields: [textField(one.text)] };
  const erasure = { danger: true, text: t(
    `“${one.text}”将无法恢复。原始消息和已有的备份不受影响。`,
    `“${one.text}” cannot be restored. Its source messages and existing backups stay as they are.`) };
  return [
    button(t("详情", "Details"), () => inspect(one), "plain"),
    !one.archived_at && !one.ended_at &&
      button(t("编辑", "Edit"), () => ask(t("编辑记忆", "Edit memory"), correction, (values) => change("correct", values)), "plain"),
    one.archived_at ? button(t("恢复", "Restore"), () => change("restore"), "plain")
      : button(t("归档", "Archive"), () => change("archive"), "plain"),
    button(t("删除", "Erase"), () => ask(t("删除记忆", "Erase memory"), erasure, () => change("erase")), "plain.danger"),
  ];
}

function memories() {
  const list = filtered([
    ...filters(),
    { name: "kind", label: t("类型", "Kind"), any: t("全部", "All"), options: choices(KINDS) },
    { name: "state", label: t("状态", "State"), any: t("全部", "All"), options: choices(STATES), value: "current" },
  ], (values) => paged(loader("memories", values, "said_at"), (rows, redraw) => table([
    [t("内容", "Memory"), (one) => [tag(word(KINDS, one.kind)), " ", one.text, " ", stateTag(one)], "wide"],
    [t("关于", "About"), (one) => one.subject],
    [t("聊天", "Chat"), (one) => chatName(one.chat_id), "muted"],
    [t("时间", "Time"), (one) => time(one.said_at), "muted"],
    ["", (one) => actions(one, redraw), "actions"],
  ], rows), t("没有符合条件的记忆。聊上一阵，琥珀会自己整理出来。", "No memory matches. Amber learns them by itself as people talk.")));
  const fields = [chatField(""), personField(t("关于谁（可不填）", "About (optional)")), textField()];
  const add = () => ask(t("添加记忆", "Add a memory"), { fields }, (values) => call("memory/add", values).then(list.redraw));
  if (known.chats.length) list.firstChild.append(button(t("添加", "Add"), add, "solid"));
  return card("", list);
}

function messages() {
  const erase = (one, redraw) => ask(t("删除消息", "Erase message"), { danger: true, text: t(
    `“${one.text}”和从它学到的一切都会被删除。`, `“${one.text}” goes, with all that was learned from it.`) },
    () => call("message/erase", { message_id: one.id }).then(redraw));
  return card("", filtered(filters(), (values) =>
    paged(loader("messages", values, !values.search && "sent_at"), (rows, redraw) => table([
      [t("内容", "Message"), (one) => one.text, "wide"],
      [t("发言人", "Speaker"), speaker],
      [t("聊天", "Chat"), (one) => chatName(one.chat_id), "muted"],
      [t("时间", "Time"), (one) => time(one.sent_at), "muted"],
      ["", (one) => button(t("删除", "Erase"), () => erase(one, redraw), "plain.danger"), "actions"],
    ], rows), t("没有符合条件的消息。", "No message matches."))));
}

function rehearsal({ block, sizes, recalled }) {
  return [
    row(tag(`${t("相关度", "Relevance")} ${Math.round(recalled.relevance * 100)}%`, "warn"),
      Object.entries(sizes).map(([name, tokens]) => tag(`${word(SECTIONS, name)} ${number(tokens)} token`))),
    recalled.found.length ? table([
      [t("得分", "Score"), (one) => one.score.toFixed(2)],
      [t("想起的内容", "Recalled"), (one) => [one.item === "memory" && [tag(`#${one.id}`), " "], one.line], "wide"],
      [t("时间", "Time"), (one) => time(one.said_at), "muted"],
    ], recalled.found) : empty(t(
      "没有想起更早的事：没有足够相关的，或者它已经在近期消息里了。",
      "Nothing older was recalled: nothing is relevant enough, or it is among the recent messages already.")),
    h("h2", t("模型会看到", "What the model would be given")), h("pre", block || "—"),
  ];
}

function tester() {
  if (!known.chats.length) return card("", empty(t("有了聊天记录之后，可以在这里试问。", "Once there is a chat, you can try questions here.")));
  const question = control({ label: t("问题", "Question"), placeholder: t("例如：我上次说想去哪儿？", "Such as: where did I say I wanted to go?") });
  return card("",
    note(t("看看某人在某个聊天里这样问时，机器人会想起什么。不会发消息，也不会留下记录。",
      "See what the bot would be given if someone asked this in a chat. Nothing is sent or recorded.")),
    filtered([chatField("")], async ({ chat }) => {
      const options = (await call("members", { chat, limit: 200 })).map((one) => [one.person_id, one.name || one.external_id]);
      if (!options.length) return empty(t("这个聊天里还没有成员。", "This chat has no members."));
      const asker = form([{ name: "person", label: t("提问的人", "Asker"), options }], "filters");
      const answer = live(async () => question.read() && rehearsal(await call("rehearse", { chat, ...asker.read(), text: question.read() })));
      asker.append(h("div.field.wide", h("span", t("问题", "Question")), question), button(t("试一试", "Try it"), answer.redraw, "solid"));
      onEnter(asker, answer.redraw);
      return [asker, answer];
    }));
}

export const memory = () =>
  tabs([[t("长期记忆", "Memories"), memories], [t("聊天记录", "Messages"), messages], [t("回忆测试", "Recall tester"), tester]]);

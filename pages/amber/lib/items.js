// Memories and messages, and what can be done to one, wherever it is shown.
import { ago, call, chatName, known, labels, percent, t, time, word } from "./api.js";
import { chatPicker, personPicker, select, textInput } from "./controls.js";
import { ask, askToErase, closeDialogs, dialog } from "./dialogs.js";
import { avatar, button, facts, h, item, meta, note, row, saved, stack, tag, toast } from "./dom.js";
import { change } from "./place.js";

export const kindTag = (memory) => tag(word(labels.kinds, memory.kind), memory.kind);
const stateTag = (memory) => memory.state !== "current" && tag(word(labels.states, memory.state), "bad");
export const speaker = (message) => message.person ?? t("机器人", "The bot");
export const speakerAvatar = (message) =>
  avatar(speaker(message), message.person_id ?? 0, message.person_id ? "" : "bot");

export function bubble(message) {
  const said = h("p.bubble", message.text);
  const mark = Boolean(message.is_withheld) && t("不再给模型看", "kept from every model");
  return h(
    "div.said",
    speakerAvatar(message),
    h("div", meta(speaker(message), message.sent_at && time(message.sent_at), mark), said),
  );
}

export function evidence(lines) {
  if (lines.length) return stack(lines.map(bubble));
  return note(
    t(
      "没有对应的消息：它是手动添加、导入或推断出来的。",
      "No message backs it: it was added by hand, imported or inferred.",
    ),
  );
}

export function offerUndo(text, request) {
  closeDialogs();
  toast(text, { undo: request && (() => change("forgotten/restore", { request })) });
}

export async function forget(operation, given) {
  const { request, memories, lines, answers } = await change(operation, given);
  const messages = lines + answers;
  offerUndo(
    t(
      `已忘掉 ${memories.length} 条记忆、${messages} 条消息`,
      `Forgotten. Memories: ${memories.length}, messages: ${messages}`,
    ),
    request,
  );
}

async function restore(operation, given) {
  await change(operation, given);
  closeDialogs();
  toast(t("已恢复", "Restored"));
}

export const restoreButton = (request) =>
  button(t("恢复", "Restore"), () => restore("forgotten/restore", { request }), "plain");

export function addMemory(chatId, who) {
  const served = known.chats.filter((chat) => chat.served);
  const chat = chatPicker(chatId ?? (served.length === 1 ? served[0].id : undefined), { from: served });
  const person = personPicker(t("关于谁", "About"), chat, who, t("不针对某个人", "Nobody in particular"));
  const text = textInput(t("内容", "Text"), "", { rows: 3 });
  ask(t("添加记忆", "Add a memory"), { fields: { chat, person, text } }, async (values) => {
    if (!values.chat) throw Error(t("请先选一个聊天。", "Choose a chat first."));
    await change("memory/add", values);
    saved();
  });
}

function correct(memory) {
  const reasons = [
    { value: false, label: t("记错了：旧的说法不再用", "It was wrong: the old version is never used again") },
    { value: true, label: t("情况变了：旧的留作历史", "It has changed: the old version stays as history") },
  ];
  const fields = {
    text: textInput(t("内容", "Text"), memory.text, { rows: 3 }),
    changed: select(t("原因", "Reason"), reasons, false),
  };
  ask(t("更正记忆", "Correct a memory"), { fields }, async (values) => {
    await change("memory/correct", { memory_id: memory.id, ...values });
    closeDialogs();
    saved();
  });
}

async function erase(kind, one) {
  const key = { [`${kind}_id`]: one.id };
  const counts = await call(`${kind}/erase/preview`, key);
  askToErase(t("永久删除", "Erase for good"), { counts, text: h("p.quote", one.text) }, async () => {
    await change(`${kind}/erase`, key);
    closeDialogs();
    toast(t("已删除", "Erased"));
  });
}

export async function inspect(id) {
  const memory = await call("memory", { memory_id: id });
  const version = (old) => item({ body: [h("p", old.text, " ", stateTag(old)), note(time(old.said_at))] });
  dialog(
    t(`记忆 #${id}`, `Memory #${id}`),
    h("p.quote", memory.text),
    facts([
      [t("聊天", "Chat"), chatName(memory.chat_id)],
      [t("来源", "Source"), t(...memory.origin)],
      memory.speaker && [t("谁说的", "Said by"), memory.speaker],
      memory.cues && [t("什么时候会想起", "Brought to mind by"), memory.cues],
      [t("可信度", "Confidence"), percent(memory.confidence)],
      [t("被想起的次数", "Times recalled"), memory.recalls],
    ]),
    h("h3", t("依据", "Evidence")),
    evidence(memory.evidence),
    memory.history.length > 1 && [h("h3", t("变化", "Versions")), h("div", memory.history.map(version))],
    row(
      button(t("永久删除…", "Erase for good…"), () => erase("memory", memory), "danger"),
      h("span.grow"),
      changes(memory),
    ),
  );
}

function changes(memory) {
  const key = { memory_id: memory.id };
  if (memory.state === "archived")
    return button(t("恢复", "Restore"), () => restore("memory/restore", key), "plain");
  if (memory.is_withheld) return null;
  return [
    memory.state !== "ended" && button(t("更正", "Correct"), () => correct(memory), "plain"),
    button(t("忘掉", "Forget"), () => forget("memory/archive", key), "plain"),
  ];
}

// `marks` stand before the text.
export function memoryItem(memory, marks) {
  const text = h("p", marks, stateTag(memory), kindTag(memory), memory.text);
  return item({
    body: [text, meta(memory.subject, chatName(memory.chat_id), ago(memory.said_at))],
    actions: [button(t("出处", "Source"), () => inspect(memory.id), "plain"), changes(memory)],
  });
}

export function messageItem(message, marks) {
  const canRestore = Boolean(message.is_withheld && !message.wrong);
  return item({
    body: [
      h("p", marks, message.text),
      meta(speaker(message), chatName(message.chat_id), time(message.sent_at)),
    ],
    actions: [
      canRestore && restoreButton(message.withholding_id),
      !message.is_withheld &&
        button(t("忘掉", "Forget"), () => forget("message/archive", { message_id: message.id }), "plain"),
      button(t("删除", "Erase"), () => erase("message", message), "plain.danger"),
    ],
  });
}

// A chat's data or a person's, after the counts.
export async function eraseData(title, scope, then = change) {
  const { counts, beyond } = await call("erase/preview", scope);
  const text = beyond.map((words) => note(t("删不到：", "Out of reach: "), t(...words)));
  askToErase(title, { counts, text }, async () => {
    await then("erase", scope);
    closeDialogs();
    toast(t("已删除", "Erased"));
  });
}

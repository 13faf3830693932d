// Memories, the log, and what has been forgotten.
import { call, chatName, choices, known, labels, t, time } from "../lib/api.js";
import { chatPicker, personPicker, select, textInput } from "../lib/controls.js";
import { button, card, h, heading, item, meta } from "../lib/dom.js";
import { addMemory, memoryItem, messageItem, restoreButton } from "../lib/items.js";
import { listing, pageOf, tabs } from "../lib/lists.js";
import { place } from "../lib/place.js";

const MOST_REQUESTS = 200;

function whoAndWhere() {
  const chat = chatPicker(place.chat, { any: t("所有聊天", "All chats") });
  return { chat, who: personPicker(t("成员", "Person"), chat, place.who, t("所有人", "Everyone")) };
}

const dates = () => ({
  from: textInput(t("从", "From"), place.from, { type: "date", title: t("从", "From") }),
  to: textInput(t("到", "To"), place.to, { type: "date", title: t("到", "To") }),
});

function wanted() {
  const at = (day, clock) => (day ? new Date(`${day}T${clock}`) / 1000 : undefined);
  return {
    chat: place.chat,
    person: place.who?.value,
    search: place.search,
    since: at(place.from, "00:00"),
    until: at(place.to, "23:59:59"),
  };
}

async function memories() {
  const state = () => place.state ?? "current";
  const states = [...choices(labels.states), { value: "", label: t("所有状态", "Any state") }];
  return card(
    "",
    await listing({
      searched: t("搜索记忆", "Search memories"),
      filters: {
        ...whoAndWhere(),
        kind: select(t("类型", "Kind"), choices(labels.kinds), place.kind, t("所有类型", "Any kind")),
        state: select(t("状态", "State"), states, state()),
        ...dates(),
      },
      load: ({ limit }, last) =>
        call("memories", { ...wanted(), kind: place.kind, state: state(), limit, ...last }),
      cursor: (memory) => ({ until: memory.said_at, before: memory.id }),
      draw: (rows) =>
        h(
          "div",
          rows.map((one) => memoryItem(one)),
        ),
      nothing: t(
        "没有符合条件的记忆。聊上一阵，琥珀会自己整理出来。",
        "No memory matches. Amber learns them by itself as people talk.",
      ),
    }),
  );
}

async function messages() {
  return card(
    "",
    await listing({
      searched: t("搜索聊天记录", "Search messages"),
      filters: { ...whoAndWhere(), ...dates() },
      load: async ({ limit }, last) => ({ rows: await call("messages", { ...wanted(), limit, ...last }) }),
      cursor: (message) =>
        place.search ? { before: message.id } : { before: message.id, until: message.sent_at },
      draw: (rows) =>
        h(
          "div",
          rows.map((one) => messageItem(one)),
        ),
      nothing: t("没有符合条件的消息。", "No message matches."),
    }),
  );
}

async function forgotten() {
  const request = (one) =>
    item({
      body: [
        h("p", one.text),
        meta(
          t(
            `${one.memories} 条记忆、${one.lines} 条消息`,
            `memories: ${one.memories}, messages: ${one.lines}`,
          ),
          one.by_admin ? t("管理员要求的", "by an admin") : t("成员自己要求的", "at a member's request"),
          chatName(one.chat_id),
          time(one.asked_at),
        ),
      ],
      actions: restoreButton(one.id),
    });
  return card(
    "",
    await listing({
      load: async (page) => pageOf(await call("forgotten", { limit: MOST_REQUESTS }), page),
      draw: (rows) => h("div", rows.map(request)),
      nothing: t(
        "忘掉的东西会留在这里，随时可以恢复。",
        "Whatever is forgotten waits here, and can be restored.",
      ),
    }),
  );
}

export async function memory() {
  const add =
    known.chats.length > 0 &&
    button(
      t("添加记忆", "Add a memory"),
      () => addMemory(place.chat, place.chat ? place.who : undefined),
      "solid",
    );
  const views = {
    memories: [t("长期记忆", "Memories"), memories],
    messages: [t("聊天记录", "Messages"), messages],
    forgotten: [t("已忘掉", "Forgotten"), forgotten],
  };
  return [
    heading(
      t("记忆", "Memory"),
      t(
        "每一条都有出处，都能更正，忘掉了也能恢复。",
        "Each has its source, and can be corrected, forgotten and restored.",
      ),
      add,
    ),
    await tabs(views, { chat: place.chat }),
  ];
}

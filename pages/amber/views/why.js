// Why a reply is given what it is, and why not the rest.
import { ago, call, chatName, chatOf, groups, known, labels, number, percent, t, word } from "../lib/api.js";
import { meter } from "../lib/charts.js";
import { chatPicker, findMembers, personPicker, textInput } from "../lib/controls.js";
import { onEnter } from "../lib/dialogs.js";
import { button, card, empty, folded, h, heading, item, meta, note, notice, tag } from "../lib/dom.js";
import { addMemory, bubble, memoryItem, messageItem } from "../lib/items.js";
import { asWho, listing, tabs } from "../lib/lists.js";
import { go, place, refresh, remember } from "../lib/place.js";
import { decisions } from "./decisions.js";

const SHOWN = 8;
const TONES = { forgotten: "bad", wrong: "bad", elsewhere: "plan" };

function recalled(one, mark) {
  if (one.item === "memory") return memoryItem(one, mark);
  return messageItem(one, [mark, tag(t("原话", "message"))]);
}

function firstFew(items) {
  const rest = items.slice(SHOWN);
  return [
    h("div", items.slice(0, SHOWN)),
    rest.length > 0 && folded(t(`还有 ${rest.length} 条`, `${rest.length} more`), rest),
  ];
}

function explanation(found, chat, who) {
  const given = (one) =>
    recalled(
      one,
      one.vital
        ? tag(t("每次都带", "always"), "good")
        : one.score > 0 && tag(percent(Math.min(one.score, 1)), "good"),
    );
  const missed = (one) => {
    const stateSaysIt = one.item === "memory" && ["wrong", "archived"].includes(one.state);
    return recalled(one, !stateSaysIt && tag(word(labels.misses, one.reason), TONES[one.reason] ?? "state"));
  };
  const sizes = Object.entries(found.sizes).map(
    ([name, tokens]) => `${word(labels.sections, name)} ${number(tokens)}`,
  );
  const neverSaid = t(
    "没人说过：记录里找不到带这些词的消息或记忆。",
    "Never said: no message or memory has these words.",
  );
  return [
    found.never_said &&
      notice(
        "warn",
        neverSaid,
        button(t("添加记忆", "Add a memory"), () => addMemory(chat, who)),
      ),
    h(
      "div.grid",
      card(
        [t("想起了这些", "Given"), note(t("相关度", "Relevance")), meter(found.relevance)],
        found.given.length
          ? firstFew(found.given.map(given))
          : empty(t("没有想起更早的事。", "Nothing older was recalled.")),
      ),
      card(
        t("这些没给，因为…", "Not given, because…"),
        found.missed.length
          ? h("div", found.missed.map(missed))
          : empty(t("没有别的接近的内容。", "Nothing else came close.")),
      ),
    ),
    card(
      "",
      meta(t("附加的 token", "Tokens added"), sizes),
      found.block && folded(t("模型收到的原文", "As the model is given it"), h("pre", found.block)),
    ),
  ];
}

async function tester() {
  const served = known.chats.filter((chat) => chat.served && chat.kind !== "unplaced");
  if (!served.length)
    return card(
      "",
      empty(t("有了聊天记录之后，可以在这里试问。", "Once there is a chat, you can try questions here.")),
    );
  const chatId = chatOf(place.chat)?.id ?? served[0].id;
  const chat = chatPicker(chatId, { from: served });
  const asker = personPicker(t("提问的人", "Asker"), chat, place.who ?? (await findMembers(chatId)(""))[0]);
  const question = textInput(t("问题", "Question"), place.question, {
    placeholder: t("比如：我上次说想去哪儿？", "Such as: where did I say I wanted to go?"),
  });
  const submit = () => {
    remember({ chat: chat.read(), who: asWho(asker.chosen), question: question.read() });
    return refresh();
  };
  chat.addEventListener("change", submit);
  asker.addEventListener("change", submit);
  onEnter(question, submit);
  const found =
    place.question &&
    asker.read() &&
    (await call("rehearse", { chat: chatId, person: asker.read(), text: place.question }));
  return [
    card(
      "",
      h("div.filters", chat, asker, question, button(t("试一试", "Try it"), submit, "solid")),
      note(
        t(
          "假如这个人在这个聊天里这样问。不会发消息，也不会留下记录。",
          "As if this person asked in this chat. Nothing is sent or recorded.",
        ),
      ),
    ),
    found && explanation(found, chatId, asker.chosen),
  ];
}

async function opened() {
  const found = await call("reply", { reply_id: place.reply });
  const back = button(t("返回列表", "Back to the list"), () =>
    go("why", { tab: "replies", chat: place.chat }),
  );
  return [
    card(
      [`${chatName(found.chat_id)} · ${ago(found.replied_at)}`, back],
      found.question && bubble(found.question),
      found.answer && bubble(found.answer),
    ),
    explanation(found, found.chat_id),
  ];
}

async function replies() {
  if (place.reply) return opened();
  const line = (one) =>
    item({
      body: [
        h(
          "p",
          one.question
            ? [h("b", one.question.person), " ", one.question.text]
            : t("（提问已不在记录里）", "(The question is not in the log)"),
        ),
        one.answer && h("p.quote", one.answer.text),
        meta(chatName(one.chat_id), ago(one.replied_at), t(`想起 ${one.count} 条`, `${one.count} recalled`)),
      ],
      actions: button(t("为什么", "Why"), () =>
        go("why", { tab: "replies", chat: place.chat, reply: one.id }),
      ),
    });
  return card(
    "",
    await listing({
      filters: { chat: chatPicker(place.chat, { any: t("所有聊天", "All chats") }) },
      load: async (page) => ({ rows: await call("replies", { chat: place.chat, ...page }) }),
      draw: (rows) => h("div", rows.map(line)),
      nothing: t(
        "机器人回复之后，每个聊天最近的 20 次会列在这里。",
        "Once the bot has replied, each chat's latest 20 replies are listed here.",
      ),
    }),
  );
}

export async function why() {
  const views = {
    tester: [t("试问", "Try a question"), tester],
    replies: [t("最近的回复", "Latest replies"), replies],
    decisions: [
      t("主动发言", "Speaking up"),
      () => decisions({ chat: chatPicker(place.chat, { any: t("所有群", "All groups"), from: groups() }) }),
    ],
  };
  return [
    heading(
      t("它为什么这么说", "Why it said that"),
      t(
        "看它想起了什么、漏了什么，不对的当场改。",
        "See what it recalled and what it missed, and put it right.",
      ),
    ),
    await tabs(views),
  ];
}

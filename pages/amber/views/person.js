// One person in one chat: what a reply is told about them, and all that is remembered of them.
import { ago, call, chatName, chatOf, choices, date, download, labels, listed, t, word } from "../lib/api.js";
import { meter } from "../lib/charts.js";
import { among, chatPicker, chip, chips, picker, textInput } from "../lib/controls.js";
import { ask } from "../lib/dialogs.js";
import {
  avatar,
  button,
  card,
  empty,
  folded,
  h,
  icon,
  iconButton,
  meta,
  note,
  notice,
  row,
  saved,
  stack,
  tag,
  toast,
} from "../lib/dom.js";
import { addMemory, eraseData, memoryItem } from "../lib/items.js";
import { listing } from "../lib/lists.js";
import { change, go, place } from "../lib/place.js";
import { people, standingTags, traitsOf } from "./people.js";
import { profileCard, untold } from "./profile.js";

function editStanding(standing, whose) {
  const option = (words) => (code) => ({ value: code, label: word(words, code) });
  const relationship = standing.relationship
    ? option(labels.relationships)(standing.relationship)
    : undefined;
  const fields = {
    impression: textInput(t("印象", "Impression"), standing.impression, { rows: 3 }),
    relationship: picker(
      t("关系", "Relationship"),
      among(choices(labels.relationships)),
      relationship,
      t("没有", "None"),
    ),
    traits: chips(
      t("特点", "Traits"),
      among(choices(labels.traits)),
      traitsOf(standing).map(option(labels.traits)),
    ),
    favour: textInput(t("好感度（0–100）", "Favourability (0–100)"), standing.favour, {
      inputmode: "numeric",
    }),
  };
  ask(t("机器人怎么看这个人", "What the bot thinks of them"), { fields }, (values) =>
    change("standing/set", { ...whose, ...values }).then(saved),
  );
}

function standingCard({ standing, standing_told, band }, whose) {
  const isBlank =
    !standing.impression && !standing.relationship && !standing.traits && standing.favour === null;
  return card(
    [
      t("机器人的印象", "The bot's impression"),
      button(t("修改", "Edit"), () => editStanding(standing, whose), "plain"),
    ],
    isBlank && empty(t("和机器人多聊几次就会有印象。", "It forms one after a few exchanges.")),
    standing.impression && h("p.quote", standing.impression),
    !isBlank &&
      row(
        standingTags(standing),
        !standing_told && tag(t("回复时没全带上", "not all given to a reply"), "bad"),
      ),
    band &&
      row(
        note(t("好感度", "Favourability")),
        meter(standing.favour / 100),
        h("b", `${standing.favour}`),
        note(t(...band)),
      ),
  );
}

function alwaysCard({ always }, whose) {
  const hint = t("比如：叫我林队，回答简短一点。", "Such as: call me Captain, and keep it short.");
  const addWish = () =>
    ask(
      t("添加心愿", "Add a wish"),
      { fields: { text: textInput(t("内容", "Text"), "", { hint }) } },
      async ({ text }) => {
        const replaced = listed(await change("wish/add", { ...whose, text }));
        toast(
          replaced
            ? t(`已保存，取代了：${replaced}`, `Saved, in place of: ${replaced}`)
            : t("已保存", "Saved"),
        );
      },
    );
  return card(
    [
      t("心愿和要紧事", "Wishes, and what matters most"),
      button(t("添加心愿", "Add a wish"), addWish, "plain"),
    ],
    always.length
      ? h(
          "div.brief",
          always.map((memory) => memoryItem(memory, !memory.told && untold())),
        )
      : empty(
          t(
            "想被怎么称呼、对什么过敏，每次回复都会带上。",
            "How they want to be addressed, or an allergy, goes into every reply.",
          ),
        ),
  );
}

function aliases(shown, whose) {
  const add = () =>
    ask(t("添加外号", "Add an alias"), { fields: { name: textInput(t("外号", "Alias")) } }, ({ name }) =>
      change("alias/add", { ...whose, name }).then(saved),
    );
  const remove = async (name) => {
    await change("alias/remove", { ...whose, name });
    toast(t("已移除", "Removed"), { undo: () => change("alias/add", { ...whose, name }) });
  };
  return h(
    "div.row.chips",
    shown.aliases.map((name) => chip(name, () => remove(name))),
    h("button.add", { onclick: add }, icon("plus"), t("外号", "Alias")),
    shown.past_names.length > 0 && note(t("以前叫：", "Formerly: "), listed(shown.past_names)),
  );
}

async function timeline(whose, name) {
  const moment = (memory) => h("div.moment", h("time", date(memory.said_at)), memoryItem(memory));
  const add = button(
    t("添加记忆", "Add a memory"),
    () => addMemory(whose.chat, { value: whose.person, label: name }),
    "plain",
  );
  return card(
    [t("时间线", "Timeline"), add],
    await listing({
      load: ({ limit }, last) => call("memories", { ...whose, limit, ...last }),
      cursor: (memory) => ({ until: memory.said_at, before: memory.id }),
      draw: (rows) => h("div.timeline", rows.map(moment)),
      nothing: t("在这个聊天里还没有关于这个人的记忆。", "Nothing is remembered of them in this chat."),
    }),
  );
}

export async function person() {
  if (!chatOf(place.chat)) return people();
  const whose = { chat: place.chat, person: place.person };
  const shown = await call("person", whose);
  const name = shown.name || shown.external_id;
  const where = chatPicker(whose.chat, { from: shown.chats.map(chatOf) });
  where.onchange = () => go("person", { ...whose, chat: where.read() });
  const who = { value: whose.person, label: name };
  const erase = () =>
    eraseData(name, { ...whose, area: "all" }, (...given) => call(...given).then(() => go("people")));
  return [
    h(
      "section.card.hero",
      row(
        iconButton("back", t("所有人", "Everyone"), () => go("people")),
        avatar(name, whose.person, "large"),
        h(
          "div.grow",
          h("h1", name),
          meta(
            shown.external_id,
            ago(shown.seen_at),
            shown.has_namesake && t("这里有人同名", "someone else here has this name"),
          ),
        ),
        where,
        button(t("以此人身份试问", "Ask as them"), () => go("why", { chat: whose.chat, who }), "solid"),
      ),
      aliases(shown, whose),
    ),
    shown.opted_out &&
      notice(
        "warn",
        t("这个人已退出记录，新的消息不会被记下。", "They have opted out, so their messages are not logged."),
      ),
    !chatOf(whose.chat).served &&
      notice(
        "warn",
        t(
          `${chatName(whose.chat)}没在记录，回复不会用到这些。`,
          "This chat is not remembered, so no reply is told any of this.",
        ),
      ),
    h(
      "div.grid",
      stack(standingCard(shown, whose), alwaysCard(shown, whose)),
      profileCard(t("画像", "Profile"), shown.values, whose),
    ),
    await timeline(whose, name),
    card(
      "",
      folded(t("模型收到的原文", "As the model is given it"), h("pre", shown.block || "—")),
      row(
        button(t("说过的话", "Their messages"), () =>
          go("memory", { tab: "messages", chat: whose.chat, who }),
        ),
        button(t("导出", "Export"), () => call("export", whose).then(download)),
        button(t("删除这个人的全部数据…", "Erase all their data…"), erase, "danger"),
      ),
    ),
  ];
}

// Everyone whom the bot knows.
import { ago, call, chatName, labels, t, word } from "../lib/api.js";
import { meter } from "../lib/charts.js";
import { chatPicker } from "../lib/controls.js";
import { avatar, h, heading, meta, note, row, tag } from "../lib/dom.js";
import { listing } from "../lib/lists.js";
import { go, place } from "../lib/place.js";

export const traitsOf = (standing) => (standing.traits ?? "").split(",").filter(Boolean);

export const standingTags = (standing) => [
  standing.relationship && tag(word(labels.relationships, standing.relationship), "fact"),
  traitsOf(standing).map((trait) => tag(word(labels.traits, trait))),
];

function tile(member) {
  const name = member.name || member.external_id;
  const where =
    member.chats > 1 ? t(`${member.chats} 个聊天`, `${member.chats} chats`) : chatName(member.chat_id);
  return h(
    "button.person",
    { onclick: () => go("person", { chat: member.chat_id, person: member.person_id }) },
    row(avatar(name, member.person_id), h("div.grow", h("b", name), meta(member.external_id, where))),
    row(standingTags(member), member.opted_out && tag(t("已退出记录", "opted out"), "bad")),
    h("p.grow", member.impression),
    row(
      member.favour !== null && [meter(member.favour / 100), note(String(member.favour))],
      h("span.grow"),
      note(ago(member.seen_at)),
    ),
  );
}

export async function people() {
  return [
    heading(
      t("人物", "People"),
      t("点开一个人，看机器人回复时知道些什么。", "Open someone to see what a reply is told about them."),
    ),
    await listing({
      searched: t("昵称、外号或号码", "Name, alias or number"),
      filters: { chat: chatPicker(place.chat, { any: t("所有聊天", "All chats") }) },
      load: (page) => call("members", { chat: place.chat, search: place.search, ...page }),
      draw: (rows) => h("div.people", rows.map(tile)),
      nothing: t("没有找到这样的人。", "Nobody matches."),
    }),
  ];
}

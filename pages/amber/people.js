// Profiles of people and groups, impressions and favourability.
import { call, chatField, chatName, choices, download, known, t, time, word } from "./api.js";
import { ask, button, card, dialog, empty, filtered, h, live, note, paged, row, table, tabs, tag } from "./ui.js";

const nameOf = (member) => member.name || member.external_id;
const traitsOf = (member) => (member.traits ? member.traits.split(",") : []);

const profile = (chat, person = null) => live(async (redraw) => {
  const names = person ? known.personFields : known.groupFields;
  const values = await call("profile", { chat, person });
  const set = (given) => call("profile/set", { chat, person, ...given }).then(redraw);
  const valueField = (value) => ({ name: "value", label: t("内容", "Value"), value, maxlength: 100 });
  const edit = ({ id, field, value }) =>
    ask(word(names, field), { fields: [valueField(value)] }, (given) => set({ ...given, field, old: id }));
  const add = () => ask(t("添加一项", "Add a value"), { fields: [
    { name: "field", label: t("项目", "Field"), options: choices(names) },
    { name: "custom", label: t("或自定义项目名", "Or a field of your own"), maxlength: 30 }, valueField(),
  ] }, ({ field, custom, value }) => set({ field: custom || field, value }));
  return [
    values.length ? table([
      [t("项目", "Field"), (one) => word(names, one.field), "muted"],
      [t("内容", "Value"), (one) => one.value, "wide"],
      ["", (one) => [
        button(t("编辑", "Edit"), () => edit(one), "plain"),
        button(t("移除", "Remove"), () => set({ field: one.field, value: "", old: one.id }), "plain.danger"),
      ], "actions"],
    ], values) : empty(t("还没有画像。聊得多了会自动生成，也可以手动添加。", "No profile yet. It grows as people talk, or you can add to it.")),
    row(button(t("添加一项", "Add a value"), add)),
  ];
});

function editStanding(member, redraw) {
  const key = { chat: member.chat_id, person: member.person_id, persona: member.persona ?? "" };
  ask(nameOf(member), { fields: [
    { name: "favour", label: t("好感度（0–100，各聊天通用）", "Favourability (0–100, in every chat)"), type: "number", min: 0, max: 100, value: member.favour },
    { name: "relationship", label: t("关系", "Relationship"), any: "—", options: choices(known.relationships), value: member.relationship },
    { name: "traits", label: t("特点（最多三个）", "Traits (up to three)"), type: "several", options: choices(known.traits), value: traitsOf(member) },
    { name: "impression", label: t("印象", "Impression"), type: "textarea", maxlength: 200, value: member.impression },
  ] }, (values) => call("standing/set", { ...key, ...values }).then(redraw));
}

function open(member, redraw) {
  const key = { chat: member.chat_id, person: member.person_id };
  const erase = () => ask(t("删除此人", "Erase this person"), { danger: true, text: t(
    `${nameOf(member)} 在所有聊天里的消息、记忆和画像都会被删除，备份里的也是。`,
    `The messages, memories and profile of ${nameOf(member)} go from every chat, and from backups too.`) },
    () => call("erase", { area: "all", ...key }).then(() => (box.close(), redraw())));
  const box = dialog(nameOf(member),
    note(`${member.platform}:${member.external_id} · ${chatName(member.chat_id)} · `, t("最近发言 ", "last seen "), time(member.seen_at)),
    profile(key.chat, key.person),
    h("div.row.end",
      button(t("导出此人数据", "Export their data"), () => call("export", key).then(download)),
      button(t("删除此人…", "Erase this person…"), erase, "danger")));
}

const members = () => card("", filtered(
  [{ name: "search", label: t("搜索", "Search"), type: "search", placeholder: t("昵称或 ID", "Name or id") }, chatField()],
  (values) => paged((page) => call("members", { ...values, ...page }), (rows, redraw) => table([
    [t("成员", "Person"), (one) => [h("b", nameOf(one)), " ", one.opted_out ? tag(t("已退出记录", "opted out"), "bad") : ""]],
    [t("聊天", "Chat"), (one) => chatName(one.chat_id), "muted"],
    [t("印象", "Impression"), (one) => [
      row(tag(word(known.relationships, one.relationship), "warn"), traitsOf(one).map((code) => tag(word(known.traits, code)))),
      one.impression,
    ], "wide"],
    [t("好感度", "Favour"), (one) => one.favour != null && [h("progress", { max: 100, value: one.favour }), " ", one.favour]],
    ["", (one) => [
      button(t("画像", "Profile"), () => open(one, redraw), "plain"),
      button(t("编辑印象", "Edit impression"), () => editStanding(one, redraw), "plain"),
    ], "actions"],
  ], rows), t("没有找到人。说过话的成员都会出现在这里。", "Nobody found. Everyone who speaks appears here."))));

const groups = () => card("", known.chats.some((chat) => chat.kind === "group")
  ? filtered([chatField("", "group")], ({ chat }) => profile(chat))
  : empty(t("机器人还没有进群。", "The bot is in no group yet.")));

export const people = () => tabs([[t("成员", "Members"), members], [t("群画像", "Group profiles"), groups]]);

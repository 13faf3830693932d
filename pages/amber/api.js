// Talking to Amber through the dashboard's bridge, and putting its answers into words.
export const bridge = window.AstrBotPluginPage;
export const known = {}; // what the "context" operation returned

export const t = (zh, en) => (bridge.getLocale().startsWith("zh") ? zh : en);
const route = (name) => `${name}/${t("zh", "en")}`;

export const call = async (name, given = {}) =>
  (await bridge.apiPost(route("call"), { name, arguments: given })).result;
export const upload = async (file) => (await bridge.upload(route("upload"), file)).result;
export const download = (name) => bridge.download(route("download"), { name }, name);

// A vocabulary maps codes to [Chinese, English].
export const word = (vocabulary, code) => (Object.hasOwn(vocabulary, code) ? t(...vocabulary[code]) : code);
export const choices = (vocabulary) => Object.keys(vocabulary).map((code) => [code, word(vocabulary, code)]);

export const number = (value) => value.toLocaleString(bridge.getLocale());
export const time = (seconds) =>
  seconds ? new Date(seconds * 1000).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }) : "—";

export function chatName(id) {
  const chat = known.chats.find((one) => one.id === id);
  if (!chat) return `#${id}`;
  const kinds = { group: ["群", "Group"], private: ["私聊", "Private"], unplaced: ["来源不明", "Unplaced"] };
  return (chat.kind === "group" && chat.name) || `${word(kinds, chat.kind)} ${chat.name || chat.external_id}`;
}

// A form field that picks a chat. With `any`, it may be left open.
export const chatField = (any = t("所有聊天", "All chats"), kind = "") => ({
  name: "chat",
  label: t("聊天", "Chat"),
  any,
  options: known.chats.filter((chat) => !kind || chat.kind === kind).map(({ id }) => [id, chatName(id)]),
});

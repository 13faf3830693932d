// Talking to Amber through the dashboard's bridge, and putting its answers into words.
export const bridge = window.AstrBotPluginPage;
export const known = { chats: [] }; // what the "context" operation returned last
export const labels = {}; // the server's words for each code, as [Chinese, English]

const MARK = "amber: "; // begins Amber's own errors
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];

export const t = (zh, en) => (bridge.getLocale().startsWith("zh") ? zh : en);
const route = (name) => `${name}/${t("zh", "en")}`;

function explain(error) {
  if (error.message.startsWith(MARK)) throw Error(error.message.slice(MARK.length));
  if (/timeout/i.test(error.message)) {
    throw Error(
      t(
        "等得太久了。后台可能还在进行，请稍后刷新。",
        "That took too long. It may still be under way; refresh later.",
      ),
    );
  }
  throw Error(
    t(
      "连不上 AstrBot。请确认它在运行、登录没有过期，然后重试。",
      "AstrBot cannot be reached. Check that it is running and that you are logged in.",
    ),
  );
}

export async function call(name, given = {}) {
  const answer = await bridge.apiPost(route("call"), { name, arguments: given }).catch(explain);
  return answer.result;
}

export async function upload(file) {
  const answer = await bridge.upload(route("upload"), file).catch(explain);
  return answer.result;
}

export const download = (name) => bridge.download(route("download"), { name }, name).catch(explain);

export const word = (words, code) => (Object.hasOwn(words, code) ? t(...words[code]) : code);
export const choices = (words) =>
  Object.keys(words).map((code) => ({ value: code, label: word(words, code) }));

export const number = (value) => value.toLocaleString(bridge.getLocale());
export const short = (value) =>
  value.toLocaleString(bridge.getLocale(), { notation: "compact", maximumFractionDigits: 1 });
export const percent = (share) => `${Math.round(share * 100)}%`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const listed = (items) => items.join(t("、", ", "));
export const size = (bytes) =>
  bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KB` : `${(bytes / 2 ** 20).toFixed(1)} MB`;

// Swedish writes dates as 2027-01-02 09:30.
export const time = (at) =>
  at ? new Date(at * 1000).toLocaleString("sv", { dateStyle: "short", timeStyle: "short" }) : "—";
export const date = (at) => time(at).split(" ")[0];

export function ago(at) {
  if (!at) return "—";
  const passed = Date.now() / 1000 - at;
  const words = new Intl.RelativeTimeFormat(bridge.getLocale());
  if (passed < MINUTE) return t("刚刚", "just now");
  if (passed < HOUR) return words.format(-Math.floor(passed / MINUTE), "minute");
  if (passed < DAY) return words.format(-Math.floor(passed / HOUR), "hour");
  if (passed < 7 * DAY) return words.format(-Math.floor(passed / DAY), "day");
  return date(at);
}

export const chatOf = (id) => known.chats.find((chat) => chat.id === id);
export const groups = () => known.chats.filter((chat) => chat.kind === "group");
export const chatNumber = (chat) => `${word(labels.chatKinds, chat.kind)} ${chat.external_id}`;

export function chatName(id) {
  const chat = chatOf(id);
  if (!chat) return t("已删除的聊天", "A deleted chat");
  if (!chat.name) return chatNumber(chat);
  return chat.kind === "private" ? t(`和${chat.name}的私聊`, `${chat.name}, in private`) : chat.name;
}

// Importing: the sources, a preview, and progress.
import { call, chatName, date, known, listed, number, t, time, upload } from "../lib/api.js";
import { among, choose, picker, select, textInput } from "../lib/controls.js";
import { dialog, field } from "../lib/dialogs.js";
import {
  button,
  card,
  facts,
  folded,
  guarded,
  h,
  item,
  live,
  note,
  notice,
  row,
  tag,
  toast,
} from "../lib/dom.js";
import { bubble } from "../lib/items.js";
import { change, refresh } from "../lib/place.js";

const POLL_MS = 1000;
const plain = (values) => values.map((value) => ({ value, label: value }));

// A chat that Amber has yet to see can only be given by its number.
const findChats = (kind) => (words) => {
  const options = known.chats
    .filter((chat) => chat.kind === kind)
    .map((chat) => ({ value: chat.external_id, label: chatName(chat.id), detail: chat.external_id, chat }));
  const isNew = /^[\w:#-]*\d[\w:#-]*$/.test(words) && options.every((one) => one.value !== words);
  const unseen = {
    value: words,
    label: words,
    detail: t("琥珀还没见过这个号码", "a number that is new to Amber"),
  };
  return [...among(options)(words), ...(isNew ? [unseen] : [])];
};

function summary(found) {
  const chat = (one) =>
    item({ body: [h("b", one.name || one.id), note(t(...one.state))], actions: note(number(one.count)) });
  const line = (one, at) =>
    bubble({ person: one.speaker, person_id: one.speaker && at + 1, text: one.text, sent_at: one.at });
  const names = found.speakers.map((one) => one.name || one.known_as || one.id);
  return [
    facts([
      [t("格式", "Format"), t(...found.title)],
      ...found.counts.map(([words, count]) => [t(...words), number(count)]),
      found.span && [t("时间", "Dates"), found.span.map(date).join(" – ")],
      names.length > 0 && [t("说话的人", "Speakers"), listed(names)],
      found.settings.length > 0 && [
        t("沿用的设置", "Settings taken over"),
        listed(found.settings.map((title) => t(...title))),
      ],
      found.unreadable && [t("读不懂、不会导入", "Unreadable, and left out"), number(found.unreadable)],
    ]),
    h("div.brief", found.chats.map(chat)),
    found.more_chats && note(t(`还有 ${found.more_chats} 个聊天`, `${found.more_chats} more chats`)),
    found.lines.map(line),
    found.problems.map((words) => note(t(...words))),
    found.is_embedded &&
      notice(
        "warn",
        t(
          "导入的内容会交给嵌入模型，可能产生费用。",
          "What is imported goes to your embedding provider, which may charge for it.",
        ),
      ),
    !found.found && notice("warn", t("没有可导入的内容。", "There is nothing to import.")),
  ];
}

// The options are beside the preview, since its verdict is what says which are needed.
function preview(title, source, offers, group) {
  const label = (name) => t(...offers.options[name]);
  const automatic = t("自动", "Automatic");
  const orders = [
    ["dmy", t("日/月/年", "D/M/Y")],
    ["mdy", t("月/日/年", "M/D/Y")],
    ["ymd", t("年/月/日", "Y/M/D")],
  ];
  let speakers = [];
  const controls = {
    group: picker(label("group"), findChats("group"), group, automatic),
    user: picker(label("user"), findChats("private"), undefined, automatic),
    bot: picker(
      label("bot"),
      (words) => [...among(speakers)(words), ...plain(words ? [words] : [])],
      undefined,
      automatic,
    ),
    platform: select(label("platform"), plain(offers.platforms), group?.chat?.platform, automatic),
    encoding: select(label("encoding"), plain(["gb18030", "big5", "utf-16"]), undefined, automatic),
    dates: select(
      label("dates"),
      orders.map(([value, text]) => ({ value, label: text })),
      undefined,
      automatic,
    ),
    ...(source === "qq" ? { limit: textInput(label("limit"), "", { inputmode: "numeric" }) } : {}),
  };
  const options = folded(
    t("选项", "Options"),
    h(
      "div.pairs",
      Object.values(controls).map((control) => field(control.ariaLabel, control)),
    ),
  );
  const report = live(async () => {
    const given = {
      source,
      options: Object.fromEntries(Object.entries(controls).map(([name, control]) => [name, control.read()])),
    };
    const found = await call("import/preview", given).catch((error) => {
      options.open = true;
      // An upload is stored under a number, which would mean nothing to the reader.
      throw Error(error.message.replace(/^\d+\.\w+/, () => title));
    });
    speakers = found.speakers.map((one) => ({
      value: one.id || one.name,
      label: one.name || one.id,
      detail: one.id,
    }));
    const start = () => change("import/start", given).then(() => box.close());
    return [
      summary(found),
      found.found > 0 &&
        h(
          "div.row.end",
          note(t("导入前会先备份。", "A backup is taken first.")),
          button(t("开始导入", "Import"), start, "solid"),
        ),
    ];
  });
  options.onchange = report.redraw;
  const box = dialog(t(`预览：${title}`, `Preview: ${title}`), options, report);
}

export function offeredImports(offers) {
  const fromQQ = t("QQ 群的历史消息", "A QQ group's history");
  const pickGroup = () =>
    choose(fromQQ, findChats("group"), (group) => preview(group.label, "qq", offers, group));
  const offer = ({ source, title, done }) =>
    button([t(...title), done && tag(t("已导入", "done"))], () => preview(t(...title), source, offers));
  return [offers.sources.map(offer), offers.has_qq && button(fromQQ, pickGroup)];
}

// A bar for each import under way. The view is drawn afresh when they have ended.
export async function runningImports() {
  const running = async () => (await call("import/runs")).filter((run) => !run.ended_at);
  if (!(await running()).length) return null;
  const bar = (run) => [
    h("progress", run.total ? { max: run.total, value: run.done } : {}),
    note(run.total ? `${number(run.done)} / ${number(run.total)}` : t("正在读取…", "Reading…")),
  ];
  const region = live(async (self) => {
    const runs = await running();
    const next = runs.length
      ? self.redraw
      : () => refresh().then(() => toast(t("导入结束了", "The import has ended")));
    setTimeout(() => self.isConnected && next(), POLL_MS);
    return runs.map(bar);
  });
  return card(t("正在导入", "Importing"), await region.ready);
}

export async function importing() {
  const [offers, runs, running] = await Promise.all([
    call("import/offers"),
    call("import/runs"),
    runningImports(),
  ]);
  const chooser = h("input", { type: "file", hidden: true });
  chooser.onchange = guarded(async () => {
    const [file] = chooser.files;
    const most = known.uploadBytes / 2 ** 20;
    chooser.value = "";
    if (file.size > known.uploadBytes)
      throw Error(
        t(
          `文件超过 ${most} MB，请放到服务器上再填路径。`,
          `The file is over ${most} MB. Put it on the server and give its path.`,
        ),
      );
    const waiting = dialog(file.name, h("progress"), note(t("正在上传…", "Uploading…")));
    preview(file.name, await upload(file).finally(() => waiting.close()), offers);
  });
  const path = textInput(t("路径", "Path"), "", {
    placeholder: t("或服务器上的文件路径", "Or a path on the server"),
  });
  const previewPath = () => (path.read() ? preview(path.read(), path.read(), offers) : path.focus());
  const ended = runs.filter((run) => run.ended_at);
  const next = t(
    "导入的消息马上就能被想起。想让模型从中学习，到概览里点“学习积压的…”。",
    "Imported messages can be recalled at once. To learn from them, use the backlog button on the Overview.",
  );
  const result = (run) =>
    item({ body: [h(run.failed ? "p.failure" : "p.lines", run.result), note(time(run.ended_at))] });
  return [
    running,
    h(
      "div.grid",
      card(
        t("从这个 AstrBot 导入", "From this AstrBot"),
        note(
          t(
            "AstrBot 存下的对话、其他记忆插件的数据，以及 QQ 群的历史。",
            "Its saved conversations, other memory plugins' data, and QQ groups' history.",
          ),
        ),
        row(offeredImports(offers)),
      ),
      card(
        t("从文件导入", "From a file"),
        note(
          t(
            "QQ、微信、Telegram、Discord 的聊天记录，表格，或琥珀的导出文件。",
            "QQ, WeChat, Telegram and Discord histories, tables, or Amber's exports.",
          ),
        ),
        h(
          "div.filters",
          chooser,
          button(t("上传文件", "Upload a file"), () => chooser.click(), "solid"),
          path,
          button(t("预览", "Preview"), previewPath),
        ),
      ),
    ),
    ended.length > 0 && card(t("导入记录", "Past imports"), note(next), h("div", ended.map(result))),
  ];
}

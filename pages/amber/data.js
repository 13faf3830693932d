// Import, export, backups, checks and erasure.
import { call, chatField, chatName, choices, download, known, number, t, time, upload, word } from "./api.js";
import { findings } from "./overview.js";
import { ask, button, card, control, dialog, form, guarded, h, live, note, paged, row, table, toast } from "./ui.js";

const AREAS = {
  memories: ["长期记忆", "Memories"], graph: ["知识图谱", "The graph"], profile: ["画像和印象", "Profiles and impressions"],
  messages: ["聊天记录及从中学到的一切", "Messages, and all learned from them"], all: ["全部数据", "Everything"],
};
const POLL_MS = 1000;

const runs = () => {
  const region = live(async (redraw) => {
    const all = (await call("import/runs")).slice(-5).reverse();
    if (all.some((run) => !run.ended_at)) setTimeout(() => region.isConnected && redraw(), POLL_MS);
    return all.map((run) => run.ended_at
      ? h("div", note(time(run.ended_at)), h(run.failed ? "p.failure" : "pre", run.result))
      : row(h("progress", run.total ? { max: run.total, value: run.done } : {}),
        run.total ? `${number(run.done)} / ${number(run.total)}` : t("正在读取…", "Reading…")));
  });
  return region;
};

// The options are beside the preview, since its verdict is what says which are needed.
function preview(title, source, platforms, started) {
  const options = form([
    { name: "group", label: t("导入到群号", "Into group") + " --group" },
    { name: "user", label: t("或私聊对象 ID", "Or private chat") + " --user" },
    { name: "bot", label: t("机器人的 ID", "The bot's id") + " --bot" },
    { name: "platform", label: t("平台", "Platform"), any: t("自动", "Automatic"), options: platforms.map((id) => [id, id]) },
    { name: "encoding", label: t("编码", "Encoding"), any: t("自动", "Automatic"), options: ["gb18030", "big5", "utf-16"].map((id) => [id, id]) },
    { name: "dates", label: t("日期顺序", "Date order"), any: t("自动", "Automatic"), options: [["dmy", t("日/月/年", "D/M/Y")], ["mdy", t("月/日/年", "M/D/Y")], ["ymd", t("年/月/日", "Y/M/D")]] },
  ], "filters");
  const report = live(async () => {
    const given = { source, options: options.read() };
    // An upload is stored under a number, which would mean nothing to the reader.
    const renamed = (error) => Promise.reject(Error(error.message.replace(/^\d+\.\w+/, () => title)));
    const { text, found } = await call("import/preview", given).catch(renamed);
    const start = () => call("import/start", given).then(() => (box.close(), started()));
    return [h("pre", text), found > 0 && h("div.row.end", note(t("导入前会先备份。", "A backup is taken first.")), button(t("开始导入", "Import"), start, "solid"))];
  });
  options.onchange = () => (report.replaceChildren(note("…")), report.redraw());
  const box = dialog(`${t("预览", "Preview")}: ${title}`, options, report);
}

function importing({ plugins, platforms }) {
  const history = runs(), open = (title, source) => preview(title, source, platforms, history.redraw);
  const picker = h("input", { type: "file", hidden: true, onchange: guarded(async () => {
    const [file] = picker.files, most = known.uploadBytes / 2 ** 20;
    picker.value = "";
    if (file.size > known.uploadBytes) throw Error(t(`文件超过 ${most} MB，请放到服务器上再填路径。`, `The file is over ${most} MB. Put it on the server and give its path.`));
    const waiting = dialog(file.name, note(t("正在上传…", "Uploading…")));
    open(file.name, await upload(file).finally(() => waiting.close()));
  }) });
  const path = control({ label: t("路径", "Path"), placeholder: t("或服务器上的文件路径", "Or a path on the server") });
  return card(t("导入", "Import"),
    note(t("支持 QQ、Telegram 的聊天记录，CSV、JSON，其他记忆插件的数据和琥珀的导出文件。先预览，确认后才写入。",
      "QQ and Telegram histories, CSV, JSON, other memory plugins' data and Amber's exports. Nothing is written before you have seen a preview.")),
    Object.entries(plugins).map(([name, title]) =>
      row(t(`发现 ${title} 的数据`, `Found data of ${title}`), button(t("预览", "Preview"), () => open(title, name)))),
    row(picker, button(t("上传文件", "Upload a file"), () => picker.click(), "solid"),
      path, button(t("预览", "Preview"), () => (path.read() ? open(path.read(), path.read()) : path.focus()))),
    history);
}

function erase() {
  const fields = [chatField(""), { name: "area", label: t("删除什么", "What"), options: choices(AREAS) }];
  ask(t("清空一个聊天", "Clear a chat"), { fields }, (values) => {
    const what = `${chatName(values.chat)} · ${word(AREAS, values.area)}`;
    ask(what, { danger: true, text: t("备份和导出文件里的也会删除，无法恢复。", "It goes from backups and exports too, and cannot be restored.") },
      () => call("erase", values).then(() => toast(t("已删除", "Erased"))));
  });
}

export async function data() {
  const scope = control(chatField());
  const files = paged(async ({ offset, limit }) => (await call("files")).files.slice(offset, offset + limit), (rows) => table([
    [t("文件", "File"), (file) => file.name, "wide"],
    [t("大小", "Size"), (file) => `${(file.bytes / 2 ** 20).toFixed(2)} MB`, "muted"],
    ["", (file) => button(t("下载", "Download"), () => download(file.name), "plain"), "actions"],
  ], rows), t("还没有备份或导出文件。", "No backups or exports yet."));
  const check = () => dialog(t("检查结果", "Check"), live(async () => findings(await call("doctor"))));
  return [
    importing(await call("files")),
    card(t("导出与备份", "Export and back up"),
      row(scope, button(t("导出", "Export"), () => call("export", { chat: scope.read() }).then(download).then(files.redraw), "solid"),
        button(t("立即备份", "Back up now"), () => call("backup").then(files.redraw))), files),
    card(t("维护", "Upkeep"), row(button(t("检查数据库", "Check the database"), check),
      known.chats.length > 0 && button(t("清空一个聊天…", "Clear a chat…"), erase, "danger"))),
  ];
}

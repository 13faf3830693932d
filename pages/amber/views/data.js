// Backups, exports and the check.
import { ago, call, download, size, t, time } from "../lib/api.js";
import { chatPicker } from "../lib/controls.js";
import { ask, dialog } from "../lib/dialogs.js";
import {
  button,
  card,
  empty,
  h,
  heading,
  icon,
  item,
  live,
  meta,
  note,
  notice,
  row,
  tag,
  toast,
} from "../lib/dom.js";
import { listing, pageOf, tabs } from "../lib/lists.js";
import { change, refresh } from "../lib/place.js";
import { importing } from "./importing.js";

function restore(backup) {
  const text = t(
    `数据会回到 ${time(backup.at)} 的样子，之后的消息和记忆不在其中。现在的数据会先另存一份，所以可以撤销。已经删除或忘掉的不会回来。`,
    `The data goes back to how it was at ${time(backup.at)}, without anything later. The present data is backed up first, so this can be undone. What was erased or forgotten stays so.`,
  );
  ask(t("恢复这份备份", "Restore this backup"), { text, accept: t("恢复", "Restore") }, async () => {
    const name = await change("backup/restore", { name: backup.name });
    const isUsable = (await call("backups")).some((one) => one.name === name && one.is_usable);
    toast(t("已恢复", "Restored"), { undo: isUsable && (() => change("backup/restore", { name })) });
  });
}

function remove(backup, others) {
  const text = t(
    `将永久删除 ${time(backup.at)} 的这 1 份备份（${size(backup.bytes)}），还剩 ${others} 份。`,
    `This deletes for good the backup of ${time(backup.at)} (${size(backup.bytes)}), and leaves ${others}.`,
  );
  ask(
    t("删除备份", "Delete a backup"),
    { text, danger: true, accept: t("永久删除", "Delete for good") },
    () => change("backup/delete", { name: backup.name }),
  );
}

export async function backups() {
  const all = await call("backups");
  const line = (backup) =>
    item({
      lead: h("span.badge", icon("data")),
      body: [
        h("p", h("b", time(backup.at)), " ", tag(t(...backup.reason))),
        meta(size(backup.bytes), ago(backup.at)),
      ],
      actions: [
        backup.is_usable && button(t("恢复", "Restore"), () => restore(backup)),
        button(t("下载", "Download"), () => download(backup.name), "plain"),
        button(t("删除", "Delete"), () => remove(backup, all.length - 1), "plain.danger"),
      ],
    });
  const take = button(
    t("立即备份", "Back up now"),
    () => change("backup").then(() => toast(t("已备份", "Backed up"))),
    "solid",
  );
  return card(
    [t("备份", "Backups"), take],
    await listing({
      load: (page) => pageOf(all, page),
      draw: (rows) => h("div", rows.map(line)),
      nothing: t("还没有备份。琥珀每天会自动备份一次。", "No backups yet. Amber takes one every day."),
    }),
  );
}

async function exports() {
  const scope = chatPicker(undefined, { any: t("所有聊天", "All chats") });
  const run = async () => {
    await download(await call("export", { chat: scope.read() }));
    await refresh();
  };
  const line = (file) =>
    item({
      body: [h("b", time(file.at)), note(size(file.bytes))],
      actions: button(t("下载", "Download"), () => download(file.name), "plain"),
    });
  const files = await call("exports");
  const purpose = t(
    "导出的文件可以导入另一个琥珀，也能用别的程序读。",
    "An export can be imported by another Amber, or read by other programs.",
  );
  return card(
    [t("导出", "Export"), scope, button(t("导出", "Export"), run, "solid")],
    files.length ? h("div", files.map(line)) : empty(purpose),
  );
}

function upkeep() {
  const finding = ([ok, ...words]) => notice(ok ? "good" : "bad", t(...words));
  const check = () =>
    dialog(
      t("体检结果", "The check"),
      live(async () => (await call("doctor")).map(finding)),
    );
  const rebuild = () =>
    change("index/rebuild").then(() =>
      toast(t("正在后台重建，完成之前回忆会不全。", "Rebuilding. Recall is incomplete until it is done.")),
    );
  return card(
    t("体检", "Check"),
    note(
      t(
        "检查数据库、索引和插件冲突，并试着调用一次每个模型。",
        "Checks the file, its index and other plugins, and makes one small call to each model.",
      ),
    ),
    row(button(t("开始体检", "Run the check"), check), button(t("重建索引", "Rebuild the index"), rebuild)),
  );
}

export async function data() {
  const views = {
    backups: [t("备份与恢复", "Backups"), async () => [await backups(), upkeep()]],
    import: [t("导入", "Import"), importing],
    export: [t("导出", "Export"), exports],
  };
  return [heading(t("数据", "Data"), t("做错了可以回头。", "A mistake can be undone.")), await tabs(views)];
}

// Health, backlog, errors, activity and spending.
import { call, number, t, time, word } from "./api.js";
import { ask, bars, button, card, empty, facts, h, live, note, row, tag, tiles, toast } from "./ui.js";

const WORK = {
  digest: ["整理消息", "Digest"], history: ["整理历史", "Imported history"], dream: ["梦境整理", "Dream"],
  relearn: ["重新整理", "Relearning"], embedding: ["向量", "Embedding"], images: ["图片", "Images"], proactive: ["主动发言", "Proactive"],
  style_learn: ["学习表达", "Style"], style_check: ["审核表达", "Style check"], style_selection: ["挑选表达", "Style selection"],
};

export const findings = (list) =>
  list.map(([ok, ...words]) => h("p.finding", tag(ok ? "✓" : "!", ok ? "good" : "bad"), t(...words)));

async function learnHeld(redraw) {
  const { messages, calls, tokens } = await call("held");
  const text = t(
    `${number(messages)} 条消息，大约需要 ${number(calls)} 次调用、${number(tokens)} 个输入 token。每天用到上限的一半时暂停。`,
    `${number(messages)} messages need about ${number(calls)} calls and ${number(tokens)} input tokens. It pauses at half of each day's cap.`);
  ask(t("整理积压的消息", "Digest the backlog"), { text }, () => call("held/release").then(redraw));
}

async function dream(redraw) {
  const changes = (await call("dream")).map(([words, count]) => `${t(...words)} ${count}`);
  toast(changes.join(" · ") || t("没有需要改动的记忆", "Nothing needed changing"));
  await redraw();
}

export const overview = () => live(async (redraw) => {
  const { totals, backlog, days, cap, spent, faults, ...state } = await call("overview");
  const chart = (key, cap) => bars(days.map((day) => [day.day.slice(5), day[key]]), { standing: true, cap });
  const lost = number(state.dropped), today = days.at(-1).tokens;
  return [
    tiles([
      [t("消息", "Messages"), totals.messages], [t("长期记忆", "Memories"), totals.memories],
      [t("认识的人", "People"), totals.people], [t("今日 token", "Tokens today"), today],
    ]),
    !totals.messages && card("", empty(t(
      "琥珀已经在听了。和机器人聊几句，或者到“数据”导入旧插件的记忆和聊天记录。",
      "Amber is listening. Talk to the bot, or import another plugin's memory or a chat history under Data."))),
    h("div.grid",
      card(t("每日消息", "Messages by day"), chart("messages")),
      card(t("每日 token", "Tokens by day"), chart("tokens", cap), cap > 0 && row(
        h("progress", { max: cap, value: today }),
        note(t("今日已用上限的 ", "Today: "), `${(today / cap * 100).toFixed(1)}%`, t(`（${number(cap)}）`, ` of the ${number(cap)} cap`)))),
      card(t("运行状况", "Health"),
        findings(state.findings),
        state.dropped > 0 && findings([[false, `数据库写不进去，丢了 ${lost} 条消息`, `${lost} messages could not be written`]]),
        faults.length ? faults.map((fault) => h("div",
          note(time(fault.failed_at), " · ", word(WORK, fault.name)), h("p.failure", fault.error)))
          : findings([[true, "后台任务没有出过错", "No background work has failed"]])),
      card(t("学习进度", "Backlog"),
        facts([
          [t("待整理", "Waiting"), [number(backlog.waiting), " ", !state.learning && tag(t("自动整理已关闭", "learning is off"))]],
          [t("导入后未整理", "Imported, not digested"), number(backlog.held)],
          [t("失败 / 被审核拒绝", "Failed / filtered"), `${number(backlog.failed)} / ${number(backlog.filtered)}`],
          [t("上次整理", "Last digest"), time(backlog.digested_at)],
          state.unembedded != null && [t("待生成向量", "To embed"), number(state.unembedded)],
          [t("今日识图", "Images described today"), number(state.images)],
          ...spent.map((one) => [t("今日：", "Today: ") + word(WORK, one.purpose),
            `${number(one.tokens)} token · ${one.calls} ${t("次", "calls")}`]),
        ]),
        row(button(t("立即梦境整理", "Dream now"), () => dream(redraw)),
          backlog.held + backlog.failed > 0 && button(t("整理积压…", "Digest the backlog…"), () => learnHeld(redraw))))),
  ];
});

// What needs attention, what to do next, and what has been going on.
import { ago, call, known, labels, listed, number, percent, short, t, time, word } from "../lib/api.js";
import { byDay, meter } from "../lib/charts.js";
import { among, choose } from "../lib/controls.js";
import { ask, dialog } from "../lib/dialogs.js";
import {
  button,
  card,
  empty,
  facts,
  folded,
  h,
  heading,
  icon,
  item,
  note,
  notice,
  row,
  saved,
  toast,
} from "../lib/dom.js";
import { kindTag } from "../lib/items.js";
import { change, go, refresh } from "../lib/place.js";
import { offeredImports, runningImports } from "./importing.js";

const LATEST_MEMORIES = 5;

// One chat after another, with a bar, until the dialog is closed.
async function forEachChat(title, chats, work) {
  const bar = h("progress", { max: chats.length, value: 0 });
  const count = note();
  const box = dialog(
    title,
    bar,
    count,
    h(
      "div.row.end",
      button(t("停止", "Stop"), () => box.close()),
    ),
  );
  try {
    for (const [done, chat] of chats.entries()) {
      if (!box.open) break;
      bar.value = done;
      count.textContent = t(
        `第 ${done + 1} 个聊天，共 ${chats.length} 个`,
        `Chat ${done + 1} of ${chats.length}`,
      );
      await work(chat);
    }
  } finally {
    box.close();
    await refresh();
  }
}

export async function learnNow(chats) {
  await forEachChat(t("正在学习", "Learning"), chats, (chat) => call("learn", { chat }));
  toast(t("学完了一批", "A batch has been learned from"));
}

async function dreamNow() {
  const tally = new Map();
  const served = known.chats.filter((chat) => chat.served);
  await forEachChat(t("正在整理记忆", "Tidying memories"), served, async (chat) => {
    for (const [words, count] of await call("dream", { chat: chat.id })) {
      tally.set(t(...words), (tally.get(t(...words)) ?? 0) + count);
    }
  });
  toast(
    listed([...tally].map((pair) => pair.join(" "))) || t("没有需要改动的记忆", "Nothing needed changing"),
  );
}

async function learnHeld() {
  const estimate = await call("held");
  const [messages, calls, tokens] = [estimate.messages, estimate.calls, estimate.tokens].map(number);
  const text = t(
    `${messages} 条消息，大约需要 ${calls} 次调用、${tokens} 个输入 token。每天用到上限的一半时暂停。`,
    `${messages} messages need about ${calls} calls and ${tokens} input tokens. It pauses at half of each day's cap.`,
  );
  ask(t("学习积压的消息", "Learn from the backlog"), { text }, () => change("held/release"));
}

async function pickModel() {
  const { settings } = await call("settings");
  const { path, choices } = settings.find((one) => one.path === "general.provider");
  const models = choices
    .filter(([id]) => id)
    .map(([id, , model]) => ({ value: id, label: id, detail: model }));
  if (!models.length)
    throw Error(
      t(
        "AstrBot 里还没有对话模型，请先到“模型提供商”添加。",
        "AstrBot has no chat model yet. Add one under Providers.",
      ),
    );
  choose(t("后台任务用的模型", "Model for background work"), among(models), ({ value }) =>
    change("settings/set", { path, value }).then(saved),
  );
}

// Shown until the first memories have been learned.
async function firstSteps({ provider, totals }) {
  const step = (done, title, text, actions) =>
    item({
      lead: h(`span.step.${done ? "done" : ""}`, done && icon("check")),
      body: [h("b", title), note(text)],
      actions,
    });
  return h(
    "section.card.welcome",
    h("h2", t("三步上手", "Three steps to start")),
    h(
      "div",
      step(
        provider,
        t("选一个便宜的模型", "Pick a cheap model"),
        provider ||
          t(
            "琥珀在后台用它整理聊天。不选就用各个聊天自己的模型，可能更贵。",
            "Amber learns with it in the background. Otherwise each chat's own model is used, which may cost more.",
          ),
        button(t("选择模型", "Pick a model"), pickModel, provider ? "" : "solid"),
      ),
      step(
        false,
        t("导入以前的聊天", "Import earlier chats"),
        t(
          "这样它第一天就认识大家。先预览，确认后才写入。",
          "So that it knows everyone on its first day. You see a preview first.",
        ),
        [
          offeredImports(await call("import/offers")),
          button(t("从文件导入", "From a file"), () => go("data", { tab: "import" })),
        ],
      ),
      step(
        totals.messages,
        t("照常聊天", "Chat as usual"),
        t(
          "不需要指令。聊上一阵，记忆就会出现在这里。",
          "No command is needed. After a while, memories appear here.",
        ),
      ),
    ),
  );
}

function troubles({ findings, faults }) {
  const failing = (fault) => {
    const when = fault.retry_at * 1000 > Date.now() ? time(fault.retry_at) : t("马上", "in a moment");
    const text = t(
      `${word(labels.work, fault.name)}暂停：${fault.cause[0]}。下次重试：${when}`,
      `Paused: ${word(labels.work, fault.name)}. ${fault.cause[1]} Next try: ${when}`,
    );
    return notice(
      "bad",
      text,
      button(t("立即重试", "Try now"), () => change("faults/retry")),
    );
  };
  return [
    findings.filter(([ok]) => !ok).map(([, ...words]) => notice("warn", t(...words))),
    faults.filter((fault) => fault.retry_at !== null).map(failing),
  ];
}

function pastFaults(faults) {
  const past = faults.filter((fault) => fault.retry_at === null);
  const line = (fault) =>
    note(`${time(fault.failed_at)} · ${word(labels.work, fault.name)} · ${t(...fault.cause)}`);
  return (
    past.length > 0 &&
    folded(
      t("以前出过的错", "Earlier errors"),
      past.map(line),
      button(t("清除", "Clear"), () => change("faults/clear"), "plain"),
    )
  );
}

function learning(state) {
  const { backlog } = state;
  const stuck = backlog.held + backlog.failed;
  return card(
    t("学习", "Learning"),
    !state.learning &&
      notice(
        "warn",
        t(
          "自动学习已在设置里关闭，消息仍在记录。",
          "Learning is off in the settings. Messages are still logged.",
        ),
      ),
    state.capped_until &&
      notice(
        "warn",
        t(
          `token 用完了，学习暂停到 ${time(state.capped_until)}。`,
          `The tokens are spent. Learning waits until ${time(state.capped_until)}.`,
        ),
      ),
    facts([
      [t("等着学的消息", "Messages waiting"), number(backlog.waiting)],
      backlog.held && [
        state.learning_history
          ? t("正在学积压的，还剩", "Backlog under way, left")
          : t("积压的消息", "Backlog"),
        number(backlog.held),
      ],
      backlog.failed && [t("没学成的消息", "Failed"), number(backlog.failed)],
      backlog.filtered && [t("被模型审核拒绝", "Refused by a filter"), number(backlog.filtered)],
      state.unembedded && [t("等着生成向量", "To embed"), number(state.unembedded)],
      state.images && [t("今天看过的图", "Images described today"), number(state.images)],
      [t("上次学习", "Last learned"), ago(backlog.digested_at)],
      [t("上次备份", "Last backup"), ago(state.backed_up_at)],
      ...state.spent.map((one) => [
        t(`今天${word(labels.work, one.purpose)}`, `Today, ${word(labels.work, one.purpose)}`),
        `${number(one.tokens)} token`,
      ]),
    ]),
    row(
      backlog.waiting > 0 && button(t("立即学习", "Learn now"), () => learnNow(state.waiting_chats)),
      stuck > 0 && !state.learning_history && button(t("学习积压的…", "Learn from the backlog…"), learnHeld),
      state.totals.memories > 0 && button(t("立即整理记忆", "Tidy memories now"), dreamNow),
    ),
    pastFaults(state.faults),
  );
}

function latest(memories) {
  const line = (memory) =>
    item({ body: h("p", kindTag(memory), memory.text), actions: note(ago(memory.said_at)) });
  const all = button(t("全部", "All"), () => go("memory"), "plain");
  return card(
    [t("最近记住的", "Learned lately"), all],
    memories.length ? h("div.brief", memories.map(line)) : empty(t("还没有记忆。", "No memories yet.")),
  );
}

export async function overview() {
  const [state, memories, imports] = await Promise.all([
    call("overview"),
    call("memories", { state: "current", limit: LATEST_MEMORIES }),
    runningImports(),
  ]);
  const { totals, days, cap } = state;
  const today = days.at(-1).tokens;
  const tile = (name, label, value, open) =>
    h("button.tile", { onclick: open }, icon(name), h("strong", number(value)), note(label));
  const used =
    cap > 0 &&
    row(
      meter(today / cap, "cool"),
      note(
        t(
          `今天用了上限 ${short(cap)} 的 ${percent(today / cap)}`,
          `${percent(today / cap)} of today's ${short(cap)}`,
        ),
      ),
    );
  return [
    heading(
      t("琥珀记得的事", "What Amber remembers"),
      t("全都在你自己的一个文件里。", "All of it in one file of your own."),
    ),
    troubles(state),
    imports,
    (!totals.memories || !state.backlog.batches) && (await firstSteps(state)),
    h(
      "div.tiles",
      tile("memory", t("条记忆", "memories"), totals.memories, () => go("memory")),
      tile("people", t("个人", "people"), totals.people, () => go("people")),
      tile("chats", t("个聊天", "chats"), totals.chats, () => go("chats")),
      tile("source", t("条消息", "messages"), totals.messages, () => go("memory", { tab: "messages" })),
    ),
    h(
      "div.grid",
      card(t("每日消息", "Messages by day"), byDay(days, "messages")),
      card([t("每日 token", "Tokens by day"), used], byDay(days, "tokens", "cool")),
      latest(memories.rows),
      learning(state),
    ),
  ];
}

// Expressions and jargon: review, the queue, presets and templates.
import { ago, call, chatName, choices, known, labels, number, t, word } from "../lib/api.js";
import { bars } from "../lib/charts.js";
import { chatPicker, checkbox, select, textInput } from "../lib/controls.js";
import { ask } from "../lib/dialogs.js";
import { button, card, guarded, h, heading, item, meta, note, row, saved, tag, toast } from "../lib/dom.js";
import { listing, tabs } from "../lib/lists.js";
import { change, place } from "../lib/place.js";

const TONES = { pending: "state", approved: "good", rejected: "bad" };

function fieldsFor(kind, old = {}) {
  const isJargon = kind === "jargon";
  return {
    phrase: textInput(isJargon ? t("黑话", "Term") : t("说法", "Phrase"), old.phrase),
    note: textInput(isJargon ? t("意思", "Meaning") : t("什么时候用", "Situation"), old.note),
    emotion:
      !isJargon &&
      select(t("情绪", "Emotion"), choices(labels.emotions), old.emotion, t("自动", "Automatic")),
  };
}

function add(kind, title) {
  const served = known.chats.filter((chat) => chat.served);
  const fields = {
    chat_id: chatPicker(place.chat ?? (served.length === 1 ? served[0].id : undefined), { from: served }),
    ...fieldsFor(kind),
  };
  ask(title, { fields }, async (values) => {
    if (!values.chat_id) throw Error(t("请先选一个聊天。", "Choose a chat first."));
    await change("style/add", { kind, ...values });
    saved();
  });
}

function edit(one) {
  const fields = fieldsFor(one.kind, one);
  ask(t("修改并通过", "Edit and approve"), { fields }, (values) =>
    change("style/edit", { label: one.label, ...values }).then(saved),
  );
}

function erase(chosen) {
  const text = t(
    `将永久删除 ${chosen.length} 条。删除的以后可能再被学到，拒绝的则不会。`,
    `Items to erase for good: ${chosen.length}. An erased one may be learned again; a rejected one is not.`,
  );
  ask(t("删除", "Erase"), { text, danger: true, accept: t("永久删除", "Erase for good") }, () =>
    change("style/delete", { labels: chosen }),
  );
}

function review(rows) {
  const boxes = new Map(rows.map((one) => [one, checkbox(one.phrase, false)]));
  const all = checkbox(t("全选本页", "Select this page"), false);
  all.onchange = () => boxes.forEach((box) => (box.checked = all.checked));
  const onChosen = (work) => () => {
    const chosen = rows.filter((one) => boxes.get(one).checked).map((one) => one.label);
    return chosen.length ? work(chosen) : toast(t("请先勾选条目", "Tick some items first"));
  };
  const mark = (state) => onChosen((chosen) => change("style/review", { labels: chosen, state }));
  const line = (one) =>
    item({
      lead: boxes.get(one),
      body: [
        h(
          "p",
          h("b", one.phrase),
          " ",
          tag(one.kind === "jargon" ? word(labels.styleKinds, one.kind) : word(labels.emotions, one.emotion)),
          one.note,
        ),
        meta(chatName(one.chat_id), t(`${one.count} 次`, `uses: ${one.count}`), one.samples),
      ],
      actions: [
        tag(word(labels.reviews, one.review), TONES[one.review]),
        button(t("修改", "Edit"), () => edit(one), "plain"),
      ],
    });
  return [
    row(
      h("label.row.grow", all, all.ariaLabel),
      button(t("通过", "Approve"), mark("approved")),
      button(t("拒绝", "Reject"), mark("rejected")),
      button(t("删除", "Erase"), onChosen(erase), "danger"),
    ),
    h("div", rows.map(line)),
  ];
}

async function items() {
  return card(
    "",
    await listing({
      searched: t("搜索", "Search"),
      filters: {
        chat: chatPicker(place.chat, { any: t("所有聊天", "All chats") }),
        kind: select(t("类型", "Kind"), choices(labels.styleKinds), place.kind, t("所有类型", "Any kind")),
        emotion: select(
          t("情绪", "Emotion"),
          choices(labels.emotions),
          place.emotion,
          t("所有情绪", "Any emotion"),
        ),
        state: select(t("状态", "State"), choices(labels.reviews), place.state, t("所有状态", "Any state")),
      },
      load: (page) => {
        const { chat, kind, emotion, search, state } = place;
        return call("style/items", { chat, kind, emotion, search, review: state && [state], ...page });
      },
      draw: review,
      nothing: t(
        "没有符合条件的条目。群里聊得多了，琥珀会学到口头禅和黑话。",
        "Nothing matches. Amber picks up catchphrases and slang as a group talks.",
      ),
    }),
  );
}

async function progress() {
  const { emotions } = await call("style/stats");
  const learn = async (chat_id) => {
    const count = await change("style/learn", { chat_id });
    toast(t(`学到 ${count} 条新内容`, `New items learned: ${count}`));
  };
  const waiting = (one) =>
    item({
      body: [
        h("b", chatName(one.chat_id)),
        meta(t(`${number(one.messages)} 条`, `messages: ${number(one.messages)}`), ago(one.learned_at)),
      ],
      actions: button(t("立即学习", "Learn now"), () => learn(one.chat_id)),
    });
  return h(
    "div.grid",
    card(
      t("情绪分布", "Emotions"),
      bars(Object.entries(emotions).map(([code, count]) => [word(labels.emotions, code), count])),
    ),
    card(
      t("等着学的消息", "Waiting to be learned from"),
      await listing({
        load: (page) => call("style/queue", page),
        draw: (rows) => h("div", rows.map(waiting)),
        nothing: t("所有消息都学过了。", "Every message has been learned from."),
      }),
    ),
  );
}

async function template({ value: name, label }) {
  const found = await call("style/template", { name });
  const input = textInput(label, found.text || found.default, { rows: 7 });
  const save = (text) => change("style/template/set", { name, text }).then(saved);
  return card(
    [label, found.text && tag(t("已修改", "changed"), "state")],
    found.problem && h("p.failure", found.problem),
    input,
    note(t("可用变量：", "Placeholders: "), found.placeholders.map((one) => `{${one}}`).join(" ")),
    row(
      button(t("保存", "Save"), () => save(input.read() === found.default ? "" : input.read()), "solid"),
      button(t("恢复默认", "Reset"), () => save("")),
    ),
  );
}

async function templates() {
  const current = await call("preset");
  const preset = select(
    t("预设", "Preset"),
    choices(labels.presets),
    current,
    !current && t("自定义", "Custom"),
  );
  preset.onchange = guarded(() => change("preset/set", { name: preset.read() }).then(saved));
  return [
    card(t("回复预设", "Preset for replies"), row(preset)),
    h("div.grid", await Promise.all(choices(labels.templates).map(template))),
  ];
}

export async function style() {
  const adding = (kind, title, tone) => known.chats.length > 0 && button(title, () => add(kind, title), tone);
  const views = {
    items: [t("表达与黑话", "Expressions and jargon"), items],
    progress: [t("情绪与进度", "Emotions and progress"), progress],
    templates: [t("预设与模板", "Presets and templates"), templates],
  };
  return [
    heading(
      t("表达", "Style"),
      t("它从群里学来的说法。", "The ways of talking that it has picked up."),
      adding("jargon", t("添加黑话", "Add jargon")),
      adding("expression", t("添加表达", "Add an expression"), "solid"),
    ),
    await tabs(views),
  ];
}

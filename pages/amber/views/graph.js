// Who and what is linked to what, in one chat.
import { call, chatName, chatOf, choices, known, labels, t, time, word } from "../lib/api.js";
import { chatPicker, findMembers, picker, select, textInput } from "../lib/controls.js";
import { ask, closeDialogs, dialog } from "../lib/dialogs.js";
import { button, card, empty, h, heading, item, meta, note, row, saved, tag } from "../lib/dom.js";
import { evidence, offerUndo } from "../lib/items.js";
import { network } from "../lib/network.js";
import { change, go, place } from "../lib/place.js";

const [FIRST_LINKS, MOST_LINKS] = [30, 200];
const HUES = { Person: 32, Location: 160, Item: 210, Event: 345, Skill: 265, Preference: 310 };
const OTHER_HUE = 190;

const asEnd = (node) => ({
  value: node.person_id ? { person: String(node.person_id) } : { name: node.name, label: node.label },
  label: node.name,
  detail: word(labels.nodes, node.label),
});

// A member, a thing that the graph has, or a new thing by the name that was typed.
const findEnds = (chat) => async (search) => {
  const [members, nodes] = await Promise.all([
    findMembers(chat)(search),
    call("graph/find", { chat, search }),
  ]);
  const things = nodes.filter((node) => !node.person_id).map(asEnd);
  const isNew = search && things.every((one) => one.label !== search);
  return [
    ...members.map((one) => ({ ...one, value: { person: String(one.value) } })),
    ...things,
    ...(isNew ? [{ value: { name: search }, label: search, detail: t("新建", "new") }] : []),
  ];
};

function edit(chat, { id, source, relation, target }) {
  const fields = {
    source: picker(t("谁或什么", "From"), findEnds(chat), source && asEnd(source)),
    relation: textInput(t("关系", "Relation"), relation, {
      placeholder: t("比如：住在、喜欢、养", "Such as: lives in, likes"),
    }),
    target: picker(t("指向", "To"), findEnds(chat), target && asEnd(target)),
    label: select(
      t("新建的东西算哪一类", "Type of anything new"),
      choices(labels.nodes),
      target?.label ?? "Concept",
    ),
  };
  ask(
    id ? t("更正关系", "Correct a link") : t("添加关系", "Add a link"),
    { fields },
    async ({ label, ...link }) => {
      await change("link/save", {
        chat,
        edge_id: id,
        relation: link.relation,
        source: { label, ...link.source },
        target: { label, ...link.target },
      });
      closeDialogs();
      saved();
    },
  );
}

function remove(edge, memory) {
  const text = memory
    ? t(
        `这条记忆会一起忘掉，之后可以恢复：${memory.text}`,
        `This memory is forgotten with it, and can be restored: ${memory.text}`,
      )
    : t(
        "这 1 条关系没有对应的记忆，删除后无法恢复。",
        "No memory states this 1 link, so it is deleted for good.",
      );
  ask(t("移除关系", "Remove a link"), { text, danger: !memory }, async () => {
    offerUndo(t("已移除", "Removed"), await change("link/remove", { edge_id: edge.id }));
  });
}

async function inspect(edge) {
  const { memory, speaker, evidence: lines } = await call("link", { edge_id: edge.id });
  dialog(
    edge.title,
    memory && h("p.quote", memory.text),
    meta(speaker, chatName(edge.chat_id), time(edge.said_at)),
    evidence(lines),
    h(
      "div.row.end",
      button(t("移除", "Remove"), () => remove(edge, memory), "danger"),
      button(t("更正", "Correct"), () => edit(edge.chat_id, edge), "solid"),
    ),
  );
}

export async function graph() {
  const title = (...actions) =>
    heading(
      t("图谱", "Graph"),
      t(
        "点一个名字看它周围，点一条线看出处。",
        "Click a name for its surroundings, or a line for its source.",
      ),
      actions,
    );
  if (!known.chats.length) return [title(), card("", empty(t("还没有聊天。", "No chats yet.")))];
  const limit = place.limit ?? FIRST_LINKS;
  const found = await call("graph", { chat: chatOf(place.chat)?.id, node: place.node, limit });
  const { chat, total, shown } = found;
  const byId = new Map(found.nodes.map((node) => [node.id, node]));
  const middle = byId.get(place.node);
  const edges = found.edges.map((edge) => {
    const [source, target, label] = [
      byId.get(edge.source_id),
      byId.get(edge.target_id),
      word(labels.relations, edge.relation),
    ];
    return { ...edge, source, target, label, title: `${source.name} ${label} ${target.name}` };
  });

  const chats = chatPicker(chat);
  chats.onchange = () => go("graph", { chat: chats.read() });
  const asOption = (node) => ({ ...asEnd(node), value: node.id });
  const findNodes = async (search) => (await call("graph/find", { chat, search })).map(asOption);
  const focus = picker(
    t("以谁为中心", "Centre on"),
    findNodes,
    middle && asOption(middle),
    t("整张图", "The whole graph"),
  );
  focus.onchange = () => go("graph", { chat, node: focus.read() });
  const count =
    shown < total
      ? t(`显示 ${total} 条关系中的 ${shown} 条`, `Showing ${shown} of ${total} links`)
      : t(`共 ${total} 条关系`, `Links: ${total}`);
  const beyond = edges.length - shown;
  const more =
    shown < total &&
    limit < MOST_LINKS &&
    button(
      t("显示更多", "Show more"),
      () => go("graph", { chat, node: place.node, limit: Math.min(limit * 2, MOST_LINKS) }),
      "plain",
    );

  const hue = (label) => HUES[label] ?? OTHER_HUE;
  const drawing = () =>
    network(
      found.nodes.map((node) => ({
        ...node,
        hue: hue(node.label),
        isMiddle: node === middle,
        press: () => go("graph", { chat, node: node.id }),
      })),
      edges.map((edge) => ({
        from: edge.source_id,
        to: edge.target_id,
        label: edge.label,
        title: edge.title,
        press: () => inspect(edge),
      })),
    );
  const legend = [...new Set(found.nodes.map((node) => node.label))].map((label) =>
    h("span.key", { style: `--hue:${hue(label)}` }, word(labels.nodes, label)),
  );
  const line = (edge) =>
    item({
      body: h("p", edge.source.name, " ", tag(`${edge.label} →`), edge.target.name),
      actions: button(t("出处", "Source"), () => inspect(edge), "plain"),
    });
  return [
    title(button(t("添加关系", "Add a link"), () => edit(chat, { source: middle }), "solid")),
    card(
      "",
      h(
        "div.filters",
        chats,
        focus,
        note(count, beyond > 0 && t(`，另有 ${beyond} 条更远的`, `, and ${beyond} further out`)),
        more,
      ),
      middle?.text && h("p.quote", middle.text),
      found.nodes.length
        ? [drawing(), row(legend)]
        : empty(t("这个聊天里还没有学到关系。", "No link has been learned in this chat.")),
    ),
    edges.length > 0 && card(t("图上的关系", "The links drawn"), h("div.brief.paired", edges.map(line))),
  ];
}

// The knowledge graph around one node.
import { call, chatName, t, time, word } from "./api.js";
import { button, card, empty, filtered, h, live, note, table } from "./ui.js";

const LABELS = {
  Person: ["人物", "Person"], Location: ["地点", "Location"], Item: ["物品", "Item"], Group: ["团体", "Group"],
  Event: ["事件", "Event"], Skill: ["技能", "Skill"], Topic: ["话题", "Topic"], Preference: ["偏好", "Preference"],
  Trait: ["特点", "Trait"], Goal: ["目标", "Goal"], Belief: ["观点", "Belief"], Concept: ["概念", "Concept"],
};
const MOST_EDGES = 40; // in the picture; the table has all that were fetched
const hue = (label) => `--hue:${35 + Object.keys(LABELS).indexOf(label) * 150}`;
const clip = (text, most) => ([...text].length > most ? `${[...text].slice(0, most).join("")}…` : text);

// Nodes push each other apart and edges pull, in ever smaller steps.
function layOut(nodes, links) {
  nodes.forEach((node, at) => Object.assign(node, { x: 40 * at * Math.cos(at * 2.4), y: 40 * at * Math.sin(at * 2.4) }));
  for (let step = 30; step > 0; step -= 0.1) {
    for (const node of nodes) {
      let [x, y] = [-node.x * 0.1, -node.y * 0.35];
      for (const other of nodes) {
        const [dx, dy] = [node.x - other.x, node.y - other.y], distance = Math.hypot(dx, dy) || 1;
        const linked = links.some(({ ends }) => ends.includes(node) && ends.includes(other));
        const push = 6000 / distance ** 2 - (linked ? distance / 110 : 0);
        [x, y] = [x + dx * push, y + dy * push];
      }
      const scale = Math.min(1, step / (Math.hypot(x, y) || 1));
      [node.x, node.y] = [node.x + x * scale, node.y + y * scale];
    }
  }
}

function picture(centre, edges, visit) {
  const near = (edge) => edge.ends.includes(centre);
  const links = edges.filter(({ ends: [a, b] }) => a !== b).sort((a, b) => near(b) - near(a)).slice(0, MOST_EDGES);
  const nodes = [...new Set([centre, ...links.flatMap((link) => link.ends)])];
  layOut(nodes, links);
  const [[left, width], [top, height]] = ["x", "y"].map((axis) => {
    const all = nodes.map((node) => node[axis]), low = Math.min(...all) - 60;
    return [low, Math.max(...all) + 60 - low];
  });
  return h("div.picture", h("svg", { viewBox: `${left} ${top} ${width} ${height}`, style: `min-width:${width * 0.55}px;max-width:${width * 1.2}px` },
    links.map(({ ends: [a, b], relation }) => [
      h("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y }),
      h("text.relation", { x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 + 3 }, clip(relation, 10)),
    ]),
    nodes.map((node) => h("g", { transform: `translate(${node.x} ${node.y})`, style: hue(node.label), onclick: () => visit(node.id) },
      h("title", `${node.name} · ${word(LABELS, node.label)}`),
      h("circle", { r: node === centre ? 17 : 10 }),
      h("text", { y: node === centre ? 33 : 25 }, clip(node.name, 12))))));
}

export async function graph() {
  const counts = await call("graph/stats");
  let chosen;
  const visit = (id) => ((chosen = id), around.redraw());
  const around = live(async () => {
    if (!chosen) return empty(t("图谱还是空的。琥珀整理聊天时，会把人、地点和事物连起来。", "The graph is empty. Amber links people, places and things as it digests a chat."));
    const found = await call("graph/around", { node_id: chosen });
    const node = (id) => found.nodes.find((one) => one.id === id), centre = node(chosen);
    const edges = found.edges.map((edge) => ({ ...edge, ends: [node(edge.source_id), node(edge.target_id)] }));
    return [
      h("h2", centre.name),
      note([word(LABELS, centre.label), chatName(centre.chat_id), centre.text, t("点击节点继续探索", "click a node to go on from it")].filter(Boolean).join(" · ")),
      picture(centre, edges, visit),
      edges.length > 0 && table([
        [t("关系", "Relation"), ({ ends: [a, b], ...edge }) => a === b ? `${a.name}: ${edge.note ?? edge.relation}` : `${a.name} → ${edge.relation} → ${b.name}`, "wide"],
        [t("谁说的", "Said by"), (edge) => edge.speaker],
        [t("时间", "Time"), (edge) => time(edge.said_at), "muted"],
      ], edges),
    ];
  });
  const labels = Object.entries(counts.nodes).map(([label, count]) => [label, `${word(LABELS, label)} (${count})`]);
  const finder = filtered([
    { name: "text", label: t("搜索", "Search"), type: "search" },
    { name: "label", label: t("类型", "Kind"), any: t("全部", "All"), options: labels },
  ], async (values) => {
    const nodes = await call("graph/find", values);
    if (!nodes.length) return empty(t("没有找到节点", "No node found"));
    visit(nodes[0].id);
    return h("div.list", nodes.map((node) =>
      button([h("i.dot", { style: hue(node.label) }), node.name, h("small.muted", chatName(node.chat_id))], () => visit(node.id), "plain")));
  });
  return h("div.split", card("", finder), card("", around));
}

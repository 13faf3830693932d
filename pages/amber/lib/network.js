// Nodes and labelled arrows, which can be dragged about and zoomed.
import { t } from "./api.js";
import { h, iconButton } from "./dom.js";
import { layOut } from "./layout.js";

const RADIUS = 20;
const NAME_OFFSET = RADIUS + 15;
const MARGIN = 60;
const BEND = 44; // between two links of one pair
const [LEAST_ZOOM, LEGIBLE_ZOOM, MOST_FITTED_ZOOM, MOST_ZOOM] = [0.2, 0.85, 1.25, 3];
const ZOOM_STEP = 1.25;
const DRAG_PIXELS = 4;
const NAME_CHARACTERS = 14;

const clip = (text) =>
  [...text].length > NAME_CHARACTERS ? `${[...text].slice(0, NAME_CHARACTERS).join("")}…` : text;
const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

const pressable = (label, press) => ({
  role: "button",
  tabindex: 0,
  "aria-label": label,
  onclick: press,
  onkeydown: (event) => event.key === "Enter" && press(),
});

function arrow(edge, points, nth) {
  const [a, b] = [points.get(edge.from), points.get(edge.to)];
  const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
  const [ux, uy] = [(b.x - a.x) / length, (b.y - a.y) / length];
  const side = (nth % 2 ? 1 : -1) * (edge.from < edge.to ? 1 : -1);
  const bend = side * Math.ceil(nth / 2) * BEND;
  const [mx, my] = [(a.x + b.x) / 2, (a.y + b.y) / 2];
  const gap = RADIUS + 5;
  const d = `M${a.x + ux * gap} ${a.y + uy * gap}Q${mx - uy * bend} ${my + ux * bend} ${b.x - ux * gap} ${b.y - uy * gap}`;
  return h(
    "g.edge",
    pressable(edge.title, edge.press),
    h("path.reach", { d }),
    h("path", { d, "marker-end": "url(#head)" }),
    h("text", { x: mx - (uy * bend) / 2, y: my + (ux * bend) / 2 }, clip(edge.label)),
  );
}

function dot(node, { x, y, isNamedAbove }) {
  const attributes = {
    ...pressable(node.name, node.press),
    transform: `translate(${x} ${y})`,
    style: `--hue:${node.hue}`,
  };
  return h(
    `g.node.${node.isMiddle ? "middle" : ""}`,
    attributes,
    h("title", node.name),
    h("circle", { r: RADIUS }),
    h("text.letter", [...node.name][0]),
    h("text", { y: isNamedAbove ? -NAME_OFFSET : NAME_OFFSET }, clip(node.name)),
  );
}

// Nodes are { id, name, hue, isMiddle, press }, and edges { from, to, label, title, press }.
export function network(nodes, edges) {
  const points = layOut(nodes, edges, innerWidth > innerHeight);
  const pair = (edge) => String([edge.from, edge.to].sort());
  const arrows = edges.map((edge, at) =>
    arrow(edge, points, edges.slice(0, at).filter((one) => pair(one) === pair(edge)).length),
  );
  const scene = h(
    "g.scene",
    arrows,
    nodes.map((node) => dot(node, points.get(node.id))),
  );
  const head = h(
    "marker",
    { id: "head", viewBox: "0 0 10 10", refX: 8, refY: 5, markerWidth: 7, markerHeight: 7, orient: "auto" },
    h("path", { d: "M0 1L9 5L0 9z" }),
  );
  const canvas = h("svg", h("defs", head), scene);
  const view = { x: 0, y: 0, zoom: 1 };

  function show(changes) {
    Object.assign(view, changes);
    scene.setAttribute("transform", `translate(${view.x} ${view.y}) scale(${view.zoom})`);
  }

  function fit(leastZoom) {
    const [xs, ys] = ["x", "y"].map((axis) => [...points.values()].map((point) => point[axis]));
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const fitting = Math.min(
      canvas.clientWidth / (right - left + 2 * MARGIN),
      canvas.clientHeight / (bottom - top + 2 * MARGIN),
    );
    const zoom = clamp(fitting, leastZoom, MOST_FITTED_ZOOM);
    show({
      zoom,
      x: (canvas.clientWidth - (left + right) * zoom) / 2,
      y: (canvas.clientHeight - (top + bottom) * zoom) / 2,
    });
  }

  function zoomAt(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const zoom = clamp(view.zoom * factor, LEAST_ZOOM, MOST_ZOOM);
    const ratio = zoom / view.zoom;
    show({ zoom, x: x - (x - view.x) * ratio, y: y - (y - view.y) * ratio });
  }

  canvas.onwheel = (event) => {
    event.preventDefault();
    const { left, top } = canvas.getBoundingClientRect();
    zoomAt(Math.exp(-event.deltaY / 500), event.clientX - left, event.clientY - top);
  };
  // One finger pans, and two pinch.
  const fingers = new Map();
  const spread = () => {
    const [a, b] = fingers.values();
    return Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY) || 1;
  };
  canvas.onpointerdown = (event) => fingers.set(event.pointerId, event);
  canvas.onpointerup =
    canvas.onpointercancel =
    canvas.onpointerleave =
      (event) => fingers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const last = fingers.get(event.pointerId);
    if (!last) return;
    const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
    if (!canvas.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < DRAG_PIXELS) return;
    canvas.setPointerCapture(event.pointerId); // so that the drag does not end in a click
    const before = fingers.size === 2 && spread();
    fingers.set(event.pointerId, event);
    if (before) zoomAt(spread() / before);
    else show({ x: view.x + dx, y: view.y + dy });
  };

  const tools = h(
    "div.tools",
    iconButton("plus", t("放大", "Zoom in"), () => zoomAt(ZOOM_STEP)),
    iconButton("minus", t("缩小", "Zoom out"), () => zoomAt(1 / ZOOM_STEP)),
    iconButton("fit", t("显示全部", "Fit"), () => fit(LEAST_ZOOM)),
  );
  const frame = h("div.network", canvas, tools);
  new ResizeObserver(() => fit(LEGIBLE_ZOOM)).observe(frame);
  return frame;
}

// Charts of [label, value] pairs.
import { number, short, t } from "./api.js";
import { empty, h } from "./dom.js";

const nothing = () => empty(t("还没有数据", "Nothing yet"));
const tallest = (pairs) => Math.max(0, ...pairs.map(([, value]) => value));
const sized = (label, value, most) => ({
  style: `--size:${value / most}`,
  title: `${label}: ${number(value)}`,
});

export function columns(pairs, tone = "") {
  const most = tallest(pairs);
  if (!most) return nothing();
  const column = ([label, value]) =>
    h("div", sized(label, value, most), h("small", value > 0 && short(value)), h("i"), h("span", label));
  return h(`div.columns.${tone}`, pairs.map(column));
}

export const byDay = (days, key, tone) =>
  columns(
    days.map((one) => [one.day.slice("yyyy-".length), one[key]]),
    tone,
  );

// Lying, the largest first.
export function bars(pairs) {
  const most = tallest(pairs);
  if (!most) return nothing();
  const bar = ([label, value]) =>
    h("div", sized(label, value, most), h("span", label), h("b", h("i")), h("small", number(value)));
  return h("div.bars", pairs.toSorted((a, b) => b[1] - a[1]).map(bar));
}

export function sparkline(values) {
  const most = Math.max(1, ...values);
  return h(
    "span.spark",
    { "aria-hidden": "true" },
    values.map((value) => h("i", { style: `--size:${value / most}` })),
  );
}

export const meter = (share, tone = "") =>
  h(`span.meter.${tone}`, h("i", { style: `--size:${Math.min(share, 1)}` }));

// Tabs, filters and pages, all of which are part of the reader's place.
import { number, t } from "./api.js";
import { searchInput } from "./controls.js";
import { button, empty, h, live, note } from "./dom.js";
import { go, place, remember } from "./place.js";

export const ROWS = 20;

// `views` maps each tab's key to [label, draw]. `kept` is the part of the place that they share.
export async function tabs(views, kept = {}) {
  const current = Object.hasOwn(views, place.tab) ? place.tab : Object.keys(views)[0];
  const buttons = Object.entries(views).map(([key, [label]]) =>
    h(
      "button",
      {
        role: "tab",
        "aria-selected": String(key === current),
        onclick: () => go(place.view, { ...kept, tab: key }),
      },
      label,
    ),
  );
  const [, draw] = views[current];
  return [h("nav.tabs", { role: "tablist" }, buttons), await draw()];
}

// A list under its filters, which map keys of the place to controls; "search" is added by `searched`.
// `load({ limit, offset }, last)` gives { rows, total }, going on from the `last` of the page before.
export async function listing({ filters = {}, searched, actions, load, draw, nothing, cursor = () => ({}) }) {
  const region = live(async () => {
    const trail = [...(place.trail ?? [])];
    const fetch = () => load({ limit: ROWS + 1, offset: trail.length * ROWS }, trail.at(-1));
    let page = await fetch();
    while (!page.rows.length && trail.pop()) page = await fetch();
    if (!page.rows.length) return empty(nothing);
    return [await draw(page.rows.slice(0, ROWS)), pager(page, trail)];
  });

  function pager({ rows, total }, trail) {
    const turn = (label, to) => {
      const control = button(label, () => show({ trail: to }));
      control.disabled = !to;
      return control;
    };
    const next = rows.length > ROWS && [...trail, cursor(rows[ROWS - 1])];
    const previous = trail.length > 0 && trail.slice(0, -1);
    return h(
      "div.row.pager",
      h("p.muted.grow", total != null && t(`共 ${number(total)} 项`, `${number(total)} in all`)),
      (next || previous) && [
        turn(t("上一页", "Previous"), previous),
        note(trail.length + 1),
        turn(t("下一页", "Next"), next),
      ],
    );
  }

  function show(changes) {
    remember({ trail: [], ...changes });
    return region.redraw();
  }

  // A person is kept with their name, which their picker shows after a reload.
  const read = ([key, control]) => [key, key === "who" ? asWho(control.chosen) : control.read()];
  for (const control of Object.values(filters)) {
    control.addEventListener("change", () => show(Object.fromEntries(Object.entries(filters).map(read))));
  }
  const search = searched && searchInput(place.search, (words) => show({ search: words }), searched);
  const hasBar = search || actions || Object.keys(filters).length > 0;
  return [hasBar && h("div.filters", search, Object.values(filters), actions), await region.ready];
}

export const asWho = (option) => (option?.value ? { value: option.value, label: option.label } : undefined);

export const pageOf = (all, { limit, offset }) => ({
  rows: all.slice(offset, offset + limit),
  total: all.length,
});

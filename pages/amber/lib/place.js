// Where the reader is: a view, with its tab, filters and page. The server keeps it over a reload.
import { call } from "./api.js";

export const place = { view: "overview" };
let draw;

export async function start(drawView) {
  draw = drawView;
  const last = await call("place").catch(() => "");
  if (last) Object.assign(place, JSON.parse(last));
}

// A change within the view, which draws it itself.
export function remember(changes) {
  Object.assign(place, changes);
  call("place", { now_at: JSON.stringify(place) }).catch(() => {}); // only the place is lost
}

export async function go(view, where = {}) {
  for (const key of Object.keys(place)) delete place[key];
  remember({ view, ...where });
  document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
  await draw();
  scrollTo(0, 0);
}

export const refresh = () => draw();

// Make a change, and show the view as it is then.
export async function change(name, given) {
  const result = await call(name, given);
  await refresh();
  return result;
}

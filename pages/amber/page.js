// The tabs, in the dashboard's language.
import { bridge, call, known, t } from "./api.js";
import { h, live, tabs } from "./ui.js";
import { overview } from "./overview.js";
import { memory } from "./memory.js";
import { people } from "./people.js";
import { graph } from "./graph.js";
import { style } from "./style.js";
import { proactive } from "./proactive.js";
import { data } from "./data.js";
import { settings } from "./settings.js";

// Chats come and go, so every view starts from a fresh list of them.
const fresh = (view) => () => live(async () => (Object.assign(known, await call("context")), view()));

let locale;
bridge.onContext(() => {
  if (locale === bridge.getLocale()) return;
  document.documentElement.lang = locale = bridge.getLocale();
  const page = tabs([
    [t("概览", "Overview"), fresh(overview)],
    [t("记忆", "Memory"), fresh(memory)],
    [t("人物", "People"), fresh(people)],
    [t("图谱", "Graph"), fresh(graph)],
    [t("表达", "Style"), fresh(style)],
    [t("主动发言", "Proactive"), fresh(proactive)],
    [t("数据", "Data"), fresh(data)],
    [t("设置", "Settings"), fresh(settings)],
  ], "top");
  page.firstChild.prepend(h("b.brand", t("琥珀", "Amber")));
  document.body.replaceChildren(page);
});

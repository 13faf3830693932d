// Every setting, from its declaration. A change takes effect at once.
import { call, t } from "./api.js";
import { card, h, live, note, saving, tabs } from "./ui.js";

function field(path, option, value, providers) {
  const plain = (values) => [...new Set([...values, value])].map((one) => [one, one || t("（不指定）", "(not set)")]);
  if (path.endsWith("provider")) {
    const kind = path.includes("embedding") ? "embedding" : "chat";
    return { options: plain(["", ...providers.filter((one) => one.kind === kind).map((one) => one.id)]) };
  }
  if (option.choices.length) return { options: plain(option.choices) };
  if (Array.isArray(value)) return { type: "textarea", value: value.join("\n"), placeholder: t("一行一个", "One to a line") };
  if (typeof value === "number") return { type: "number", step: "any", min: option.within?.[0], max: option.within?.[1] };
  return { type: typeof value === "boolean" ? "switch" : option.widget === "text" ? "textarea" : "text" };
}

const group = (name) => live(async () => {
  const { options, values, providers } = await call("settings");
  return card("", Object.entries(values[name]).map(([key, value]) => {
    const path = `${name}.${key}`, option = options[path], label = t(...option.title);
    const save = (given = option.default) => call("settings/set", { path, value: Array.isArray(value) ? given.split("\n") : given });
    return h("div.setting",
      h("div", h("b", label), option.hint && note(t(...option.hint))),
      saving({ label, value, placeholder: String(option.default), ...field(path, option, value, providers) }, save));
  }));
});

export async function settings() {
  const { groups } = await call("settings");
  return tabs(Object.entries(groups).map(([name, title]) => [t(...title), () => group(name)]));
}

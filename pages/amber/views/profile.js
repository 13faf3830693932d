// The profile of a person or a group, value by value.
import { call, chatName, choices, labels, t, word } from "../lib/api.js";
import { select, textInput } from "../lib/controls.js";
import { ask, dialog } from "../lib/dialogs.js";
import { button, card, empty, h, iconButton, item, saved, tag, toast } from "../lib/dom.js";
import { evidence, inspect } from "../lib/items.js";
import { change } from "../lib/place.js";

const fieldsOf = (whose) => (whose.person ? labels.personFields : labels.groupFields);
export const untold = () => tag(t("回复时没带上", "not given to a reply"), "bad");

function add(whose) {
  const field = select(t("项目", "Field"), choices(fieldsOf(whose)), undefined, t("自定义", "Custom"));
  const custom = textInput(t("自定义项的名字", "Name of the custom field"));
  field.onchange = () => (custom.parentElement.hidden = Boolean(field.read()));
  const fields = { field, custom, value: textInput(t("内容", "Text")) };
  ask(t("添加一项", "Add a value"), { fields }, async (given) => {
    await change("profile/set", { ...whose, field: given.field ?? given.custom, value: given.value });
    saved();
  });
}

function line(one, whose) {
  const label = word(fieldsOf(whose), one.field);
  const key = { chat: one.chat_id, person: whose.person, field: one.field };
  const edit = () =>
    ask(label, { fields: { value: textInput(t("内容", "Text"), one.value) } }, async ({ value }) => {
      if (!value)
        throw Error(
          t("内容不能是空的。不想要这一项，请用“移除”。", "It cannot be empty. Use Remove to drop it."),
        );
      await change("profile/set", { ...key, value, old: one.id });
      saved();
    });
  const remove = async () => {
    await change("profile/set", { ...key, value: "", old: one.id });
    toast(t("已移除", "Removed"), { undo: () => change("profile/set", { ...key, value: one.value }) });
  };
  const source = async () => {
    if (one.memory_id) return inspect(one.memory_id);
    return dialog(
      label,
      h("p.quote", one.value),
      evidence(await call("profile/sources", { value_id: one.id })),
    );
  };
  const from =
    one.chat_id !== whose.chat && tag(t(`来自${chatName(one.chat_id)}`, `from ${chatName(one.chat_id)}`));
  return item({
    lead: h("span.label", label),
    body: h("p", one.value, " ", from, one.told === false && untold()),
    actions: [
      iconButton("source", t("出处", "Source"), source),
      iconButton("edit", t("修改", "Edit"), edit),
      iconButton("close", t("移除", "Remove"), remove),
    ],
  });
}

export function profileCard(title, values, whose) {
  const lines = values.length
    ? h(
        "div.brief",
        values.map((one) => line(one, whose)),
      )
    : empty(t("还没有画像。", "No profile yet."));
  return card([title, button(t("添加", "Add"), () => add(whose), "plain")], lines);
}

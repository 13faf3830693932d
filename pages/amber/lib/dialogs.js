// Dialogs. The sandboxed frame may not use confirm() or prompt().
import { listed, number, t } from "./api.js";
import { button, failure, fill, guarded, h, iconButton, stack } from "./dom.js";

export function dialog(title, ...children) {
  const close = iconButton("close", t("关闭", "Close"), () => box.close());
  const box = h(
    "dialog",
    { onclose: () => box.remove() },
    stack(h("header", h("h2", title), close), children),
  );
  document.body.append(box);
  box.showModal();
  box.querySelector("input:not([type=checkbox]), textarea")?.focus();
  return box;
}

export const closeDialogs = () => document.querySelectorAll("dialog").forEach((box) => box.close());

export const field = (label, control, hint) =>
  h("div.field", h("span", label), control, hint && h("p.muted", hint));

// `fields` maps names to controls, and `submit` gets their values. If it fails, the dialog stays and says why.
export function ask(title, { text, fields = {}, accept = t("确定", "OK"), danger = false }, submit) {
  const problem = h("div");
  const controls = Object.entries(fields).filter(([, control]) => control);
  const send = guarded(async () => {
    fill(problem);
    try {
      await submit(Object.fromEntries(controls.map(([name, control]) => [name, control.read()])));
      box.close();
    } catch (error) {
      fill(problem, failure(error));
    }
  });
  const confirm = h(`button.solid.${danger ? "danger" : ""}`, { type: "button", onclick: send }, accept);
  const box = dialog(
    title,
    typeof text === "string" ? h("p", text) : text,
    controls.map(([, control]) => field(control.ariaLabel, control, control.hint)),
    problem,
    h(
      "div.row.end",
      button(t("取消", "Cancel"), () => box.close()),
      confirm,
    ),
  );
  onEnter(box, () => confirm.click());
  return box;
}

// Not the Enter that confirms a word in an input method.
export function onEnter(element, work) {
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault(); // or it would also press whichever button gets the focus next
    work();
  });
}

// Before anything is deleted for good. `counts` are the server's, each with its label.
export function askToErase(title, { counts, text }, erase) {
  const amounts = counts.map(({ count, label }) =>
    t(`${number(count)} ${label[0]}`, `${label[1]}: ${number(count)}`),
  );
  const total = amounts.length
    ? t(`将永久删除 ${listed(amounts)}。`, `This deletes for good: ${listed(amounts)}.`)
    : t(
        "现在的数据里没有可删的，只会再查一遍备份。",
        "The present data has none of it; only the backups are searched.",
      );
  const copies = t(
    "备份和导出文件里的也会删除，无法恢复。",
    "It goes from backups and exports too, and cannot be restored.",
  );
  const body = [h("p.failure", total), text, h("p.muted", copies)];
  ask(title, { text: body, danger: true, accept: t("永久删除", "Erase for good") }, erase);
}

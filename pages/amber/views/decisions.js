// Each time that the bot weighed speaking unprompted, and what came of it.
import { call, chatName, labels, t, time, word } from "../lib/api.js";
import { bars } from "../lib/charts.js";
import { card, h, item, meta, tag } from "../lib/dom.js";
import { listing } from "../lib/lists.js";
import { place } from "../lib/place.js";

function decision(one) {
  const outcome = tag(word(labels.reasons, one.outcome), one.outcome === "spoke" ? "good" : "");
  const signals = one.signals.split(" ").map((code) => word(labels.signals, code));
  return item({
    body: [
      h("p", outcome, [one.topic, one.reason].filter(Boolean).join(" — ")),
      one.said && h("p.quote", one.said),
      meta(chatName(one.chat_id), word(labels.modes, one.mode), signals, time(one.decided_at)),
    ],
  });
}

async function withCharts(rows) {
  const { modes, outcomes } = await call("proactive/statistics", { chat_id: place.chat });
  const chart = (counts, words) =>
    bars(Object.entries(counts).map(([code, count]) => [word(words, code), count]));
  return [
    h("div.grid", chart(outcomes, labels.reasons), chart(modes, labels.modes)),
    h("div", rows.map(decision)),
  ];
}

export async function decisions(filters) {
  return card(
    t("开口和沉默的理由", "Why it spoke, or kept silent"),
    await listing({
      filters,
      load: async (page) => ({ rows: await call("proactive/decisions", { chat_id: place.chat, ...page }) }),
      draw: withCharts,
      nothing: t(
        "还没有做过决定。打开一个群的“主动发言”后，每次考虑开口都会记在这里。",
        "No decisions yet. Once a group may speak up, each one is listed here.",
      ),
    }),
  );
}

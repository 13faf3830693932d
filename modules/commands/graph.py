"""Commands about the knowledge graph."""

from ..admin import graph, wording
from ..core.text.quoting import clip, quote
from .command import Call, Commands

COMMANDS = Commands()
SHOWN = 8


def _commonest(call: Call, counts: dict[str, int]) -> str:
    named = [f"{clip(quote(wording.name(call.env, key)), 20)} {n}" for key, n in counts.items()]
    return call.say("，", ", ").join(named[:SHOWN])


@COMMANDS.add("iris_mem l3 stats", "知识图谱统计", "the size of the knowledge graph")
async def stats(call: Call) -> str:
    counts = await call.env.db.read(call.caller.reach, graph.stats)
    nodes, edges = (sum(counts[key].values()) for key in ("nodes", "edges"))
    lines = [
        call.say(
            f"知识图谱：{nodes} 个节点，{edges} 条关系", f"Graph: {nodes} nodes, {edges} edges"
        ),
        *(f"· {_commonest(call, kinds)}" for kinds in counts.values() if kinds),
    ]
    if not call.env.settings.graph.enabled:
        lines.append(call.say("知识图谱已在设置里关闭。", "It is switched off in the settings."))
    return "\n".join(lines)

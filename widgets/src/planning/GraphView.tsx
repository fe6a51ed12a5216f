import dagre from "@dagrejs/dagre";
import { Play, Workflow } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { toastProblem } from "../app/Toasts";
import { Outcome, StateBadge } from "../board/Badges";
import { cards, isMember, visibleCards } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import { COLUMNS, predecessors } from "../state/types";
import { Chains } from "./Chains";
import "./planning.css";

const [WIDTH, HEIGHT] = [220, 84];
const MOST_NODES = 200;

function layOut(ids: number[], edges: [number, number][]) {
  const graph = new dagre.graphlib.Graph().setGraph({
    rankdir: "LR",
    nodesep: 16,
    ranksep: 56,
    marginx: 24,
    marginy: 12,
  });
  for (const id of ids) graph.setNode(String(id), { width: WIDTH, height: HEIGHT });
  for (const [from, to] of edges) graph.setEdge(String(from), String(to), {});
  dagre.layout(graph);
  return graph;
}

export function GraphView() {
  const linked = visibleCards.value.filter((card) => card.column !== "done" && predecessors(card).length);
  const edges = linked
    .slice(0, MOST_NODES)
    .flatMap((card) => predecessors(card).map((from): [number, number] => [from, card.id]));
  const ids = [...new Set(edges.flat())].sort((a, b) => a - b);
  const graph = useMemo(() => layOut(ids, edges), [edges.join(" ")]);
  const shown = ids.flatMap((id) => cards.value.get(id) ?? []);
  const idle = shown.filter(({ column }) => column === "backlog" || column === "todo").map(({ id }) => id);
  const { width, height } = graph.graph();
  return (
    <main class="graph-view">
      <section aria-label="Dependencies">
        <header class="row">
          <h1>Dependencies</h1>
          {linked.length > MOST_NODES && (
            <span class="hint">
              The first {MOST_NODES} of {linked.length}
            </span>
          )}
          {idle.length > 0 && isMember.value && (
            <button type="button" onClick={() => call("start_tickets", { ids: idle }).catch(toastProblem)}>
              <Play size={13} /> Start all {idle.length}
            </button>
          )}
        </header>
        {ids.length ? (
          <div class="graph" style={{ width, height }}>
            <svg width={width} height={height} aria-hidden="true">
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="7"
                markerHeight="7"
                orient="auto"
              >
                <path d="M0 0 8 4 0 8z" />
              </marker>
              {edges.map(([from, to]) => (
                <polyline
                  key={`${from} ${to}`}
                  points={graph
                    .edge(String(from), String(to))
                    .points.map(({ x, y }: { x: number; y: number }) => `${x},${y}`)
                    .join(" ")}
                  marker-end="url(#arrow)"
                />
              ))}
            </svg>
            {shown.map((card) => {
              const { x = 0, y = 0 } = graph.node(String(card.id));
              return (
                <div
                  key={card.id}
                  class="card node"
                  style={{ left: x - WIDTH / 2, top: y - HEIGHT / 2, width: WIDTH, height: HEIGHT }}
                >
                  <button type="button" class="title" onClick={() => open({ name: "ticket", id: card.id })}>
                    #{card.id} {card.title}
                  </button>
                  <div class="badges">
                    {!card.activity && !card.proof && !card.blocked_reason && (
                      <span class="badge">{COLUMNS[card.column]}</span>
                    )}
                    <StateBadge card={card} />
                    <Outcome card={card} />
                  </div>
                </div>
              );
            })}
          </div>
        ) : (
          <div class="nothing">
            <Workflow size={30} />
            <p class="lead">
              No open ticket waits for another. Give one a “Comes after”, or have a goal split up.
            </p>
          </div>
        )}
      </section>
      <fieldset class="bare" disabled={!isMember.value}>
        <Chains />
      </fieldset>
    </main>
  );
}

import { ArrowUp, GripVertical, Play, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { StateBadge } from "../board/Badges";
import { ModelSelect } from "../settings/ModelSelect";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { makeSortable } from "../shared/sortable";
import { currentProject, projects, visibleCards } from "../state/board";
import { call } from "../state/connection";
import type { Card } from "../state/types";
import { TicketPicker } from "./TicketPicker";

function inOrder(members: Card[]): Card[] {
  const ordered: Card[] = [];
  for (let next = members.find(({ follows }) => !follows); next;) {
    const last: Card = next;
    ordered.push(last);
    next = members.find(({ follows }) => follows === last.id);
  }
  return ordered;
}

export function Chains() {
  const chains = Map.groupBy(
    visibleCards.value.filter(({ chain }) => chain),
    ({ chain }) => chain ?? "",
  );
  const [typed, setTyped] = useState("");
  const [begun, setBegun] = useState<string | null>(null);
  const open = [...chains].filter(
    ([name, members]) => name === begun || members.some(({ column }) => column !== "done"),
  );
  return (
    <aside class="stack" aria-label="Chains">
      <h1>Chains</h1>
      <p class="hint">Their tickets run in order, each on the one before, in one conversation.</p>
      {[...open, ...(begun && !chains.has(begun) ? [[begun, []] as [string, Card[]]] : [])].map(
        ([name, members]) => (
          <Chain key={name} name={name} steps={inOrder(members)} />
        ),
      )}
      <form
        class="row"
        onSubmit={(event) => {
          event.preventDefault();
          setBegun(typed.trim());
          setTyped("");
        }}
      >
        <input
          type="text"
          aria-label="Name of a new chain"
          placeholder="Name of a new chain"
          value={typed}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
        <button type="submit" disabled={!typed.trim()}>
          New chain
        </button>
      </form>
    </aside>
  );
}

function Chain({ name, steps }: { name: string; steps: Card[] }) {
  const { error, run, runInTurn } = useAction();
  const ids = steps.map(({ id }) => id);
  const arrange = (tickets: number[]) => runInTurn(() => call("set_chain", { name, tickets }));
  const move = useRef((_from: number, _to: number) => {});
  move.current = (from, to) => arrange(ids.toSpliced(from, 1).toSpliced(to, 0, ...ids.slice(from, from + 1)));
  const list = useRef<HTMLOListElement>(null);
  useLayoutEffect(() => {
    if (!list.current) return;
    return makeSortable(list.current, { handle: ".grip" }, ({ oldIndex = 0, newIndex = 0 }) => {
      if (oldIndex !== newIndex) move.current(oldIndex, newIndex);
    });
  }, []);
  return (
    <section class="chain" aria-label={`Chain ${name}`}>
      <header class="row">
        <h2>{name}</h2>
        {steps.some(({ column }) => column === "backlog" || column === "todo") && (
          <button type="button" onClick={() => run(() => call("start_tickets", { ids }))}>
            <Play size={13} /> Start the chain
          </button>
        )}
      </header>
      <ol ref={list}>
        {steps.map((card, index) => (
          <li key={card.id} data-ticket={card.id}>
            <GripVertical class="grip" size={15} />
            <span class="name">
              #{card.id} {card.title} <StateBadge card={card} />
            </span>
            <ModelSelect
              label={`Model of #${card.id}`}
              none="Usual model"
              value={card.model}
              onChange={(model) =>
                runInTurn(() => call("choose_for_ticket", { id: card.id, changes: { model } }))
              }
            />
            <button
              type="button"
              class="icon"
              aria-label={`Move #${card.id} up`}
              disabled={!index}
              onClick={() => move.current(index, index - 1)}
            >
              <ArrowUp size={13} />
            </button>
            <button
              type="button"
              class="icon"
              aria-label={`Take #${card.id} out`}
              onClick={() => arrange(ids.toSpliced(index, 1))}
            >
              <X size={13} />
            </button>
          </li>
        ))}
      </ol>
      <TicketPicker
        label="Add a step"
        project={steps[0]?.project ?? (currentProject.value ?? projects.value[0])?.name}
        except={({ chain, column }) => Boolean(chain) || column === "done"}
        onPick={(id) => arrange([...ids, id])}
      />
      <Problem text={error} />
    </section>
  );
}

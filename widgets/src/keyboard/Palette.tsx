import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { counted } from "../shared/format";
import { cards } from "../state/board";
import { titleMatcher } from "../state/filters";
import { open } from "../state/route";
import { type Card, COLUMNS } from "../state/types";
import { actions, perform, whyNot } from "./actions";
import "./keyboard.css";

const MOST_TICKETS = 20;

function entriesFor(text: string, tickets: Card[]) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const commands = actions()
    .filter(
      (action) =>
        !whyNot(action, tickets) && words.every((word) => action.label.toLowerCase().includes(word)),
    )
    .filter(({ label }) => !(words.length && /^(Move to|Priority)…/.test(label)))
    .map((action) => ({
      label: action.label,
      aside: action.key && <kbd>{action.key}</kbd>,
      run: () => perform(action, tickets),
    }));
  const found = (words.length ? [...cards.value.values()].filter(titleMatcher(text)) : [])
    .sort((a, b) => Number(`${b.id}` === text.trim()) - Number(`${a.id}` === text.trim()) || b.id - a.id)
    .slice(0, MOST_TICKETS)
    .map(({ id, title, column, shelf }) => ({
      label: `#${id} ${title}`,
      aside: <span class="hint">{shelf ?? COLUMNS[column]}</span>,
      run: () => open({ name: "ticket", id }),
    }));
  return [...commands, ...found];
}

export function Palette({ initial = "", tickets }: { initial?: string; tickets: Card[] }) {
  const [text, setText] = useState(initial);
  const [place, setPlace] = useState(0);
  const [id, list] = [useId(), useRef<HTMLDivElement>(null)];
  const entries = entriesFor(text, tickets);
  const choose = (index: number) => {
    if (!entries[index]) return;
    open(null);
    entries[index].run();
  };
  useLayoutEffect(() => list.current?.children[place]?.scrollIntoView({ block: "nearest" }), [place, text]);
  const subject =
    tickets.length > 1
      ? counted(tickets.length, "ticket")
      : tickets[0] && `#${tickets[0].id} ${tickets[0].title}`;
  return (
    <Dialog shape="palette" title={subject ?? "Commands"} label="Commands">
      <input
        type="text"
        role="combobox"
        aria-label="Command or ticket"
        aria-expanded={entries.length > 0}
        aria-controls={id}
        aria-activedescendant={entries.length ? `${id}-${place}` : undefined}
        placeholder="Type a command, or find a ticket"
        autocomplete="off"
        data-first
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setPlace(0);
        }}
        onKeyDown={(event) => {
          const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
          if (event.isComposing || (!by && event.key !== "Enter")) return;
          event.preventDefault();
          if (by) setPlace((place + by + entries.length) % entries.length || 0);
          else choose(place);
        }}
      />
      <div ref={list} id={id} role="listbox" aria-label="Matches" hidden={!entries.length}>
        {entries.map(({ label, aside }, index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: the box above takes the keys
          <div
            key={label}
            id={`${id}-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === place}
            onClick={() => choose(index)}
            onPointerMove={() => setPlace(index)}
          >
            <span>{label}</span>
            {aside}
          </div>
        ))}
      </div>
      {!entries.length && <p class="hint">No command or ticket matches.</p>}
    </Dialog>
  );
}

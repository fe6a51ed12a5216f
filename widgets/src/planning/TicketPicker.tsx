import { useState } from "preact/hooks";
import { cards } from "../state/board";
import type { Card } from "../state/types";

const SHOWN = 6;

interface Props {
  label: string;
  project: string | undefined;
  except: (card: Card) => boolean;
  onPick: (id: number) => void;
}

export function TicketPicker({ label, project, except, onPick }: Props) {
  const [typed, setTyped] = useState("");
  const wanted = typed.trim().toLowerCase().replace(/^#/, "");
  const isOffered = (card: Card) => card.project === project && card.purpose === "build" && !except(card);
  const found = !wanted
    ? []
    : [...cards.value.values()]
        .filter(({ shelf }) => !shelf)
        .filter((card) => isOffered(card) && `${card.id} ${card.title}`.toLowerCase().includes(wanted))
        .sort((a, b) => Number(String(b.id) === wanted) - Number(String(a.id) === wanted) || b.id - a.id)
        .slice(0, SHOWN);
  const pick = (card: Card | undefined) => {
    if (!card) return;
    setTyped("");
    onPick(card.id);
  };
  return (
    <div class="picker">
      <input
        type="text"
        aria-label={label}
        placeholder={`${label}: type its number or title`}
        value={typed}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          pick(found[0]);
        }}
      />
      {found.map((card) => (
        <button key={card.id} type="button" class="quiet" onClick={() => pick(card)}>
          #{card.id} {card.title}
        </button>
      ))}
      {wanted && !found.length && <p class="hint">No other ticket of {project} matches.</p>}
    </div>
  );
}

import { X } from "lucide-preact";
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

interface AfterProps {
  own?: number;
  project: string | undefined;
  after: number[];
  onChange: (after: number[]) => void;
}

export function After({ own, project, after, onChange }: AfterProps) {
  return (
    <div class="stack tight">
      <div class="badges">
        {after.map((id) => (
          <span key={id} class="chip">
            <span>
              After #{id} {cards.value.get(id)?.title}
            </span>
            <button
              type="button"
              class="icon"
              aria-label={`Do not wait for #${id}`}
              onClick={() => onChange(after.filter((each) => each !== id))}
            >
              <X size={12} />
            </button>
          </span>
        ))}
      </div>
      <TicketPicker
        label="Comes after"
        project={project}
        except={({ id }) => id === own || after.includes(id)}
        onPick={(id) => onChange([...after, id])}
      />
    </div>
  );
}

import { X } from "lucide-preact";
import { cards } from "../state/board";
import { TicketPicker } from "./TicketPicker";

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

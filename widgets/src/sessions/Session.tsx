import { BookOpen } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { Outcome, StateBadge } from "../board/Badges";
import { RunControls } from "../board/RunControls";
import { openNotebook } from "../state/notebooks";
import type { Card } from "../state/types";

interface Props {
  card: Card;
  title?: string;
  actions?: ComponentChildren;
  /** False for a run that a later one has replaced. */
  isLatest?: boolean;
  children: ComponentChildren;
}

export function Session({ card, title = card.title, actions, isLatest = true, children }: Props) {
  return (
    <section class="session" aria-label={title}>
      <header>
        <h1>{title}</h1>
        {isLatest ? (
          <>
            <StateBadge card={card} />
            <Outcome card={card} />
            <RunControls card={card} />
          </>
        ) : (
          <span class="badge">An earlier run</span>
        )}
        <span class="row last">{actions}</span>
      </header>
      {children}
    </section>
  );
}

export function NotebookButton({ card: { run_id: run } }: { card: Card }) {
  return run ? (
    <button type="button" class="quiet" onClick={() => openNotebook("run", { run })}>
      <BookOpen size={14} /> Notebook
    </button>
  ) : null;
}

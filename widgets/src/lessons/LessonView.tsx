import { Pencil, Pin, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { Problem } from "../shared/Field";
import { hasDraft, useAction } from "../shared/hooks";
import { WithCode } from "../shared/Markdown";
import { SafeLink } from "../shared/SafeLink";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import type { Lesson } from "../state/review-types";
import { open } from "../state/route";
import { LessonForm } from "./LessonForm";

export function LessonView({ lesson, successor }: { lesson: Lesson; successor?: Lesson }) {
  const { id, text, topics, pinned } = lesson;
  const [mode, setMode] = useState<"reading" | "editing" | "deleting">(
    hasDraft(`lesson-${id}`) ? "editing" : "reading",
  );
  const { error, run } = useAction();
  const edit = (changes: object) => call("edit_lesson", { id, ...changes });
  if (mode === "editing")
    return (
      <LessonForm
        name={`lesson-${id}`}
        initial={{ text, topics }}
        onSave={edit}
        onClose={() => setMode("reading")}
      />
    );
  return (
    <article class={`lesson ${lesson.replaced_by ? "replaced" : ""}`}>
      <p class="text">
        <WithCode text={text} />
      </p>
      <div class="row tools" hidden={!isMember.value}>
        {mode === "deleting" ? (
          <>
            <button type="button" class="danger" onClick={() => run(() => call("delete_lesson", { id }))}>
              Delete for good
            </button>
            <button type="button" class="quiet" onClick={() => setMode("reading")}>
              Keep
            </button>
          </>
        ) : (
          <>
            {lesson.replaced_by ? (
              <button type="button" class="quiet" onClick={() => run(() => edit({ restore: true }))}>
                Restore
              </button>
            ) : (
              <button
                type="button"
                class="icon"
                aria-label="Pin"
                aria-pressed={pinned}
                title="Pinned lessons go to every ticket"
                onClick={() => run(() => edit({ pinned: !pinned }))}
              >
                <Pin size={14} />
              </button>
            )}
            <button type="button" class="icon" aria-label="Edit" onClick={() => setMode("editing")}>
              <Pencil size={14} />
            </button>
            <button type="button" class="icon danger" aria-label="Delete" onClick={() => setMode("deleting")}>
              <Trash2 size={14} />
            </button>
          </>
        )}
      </div>
      <div class="about hint">
        {successor && <p>Replaced by: {successor.text}</p>}
        <p>{topics ? `Topics: ${topics}` : "Bears on every change"}</p>
        {lesson.sources.map(({ author, quote, ticket_id: ticket, url }) => (
          <p key={`${url} ${quote}`}>
            From <SafeLink to={url}>{author}</SafeLink>
            {ticket && (
              <>
                {" on "}
                <button type="button" class="link" onClick={() => open({ name: "ticket", id: ticket })}>
                  #{ticket}
                </button>
              </>
            )}
            {quote && `: “${quote}”`}
          </p>
        ))}
        <Problem text={error} />
      </div>
    </article>
  );
}

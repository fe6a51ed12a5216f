import { ChevronDown, ChevronRight, Plus } from "lucide-preact";
import { Fragment } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { TONES } from "../sessions/Output";
import { Composer } from "../shared/Composer";
import { Problem } from "../shared/Field";
import { hasDraft } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { call } from "../state/connection";
import type { ChangedFile, Diff, DiffLine } from "../state/review-types";
import { type Thread, ThreadView } from "./ThreadView";

const FOLDED_FROM_LINES = 1500;
const STATUSES: Record<string, string> = { A: "new", D: "deleted" };

export interface Subject {
  id: number;
  revision: number | null;
  diff: Diff;
  canComment: boolean;
}

interface Props {
  subject: Subject;
  file: ChangedFile;
  threads: Thread[];
}

export function FileDiff({ subject, file, threads }: Props) {
  const size = file.added + file.removed;
  const [isOpen, setOpen] = useState(size < FOLDED_FROM_LINES);
  const [isNear, setNear] = useState(false);
  const box = useRef<HTMLElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((each) => each.isIntersecting) && setNear(true),
      {
        root: box.current?.closest(".files"),
        rootMargin: "600px",
      },
    );
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, []);
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <section ref={box} class="file-diff" aria-label={file.path}>
      <button type="button" class="file-name" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Chevron size={14} />
        <span class="mono">
          {file.old_path === file.path ? file.path : `${file.old_path} → ${file.path}`}
        </span>
        {STATUSES[file.status] && <span class="badge">{STATUSES[file.status]}</span>}
        <span class="added">+{file.added}</span>
        <span class="removed">−{file.removed}</span>
      </button>
      {isOpen &&
        (size === 0 ? (
          <p class="hint">{file.binary ? "A binary file." : "No line has changed."}</p>
        ) : isNear ? (
          <Page subject={subject} file={file} threads={threads} start={0} />
        ) : (
          <div style={{ height: Math.min(size, 40) * 20 }} />
        ))}
    </section>
  );
}

function Page({ start, ...props }: Props & { start: number }) {
  const { subject, file, threads } = props;
  const { id, diff } = subject;
  const { value, error } = useFetched<{ lines: DiffLine[]; total: number }>("show_file_diff", {
    ...{ id, old: diff.old, new: diff.new },
    ...{ path: file.path, old_path: file.old_path, start },
  });
  const [hasMore, setMore] = useState(false);
  const [commentingOn, setCommentingOn] = useState<DiffLine | null>();
  if (!value)
    return error ? (
      <Problem text={error} />
    ) : (
      <div style={{ height: Math.min(file.added + file.removed, 40) * 20 }} />
    );
  const end = start + value.lines.length;
  return (
    <>
      {value.lines.map((row) => {
        const [sign, old, now, spans] = row;
        const place = { path: file.path, side: now ? "new" : "old", line: now ?? old };
        const draftName = `comment-${id}-${Object.values(place)}`;
        return (
          <Fragment key={sign === "@" ? spans[0]?.[1] : `${old} ${now}`}>
            <div class={`diff-line ${TONES[sign] ?? ""}`}>
              <span class="number">{old}</span>
              <span class="number">{now}</span>
              <span class="sign">{sign === "@" ? "" : sign}</span>
              <span class="code">
                {spans.map(([style, text]) => (style ? <span class={style}>{text}</span> : text))}
              </span>
              {subject.canComment && place.line && (
                <button
                  type="button"
                  aria-label={`Comment on ${place.side} line ${place.line}`}
                  onClick={() => setCommentingOn(row)}
                >
                  <Plus size={13} />
                </button>
              )}
            </div>
            {threads
              .filter((thread) => isAbout(thread, row))
              .map((thread) => (
                <ThreadView key={thread[0].thread} id={id} thread={thread} />
              ))}
            {(commentingOn === row || (commentingOn === undefined && hasDraft(draftName))) && (
              <Composer
                name={draftName}
                label="Comment on this line"
                action="Add comment"
                onSend={(body) => call("add_comment", { id, body, revision: subject.revision, ...place })}
                onClose={() => setCommentingOn(null)}
              />
            )}
          </Fragment>
        );
      })}
      {end < value.total &&
        (hasMore ? (
          <Page {...props} start={end} />
        ) : (
          <button type="button" class="link more" onClick={() => setMore(true)}>
            Show more ({(value.total - end).toLocaleString()} lines left)
          </button>
        ))}
    </>
  );
}

/** Numbers shift between revisions, so the line must also read as it did. */
function isAbout([{ line, side, hunk }]: Thread, [, old, now, spans]: DiffLine): boolean {
  if (!line || line !== (side === "new" ? now : old)) return false;
  return (
    hunk?.split("\n").at(-1)?.slice(1).trimEnd() ===
    spans
      .map(([, text]) => text)
      .join("")
      .trimEnd()
  );
}

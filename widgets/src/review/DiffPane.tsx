import { useState } from "preact/hooks";
import { Problem } from "../shared/Field";
import { counted } from "../shared/format";
import { Markdown } from "../shared/Markdown";
import { useFetched } from "../shared/useFetched";
import { isMember } from "../state/board";
import type { Diff, Published } from "../state/review-types";
import type { Ticket } from "../state/types";
import { FileDiff } from "./FileDiff";
import type { Thread } from "./ThreadView";

const PAGE = 50;
const CAUSES: Record<Published["cause"], string> = {
  first: "First push",
  comments: "comments",
  request: "your request",
  by_hand: "changes by hand",
  ci: "failed CI",
  conflict: "a conflict",
  stack: "a change below it",
  update: "run again",
};

export function DiffPane({ ticket, threads }: { ticket: Ticket; threads: Thread[] }) {
  const { id, review, published, revision_under_way: underWay } = ticket;
  const isKnown = (number: number | null) =>
    number === underWay || published.some((each) => each.number === number);
  const [chosen, setChosen] = useState<number | null>(null);
  const revision = isKnown(chosen) ? chosen : null;
  const [filter, setFilter] = useState("");
  const [drawn, setDrawn] = useState(PAGE);
  const version = [review?.head, ticket.stage, ticket.cycle, ticket.activity].join();
  const { value: diff, error } = useFetched<Diff>("show_diff", { id, revision }, version);
  const files = diff?.files.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase())) ?? [];
  const shown = published.find(({ number }) => number === revision);
  const total = (side: "added" | "removed") =>
    files.reduce((sum, file) => sum + file[side], 0).toLocaleString();
  const byPath = Map.groupBy(threads, ([{ path }]) => path);
  const canComment = isMember.value && Boolean(review) && review?.state !== "merged";
  return (
    <div class="diff-pane">
      <div class="row toolbar">
        <select
          aria-label="Revision"
          value={revision ?? ""}
          onChange={({ currentTarget: { value } }) => setChosen(value ? Number(value) : null)}
        >
          <option value="">{review ? "The whole change" : "Work so far, not pushed"}</option>
          {(published.length > 1 || underWay) &&
            published.map(({ number, cause, commit }) => (
              <option key={number} value={number}>
                {number ? `Revision ${number}: ` : ""}
                {CAUSES[cause]} ({commit.slice(0, 7)})
              </option>
            ))}
          {underWay && underWay !== published.at(-1)?.number && (
            <option value={underWay}>Revision {underWay}: not pushed</option>
          )}
        </select>
        <input
          type="search"
          aria-label="Filter files"
          placeholder="Filter files"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
        {diff && (
          <span class="totals">
            {counted(files.length, "file")} <span class="added">+{total("added")}</span>{" "}
            <span class="removed">−{total("removed")}</span>
          </span>
        )}
      </div>
      <div
        class="files"
        onScroll={({ currentTarget: { scrollTop, clientHeight, scrollHeight } }) => {
          if (drawn < files.length && scrollTop + 2 * clientHeight > scrollHeight) setDrawn(drawn + PAGE);
        }}
      >
        <Problem text={error} />
        {shown?.summary && (
          <div class="revision-summary">
            {shown.request && <blockquote>{shown.request}</blockquote>}
            <Markdown text={shown.summary} />
          </div>
        )}
        {diff && !files.length && <p class="hint">{filter ? "No file matches." : "No file was changed."}</p>}
        {diff &&
          files
            .slice(0, drawn)
            .map((file) => (
              <FileDiff
                key={file.path}
                subject={{ id, revision, diff, canComment }}
                file={file}
                threads={byPath.get(file.path) ?? []}
              />
            ))}
      </div>
    </div>
  );
}

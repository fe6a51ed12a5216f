import { TriangleAlert } from "lucide-preact";
import { useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { Select } from "../shared/Select";
import { call } from "../state/connection";
import { open } from "../state/route";
import { useTicket } from "../ticket/useTicket";

const ON_GITHUB = {
  "": "As I last did on GitHub",
  merge: "Merge commit",
  squash: "Squash",
  rebase: "Rebase",
};
const BY_GIT = { "": "Keep its commits", squash: "Squash" };

export function MergeDialog({ id }: { id: number }) {
  const ticket = useTicket(id);
  const [method, setMethod] = useState("");
  const { busy, error, run, submit } = useAction();
  const review = ticket?.review;
  const act = async (command: string, args: object) => {
    await call(command, { id, ...args });
    open(null);
  };
  const merge = () =>
    act("merge_ticket", {
      method: method || null,
      anyway: Boolean(ticket?.doubts.length),
      head: review?.head,
    });
  return (
    <Dialog title={`Merge #${id}`} label="Merge">
      {ticket && review && (
        <form class="stack" onSubmit={submit(merge)}>
          <p>
            <b>{ticket.title}</b>
            <br />
            <code>{ticket.branch}</code> at <code>{review.head.slice(0, 7)}</code> goes into{" "}
            <code>{review.base}</code>
            {ticket.pr_url
              ? " on GitHub."
              : ". If your checkout is on that branch, it must have no uncommitted changes."}
          </p>
          {ticket.evidence && <p class="hint">{ticket.evidence.headline}</p>}
          {ticket.doubts.length > 0 && (
            <div class="doubts box warn">
              <TriangleAlert size={15} />
              <ul>
                {ticket.doubts.map((doubt) => (
                  <li key={doubt}>
                    {doubt.replace(/^(it|its|a) /, (word) => word[0]?.toUpperCase() + word.slice(1))}.
                  </li>
                ))}
              </ul>
            </div>
          )}
          <Problem text={ticket.unmergeable ?? error} />
          <footer>
            <Select
              class="apart"
              label="Method"
              value={method}
              options={Object.entries(ticket.pr_url ? ON_GITHUB : BY_GIT)}
              onChange={setMethod}
            />
            {(review.behind || review.head !== review.proven) && (
              <button type="button" onClick={() => run(() => act("move_ticket", { column: "in_progress" }))}>
                Update and prove again
              </button>
            )}
            <button type="submit" class="primary" disabled={busy || Boolean(ticket.unmergeable)}>
              {ticket.doubts.length ? "Merge anyway" : `Merge into ${review.base}`}
            </button>
          </footer>
        </form>
      )}
    </Dialog>
  );
}

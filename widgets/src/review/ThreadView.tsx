import { useState } from "preact/hooks";
import { toastProblem } from "../app/Toasts";
import { Clipped } from "../sessions/Output";
import { Composer } from "../shared/Composer";
import { clock } from "../shared/format";
import { hasDraft } from "../shared/hooks";
import { Markdown } from "../shared/Markdown";
import { SafeLink } from "../shared/SafeLink";
import { isMember } from "../state/board";
import { call } from "../state/connection";
import type { Comment } from "../state/review-types";

export type Thread = [Comment, ...Comment[]];

export function threadsOf(comments: Comment[]): Thread[] {
  return [...Map.groupBy(comments, (comment) => comment.thread).values()] as Thread[];
}

export const isOpen = (thread: Thread) =>
  thread.some(({ state }) => state === "waiting" || state === "stranger");

export function ThreadView({ id, thread, withPlace }: { id: number; thread: Thread; withPlace?: boolean }) {
  const [first] = thread;
  const [isReplying, setReplying] = useState(hasDraft(`comment-${id}-${first.thread}`));
  return (
    <article class={`thread ${isOpen(thread) ? "open" : ""}`} data-thread={first.thread}>
      {withPlace && first.path && (
        <header>
          <span class="mono">
            {first.path}
            {first.line && `:${first.line}`}
            {first.outdated && " (outdated)"}
          </span>
          {first.hunk && <pre>{first.hunk.split("\n").at(-1)}</pre>}
        </header>
      )}
      {thread.map((comment) => (
        <CommentView key={comment.id} id={id} comment={comment} />
      ))}
      {first.origin === "board" &&
        isMember.value &&
        (isReplying ? (
          <Composer
            name={`comment-${id}-${first.thread}`}
            label="Reply"
            action="Add comment"
            onSend={(body) => call("add_comment", { id, body, thread: first.thread })}
            onClose={() => setReplying(false)}
          />
        ) : (
          <button type="button" class="link" onClick={() => setReplying(true)}>
            Reply
          </button>
        ))}
    </article>
  );
}

function CommentView({ id, comment }: { id: number; comment: Comment }) {
  const { state, body } = comment;
  const decide = (label: string, decision: string | null) =>
    isMember.value && (
      <button
        type="button"
        class="link"
        onClick={() =>
          call("decide_comment", { id, comment: comment.id, decision, body }).catch(toastProblem)
        }
      >
        {label}
      </button>
    );
  const badge = {
    waiting: ["warn", "Unresolved"],
    stranger: ["", "No write access"],
    taken: ["", `In revision ${comment.taken_in}`],
    resolved: ["", "Resolved"],
    dismissed: ["", "Dismissed"],
    reply: null,
  }[state];
  return (
    <div class={`comment ${state}`}>
      <div class="byline">
        <b>{comment.author}</b>
        <SafeLink to={comment.url}>{clock(comment.at)}</SafeLink>
        {badge && <span class={`badge ${badge[0]}`}>{badge[1]}</span>}
        {state === "stranger" && decide("Accept", "accepted")}
        {(state === "stranger" || state === "waiting") && decide("Dismiss", "dismissed")}
        {state === "dismissed" && decide("Undo", null)}
      </div>
      {/* Markdown can hide text, and whoever accepts a comment must see all that the agent would. */}
      <Clipped
        text={body}
        draw={(part) => (state === "stranger" ? <pre>{part}</pre> : <Markdown text={part} />)}
      />
    </div>
  );
}

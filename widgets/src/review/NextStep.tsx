import { GitMerge, GitPullRequestCreate } from "lucide-preact";
import { isMember } from "../state/board";
import { open } from "../state/route";
import type { Card } from "../state/types";

/** Merge, or open the pull request that must come first. */
export function NextStep({ card }: { card: Card }) {
  const { id, review } = card;
  if (!review || card.activity || card.cancelled || card.taken_by || !isMember.value) return null;
  if (review.state === "ready")
    return (
      <button type="button" onClick={() => open({ name: "open-pull", id })}>
        <GitPullRequestCreate size={13} /> Open PR
      </button>
    );
  return review.state === "open" || review.state === "branch" ? (
    <button type="button" onClick={() => open({ name: "merge", id })}>
      <GitMerge size={13} /> Merge
    </button>
  ) : null;
}

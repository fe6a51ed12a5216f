import {
  Check,
  CircleDashed,
  CircleX,
  CloudOff,
  GitCommitHorizontal,
  GitCompareArrows,
  type LucideIcon,
  MessageSquare,
  MessageSquareDashed,
  MessageSquareWarning,
  ThumbsUp,
} from "lucide-preact";
import { counted, numbers } from "../shared/format";
import type { Review } from "../state/review-types";

type Badge = [Icon: LucideIcon, tone: string, text: string, detail?: string];

const CI: Record<string, Badge> = {
  passed: [Check, "good", "CI passed"],
  failed: [CircleX, "bad", "CI failed"],
  pending: [CircleDashed, "", "CI running"],
};
const APPROVALS: Record<string, Badge> = {
  approved: [ThumbsUp, "good", "Approved"],
  changes_requested: [MessageSquareWarning, "warn", "Changes requested"],
};

export function ReviewBadges({ review }: { review: Review | null }) {
  if (!review || review.state === "merged") return null;
  const { waiting = 0, from_strangers: strangers = 0, conflicts = [], collides_with: others = [] } = review;
  const badges: (Badge | false | undefined)[] = [
    APPROVALS[review.approval ?? ""],
    CI[review.ci ?? ""],
    waiting > 0 && [MessageSquare, "warn", counted(waiting, "comment")],
    strangers > 0 && [
      MessageSquareDashed,
      "",
      `${strangers} from outside`,
      "Acted on only if you accept them",
    ],
    review.unsubmitted && [
      MessageSquareDashed,
      "warn",
      "Submit your review",
      "Felix does not act on its drafts",
    ],
    conflicts.length > 0 && [GitCompareArrows, "bad", `Conflicts with ${review.base}`, conflicts.join(", ")],
    others.length > 0 && [GitCompareArrows, "warn", `Conflicts with ${numbers(others)}`],
    review.head !== review.proven && [
      GitCommitHorizontal,
      "warn",
      "Unproven commits",
      "Someone else has pushed",
    ],
    Boolean(review.problem) && [CloudOff, "warn", "May be out of date", review.problem ?? ""],
  ];
  return (
    <>
      {badges
        .filter((badge) => !!badge)
        .map(([Icon, tone, text, detail]) => (
          <span key={text} class={`badge ${tone}`} title={detail}>
            <Icon size={12} /> {text}
          </span>
        ))}
    </>
  );
}

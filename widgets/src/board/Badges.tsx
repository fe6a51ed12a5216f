import {
  Ban,
  CirclePause,
  Clock,
  Flag,
  GitBranch,
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  Hand,
  LoaderCircle,
  MessageCircleQuestion,
  OctagonAlert,
  ShieldCheck,
  ShieldQuestion,
  SquareTerminal,
  Wrench,
} from "lucide-preact";
import { clock, stageName } from "../shared/format";
import { me } from "../state/board";
import type { Card, Proof } from "../state/types";

const PROOFS: Record<Proof, string> = {
  proven: "Proven",
  by_status: "Proven by exit status",
  stale: "Edited since its run",
  preserved: "Tests still pass",
  partly: "Partly proven",
  unproven: "Not proven by tests",
};

function place(card: Card): string {
  const stage = stageName(card.stage ?? "prepare");
  return (card.stage === "implement" && card.cycle) || (card.stage === "revise" && card.cycle > 1)
    ? `${stage}, cycle ${card.cycle}`
    : stage;
}

function describe(card: Card) {
  if (card.purpose === "ops") {
    if (card.stage) return { Icon: LoaderCircle, tone: "live", text: stageName(card.stage) };
    const tone = { fixed: "good", "not fixed": "bad", "partly fixed": "warn" }[card.notice ?? ""] ?? "";
    return { Icon: Wrench, tone, text: `Ops: ${card.notice ?? "no verdict"}` };
  }
  if (card.taken_by)
    return {
      Icon: SquareTerminal,
      tone: "warn",
      text: `With ${card.taken_by === me.value?.name ? "you" : card.taken_by}`,
    };
  if (card.cancelled) return { Icon: Ban, tone: "", text: "Cancelled" };
  if (card.activity === "running") return { Icon: LoaderCircle, tone: "live", text: place(card) };
  if (card.activity === "queued") return { Icon: Clock, tone: "", text: "Queued" };
  if (card.stage === "race" && card.activity === "approval")
    return { Icon: Flag, tone: "warn", text: "Needs your pick" };
  if (card.stage === "race" && card.activity === "waiting")
    return { Icon: Flag, tone: "live", text: "Racing" };
  if (card.entry?.passed) return { Icon: ShieldCheck, tone: "good", text: "Passed" };
  if (card.activity === "approval") return { Icon: Hand, tone: "warn", text: "Needs approval" };
  if (card.blocked_kind === "question")
    return { Icon: MessageCircleQuestion, tone: "bad", text: `Question at ${card.stage}` };
  if (card.activity === "waiting") return { Icon: Clock, tone: "warn", text: "Waiting" };
  if (card.paused_until)
    return { Icon: CirclePause, tone: "warn", text: `Paused until ${clock(card.paused_until)}` };
  if (card.activity === "paused")
    return { Icon: CirclePause, tone: "warn", text: `Paused at ${card.stage ?? "prepare"}` };
  if (card.blocked_reason)
    return { Icon: OctagonAlert, tone: "bad", text: `Blocked at ${card.stage ?? "prepare"}` };
  if (card.proof) {
    const holds = ["proven", "by_status", "preserved"].includes(card.proof);
    return {
      Icon: holds ? ShieldCheck : ShieldQuestion,
      tone: holds ? "good" : "warn",
      text: PROOFS[card.proof],
    };
  }
  if (card.stage && card.column !== "done")
    return { Icon: CirclePause, tone: "", text: `Stopped at ${card.stage}` };
  return null;
}

export function StateBadge({ card }: { card: Card }) {
  const state = describe(card);
  return (
    state && (
      <span class={`badge ${state.tone}`}>
        <state.Icon size={12} /> {state.text}
      </span>
    )
  );
}

/** Where the finished work is. */
export function Outcome({ card }: { card: Card }) {
  const { state, draft } = card.review ?? {};
  if (card.pr_url && /^https?:/.test(card.pr_url)) {
    const [Icon, tone, word] =
      state === "merged"
        ? [GitMerge, "good", " merged"]
        : state === "closed"
          ? [GitPullRequestClosed, "bad", " closed"]
          : draft
            ? [GitPullRequestDraft, "", " draft"]
            : [GitPullRequest, "", ""];
    return (
      <a class={`badge link ${tone}`} href={card.pr_url} target="_blank" rel="noreferrer">
        <Icon size={12} /> PR #{card.pr_url.split("/").pop()}
        {word}
      </a>
    );
  }
  if (!card.review) return null;
  const [Icon, tone, text] = state === "merged" ? [GitMerge, "good", "Merged"] : [GitBranch, "", "Pushed"];
  return (
    <span class={`badge ${tone}`} title={card.branch ?? ""}>
      <Icon size={12} /> {text}
    </span>
  );
}

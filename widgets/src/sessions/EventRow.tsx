import {
  ChevronDown,
  ChevronRight,
  CircleAlert,
  CircleCheck,
  CirclePause,
  CircleX,
  FileText,
  FlaskConical,
  GitMerge,
  GitPullRequest,
  GraduationCap,
  Info,
  type LucideIcon,
  MessageSquare,
  OctagonAlert,
  Pencil,
  RefreshCw,
  Search,
} from "lucide-preact";
import type { ComponentChildren } from "preact";
import { memo } from "preact/compat";
import { clock, stageName } from "../shared/format";
import { Markdown, WithCode } from "../shared/Markdown";
import { SafeLink } from "../shared/SafeLink";
import type { RunEvent } from "../state/types";
import { Clipped, Patch, Terminal } from "./Output";

interface Props {
  event: RunEvent;
  /** The way on is drawn in this row's place. */
  isSuperseded: boolean;
  isFolded: boolean;
  onFold: (id: number) => void;
  onShowInPlace?: (id: number) => void;
}

export const EventRow = memo(({ event, isSuperseded, isFolded, onFold, onShowInPlace }: Props) => {
  const { id, kind } = event;
  if (isSuperseded || (!onShowInPlace && (kind === "cost" || kind === "started"))) return null;
  const Chevron = isFolded ? ChevronRight : ChevronDown;
  return (
    <div class={`event ${kind}`} data-event={id}>
      {(kind === "stage" || kind === "command") && (
        <button
          type="button"
          class="icon fold"
          aria-label={`Fold this ${kind}`}
          aria-pressed={isFolded}
          onClick={() => onFold(id)}
        >
          <Chevron size={14} />
        </button>
      )}
      <Body event={event} />
      {onShowInPlace && (
        <button type="button" class="in-place" onClick={() => onShowInPlace(id)}>
          Show in place
        </button>
      )}
    </div>
  );
});

function Body({ event }: { event: RunEvent }) {
  const { kind, text, data } = event;
  switch (kind) {
    case "stage":
      return (
        <h2>
          {stageName(text)}
          {(text === "implement" || (text === "revise" && event.cycle > 1)) && `, cycle ${event.cycle}`}
          <time>{clock(event.at)}</time>
        </h2>
      );
    case "prompt":
      return (
        <details>
          <summary>Prompt</summary>
          <Clipped text={text} draw={(part) => <pre>{part}</pre>} />
        </details>
      );
    case "thinking":
    case "text":
    case "report":
      return <Clipped text={text} draw={(part) => <Markdown text={part} />} />;
    case "read":
      return (
        <Line icon={FileText}>
          Read <code>{text}</code>
        </Line>
      );
    case "search":
      return (
        <Line icon={Search}>
          Searched for <code>{text}</code>
        </Line>
      );
    case "edit":
      return (
        <>
          <Line icon={Pencil}>
            {data.tool === "Write" ? "Wrote" : "Edited"} <code>{text}</code>{" "}
            <span class="added">+{data.added}</span> <span class="removed">−{data.removed}</span>
          </Line>
          <Patch patch={data.patch ?? ""} />
        </>
      );
    case "command":
      return (
        <>
          <pre>$ {text}</pre>
          <span class="by">{data.by === "felix" ? "run by Felix" : "run by the agent"}</span>
        </>
      );
    case "output":
      return <Clipped text={text} draw={(part) => <Terminal text={part} />} />;
    case "exit":
      return (
        <span
          class={data.ok ? "" : "removed"}
        >{`${data.ok ? "Finished" : stageName(text)} · ${data.seconds} s`}</span>
      );
    default:
      return <Notice event={event} />;
  }
}

const NOTICES: Record<string, [LucideIcon, string]> = {
  check: [FlaskConical, ""],
  tool_error: [CircleAlert, "warn"],
  reply: [MessageSquare, "box"],
  paused: [CirclePause, "box warn"],
  stopped: [CirclePause, "box"],
  blocked: [OctagonAlert, "box bad"],
  waiting: [CirclePause, "box warn"],
  approval: [CirclePause, "box warn"],
  accepted: [CircleCheck, "box good"],
  revision: [RefreshCw, "box"],
  lessons: [GraduationCap, ""],
  merged: [GitMerge, "box good"],
  published: [GitPullRequest, "box good"],
};

function Notice({ event: { kind, text, data } }: { event: RunEvent }) {
  const verdict: [LucideIcon, string] =
    data.ok === false ? [CircleX, "box bad"] : data.ok ? [CircleCheck, "box good"] : [Info, "box warn"];
  const [icon, tone] = kind === "verdict" ? verdict : (NOTICES[kind] ?? [Info, ""]);
  const speaker = !data.by || data.by === "you" ? "You" : data.by;
  const lead = { reply: `${speaker} said: `, blocked: "Blocked: ", tool_error: `${data.tool}: ` }[kind];
  return (
    <Line icon={icon} tone={tone}>
      {lead && <b>{lead}</b>}
      {data.url ? <SafeLink to={data.url}>{text}</SafeLink> : <WithCode text={text} />}
      {data.until && ` Waiting until ${clock(data.until)}.`}
    </Line>
  );
}

function Line({
  icon: Icon,
  tone,
  children,
}: {
  icon: LucideIcon;
  tone?: string;
  children: ComponentChildren;
}) {
  return (
    <p class={`line ${tone ?? ""}`}>
      <Icon size={14} />
      <span>{children}</span>
    </p>
  );
}

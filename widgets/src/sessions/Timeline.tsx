import { useState } from "preact/hooks";
import { clock, stageName } from "../shared/format";
import "./timeline.css";

export interface TimelineData {
  stages: { stage: string; cycle: number; start: number; seconds: number }[];
  marks: { lane: "tools" | "checks"; at: number; ok: boolean; text: string }[];
}

type Span = { since?: number; until?: number };

const LANES = { tools: "Tools", checks: "Checks" };
const SHORTEST_DRAG = 0.005;

/** The stages lie end to end, so days of waiting for a person take no room. */
function scaleOf(stages: TimelineData["stages"]) {
  const total = stages.reduce((sum, { seconds }) => sum + seconds, 0) || 1;
  const place = (at: number) =>
    stages.reduce((sum, { start, seconds }) => sum + Math.min(Math.max(at - start, 0), seconds), 0) / total;
  const stageAt = (share: number) => stages.findLast(({ start }) => place(start) <= share) ?? stages[0];
  const time = (share: number) => {
    const start = stageAt(share)?.start ?? 0;
    return start + (share - place(start)) * total;
  };
  return { total, place, stageAt, time };
}

interface Props {
  data: TimelineData;
  span: Span;
  onBrush: (span: Span) => void;
}

export function Timeline({ data, span, onBrush }: Props) {
  const { total, place, stageAt, time } = scaleOf(data.stages);
  const [drag, setDrag] = useState<[number, number] | null>(null);
  const shareOf = (event: PointerEvent) => {
    const { left, width } = (event.currentTarget as HTMLElement).getBoundingClientRect();
    return Math.min(Math.max((event.clientX - left) / width, 0), 1);
  };
  const finish = (event: PointerEvent) => {
    if (!drag) return;
    const [from, to] = [Math.min(drag[0], shareOf(event)), Math.max(drag[0], shareOf(event))];
    const stage = stageAt(from);
    setDrag(null);
    // Brushed to the very end, it goes on taking in what happens next.
    if (to - from >= SHORTEST_DRAG) onBrush({ since: time(from), until: to < 1 ? time(to) : undefined });
    else if (span.since || !stage) onBrush({ since: undefined, until: undefined });
    else
      onBrush({
        since: stage.start,
        until: stage === data.stages.at(-1) ? undefined : stage.start + stage.seconds,
      });
  };
  const brush = drag ?? (span.since ? [place(span.since), place(span.until ?? Infinity)] : null);
  const percent = (share: number) => `${100 * share}%`;
  return (
    <div class="timeline">
      <div class="lane-names">
        {["Stages", ...Object.values(LANES)].map((name) => (
          <span key={name}>{name}</span>
        ))}
      </div>
      <div
        class="lanes"
        role="img"
        aria-label="Timeline. Drag over it to filter the log."
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([shareOf(event), shareOf(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], shareOf(event)])}
        onPointerUp={finish}
        onPointerCancel={() => setDrag(null)}
      >
        <div class="lane">
          {data.stages.map(({ stage, start, seconds }) => (
            <span
              key={start}
              class={`visit ${stage}`}
              title={`${stageName(stage)}, at ${clock(start)}, for ${seconds.toFixed(1)} s`}
              style={{ left: percent(place(start)), width: percent(seconds / total) }}
            >
              {stageName(stage)}
            </span>
          ))}
        </div>
        {Object.keys(LANES).map((name) => (
          <div key={name} class={`lane ${name}`}>
            {data.marks
              .filter(({ lane }) => lane === name)
              .map(({ at, ok, text }) => (
                <i
                  key={`${at} ${ok}`}
                  class={ok ? "" : "failed"}
                  title={text}
                  style={{ left: percent(place(at)) }}
                />
              ))}
          </div>
        ))}
        {brush && (
          <div
            class="brush"
            style={{ left: percent(Math.min(...brush)), right: percent(1 - Math.max(...brush)) }}
          />
        )}
      </div>
    </div>
  );
}

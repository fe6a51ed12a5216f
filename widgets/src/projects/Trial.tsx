import { CircleCheck, LoaderCircle, OctagonAlert } from "lucide-preact";
import { WithCode } from "../shared/Markdown";
import { reveal } from "../shared/reveal";
import { trying } from "../state/board";

export interface TrialResult {
  problem: string | null;
  checks: { label: string; summary: string; hint: string | null }[];
}

export function Trial({ project, result }: { project: string; result: TrialResult | "running" }) {
  if (result === "running") {
    const command = trying.value?.project === project ? trying.value.command : null;
    return (
      <p class="notice" role="status" ref={reveal}>
        <LoaderCircle size={15} class="spin" />
        <span>Trying it in the sandbox. {command && <code>{command}</code>}</span>
      </p>
    );
  }
  const [reason, ...output] = (result.problem ?? "").split("\n\n");
  return (
    <div class={`trial box ${result.problem ? "bad" : "good"}`} role="status" ref={reveal}>
      {result.problem ? <OctagonAlert size={15} /> : <CircleCheck size={15} />}
      <div>
        <b>{result.problem ? "Tickets would block. " : "Ready for tickets."}</b>
        <WithCode text={reason ?? ""} />
        {output.length > 0 && <pre>{output.join("\n\n")}</pre>}
        {!result.problem &&
          result.checks.map(({ label, summary, hint }) => (
            <p key={label}>
              <code>{label}</code> {summary}. {hint}
            </p>
          ))}
      </div>
    </div>
  );
}

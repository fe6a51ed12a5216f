import { WithCode } from "../shared/Markdown";
import type { Evidence } from "../state/types";

export function EvidenceView({ evidence }: { evidence: Evidence }) {
  const listed = (what: string, names: string[]) =>
    names.length ? [`${what}: \`${names.join("`, `")}\``] : [];
  const remarks = [
    ...listed("Failing on the base branch", evidence.failing_on_base),
    ...listed("Flaky", evidence.flaky),
    ...evidence.retired.map(({ test, reason }) => `Removed on purpose: \`${test}\`: ${reason}`),
    ...listed("Other changes to tests or their configuration", evidence.other_test_changes),
    ...evidence.disclosures,
  ];
  return (
    <section class="evidence">
      <h3>Evidence</h3>
      <p>{evidence.headline}</p>
      {evidence.rows.length + evidence.checks.length > 0 && (
        <table>
          <thead>
            <tr>
              <th>#</th>
              <th>Test</th>
              <th>Before</th>
              <th>After</th>
            </tr>
          </thead>
          <tbody>
            {evidence.rows.map((row) => (
              <tr key={`${row.number} ${row.test}`}>
                <td title={row.criterion}>{row.number}</td>
                <td>
                  {row.test ? <span class="mono">{row.test}</span> : "Not proven by tests"}
                  {row.note && <p class="hint">{row.note}</p>}
                </td>
                <Result outcome={row.before} />
                <Result outcome={row.after} />
              </tr>
            ))}
            {evidence.checks.map((check) => (
              <tr key={check.label}>
                <td>All</td>
                <td class="mono">{check.label}</td>
                <td>{check.before}</td>
                <td>{check.after}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {remarks.map((remark) => (
        <p key={remark} class="hint">
          <WithCode text={remark} />
        </p>
      ))}
    </section>
  );
}

function Result({ outcome }: { outcome: string | null }) {
  return (
    <td>{outcome && <span class={`badge ${outcome === "passed" ? "good" : "bad"}`}>{outcome}</span>}</td>
  );
}

import { useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { download } from "../shared/download";
import { Problem } from "../shared/Field";
import { useAction } from "../shared/hooks";
import { Select } from "../shared/Select";
import { currentProject, projects } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";

export async function saveReport(name: string, options: object): Promise<void> {
  download(`felix-${name}.html`, await call<string>("make_report", options), "text/html");
}

export function ReportDialog() {
  const [chosen, setChosen] = useState({ project: currentProject.value?.name ?? "", since: "", until: "" });
  const { busy, error, submit } = useAction();
  const save = async () => {
    await saveReport("report", Object.fromEntries(Object.entries(chosen).filter(([, value]) => value)));
    open(null);
  };
  return (
    <Dialog title="Report" label="Report">
      <form class="stack" onSubmit={submit(save)}>
        <p class="hint">
          One HTML file with charts, which opens with no network. Leave the dates empty for all time.
        </p>
        <div class="row even">
          <label class="field">
            <span>Project</span>
            <Select
              value={chosen.project}
              options={[["", "All projects"], ...projects.value.map(({ name }) => name)]}
              onChange={(project) => setChosen({ ...chosen, project })}
            />
          </label>
          {(["since", "until"] as const).map((name) => (
            <label key={name} class="field">
              <span>{name === "since" ? "From" : "To"}</span>
              <input
                type="date"
                value={chosen[name]}
                onInput={(event) => setChosen({ ...chosen, [name]: event.currentTarget.value })}
              />
            </label>
          ))}
        </div>
        <Problem text={error} />
        <footer>
          <button type="submit" class="primary" disabled={busy}>
            {busy ? "Writing…" : "Download"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

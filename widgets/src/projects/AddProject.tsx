import { Dialog } from "../shared/Dialog";
import { Field, Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { cloning } from "../state/board";
import { call } from "../state/connection";
import { go, open } from "../state/route";
import type { Project } from "../state/types";

export function AddProject() {
  return (
    <Dialog title="Add a project" label="Add a project">
      <ProjectForm />
    </Dialog>
  );
}

export function ProjectForm() {
  const { draft, change, discard } = useDraft("add-project", {
    source: "",
    typedName: null as string | null,
    branch: "",
  });
  const { source, typedName, branch } = draft;
  const { busy, error, submit } = useAction();
  const name = typedName ?? source.match(/([^/:]+?)(?:\.git)?(?:\/tree\/.*)?\/*\s*$/)?.[1] ?? "";
  const add = async () => {
    cloning.value = null;
    const project = await call<Project>("add_project", { name, source, branch: branch.trim() });
    discard();
    go({ project: project.name, view: "board" });
    open({ name: "project", project: project.name, notes: project.notes });
  };
  const progress = cloning.value?.project === name.trim() ? cloning.value : null;
  return (
    <form class="stack" onSubmit={submit(add)}>
      <Field
        label="GitHub URL or local path"
        placeholder="https://github.com/owner/repo"
        value={source}
        onChange={(source) => change({ source })}
        mono
        first
      />
      <div class="row even">
        <Field label="Name" value={name} onChange={(typedName) => change({ typedName })} />
        <Field
          label="Default branch"
          placeholder="Detected"
          value={branch}
          onChange={(branch) => change({ branch })}
          mono
        />
      </div>
      {busy && (
        <div class="field">
          <progress aria-label="Cloning" max={100} value={progress?.percent ?? 0} />
          <p class="hint">{progress ? `${progress.phase}: ${progress.percent}%` : "Connecting…"}</p>
        </div>
      )}
      <Problem text={error} />
      <footer>
        <button type="submit" class="primary" disabled={busy}>
          {busy ? "Cloning…" : "Clone and add"}
        </button>
      </footer>
    </form>
  );
}

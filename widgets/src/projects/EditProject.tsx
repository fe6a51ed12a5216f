import { Info } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { Dialog } from "../shared/Dialog";
import { Field, Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { cards, projects } from "../state/board";
import { call } from "../state/connection";
import { open } from "../state/route";
import type { Project } from "../state/types";
import { ChecksEditor } from "./ChecksEditor";
import { GrantsEditor, tidyGrants } from "./GrantsEditor";
import { PolicyEditor } from "./PolicyEditor";
import { RepositoryFiles } from "./RepositoryFiles";
import { Trial, type TrialResult } from "./Trial";
import "./projects.css";

export function EditProject({ name, notes }: { name: string; notes?: string[] }) {
  const project = projects.value.find((each) => each.name === name);
  return project ? (
    <Dialog title={`${name}: setup and checks`} label="Setup and checks">
      <CommandsForm project={project} notes={notes} />
    </Dialog>
  ) : null;
}

function CommandsForm({ project, notes }: { project: Project; notes?: string[] }) {
  const { name } = project;
  const { draft: edits, change, discard } = useDraft<Partial<Project>>(`project-${name}`, {});
  const draft = { ...project, ...edits };
  const { busy, error, run, submit } = useAction();
  const [trial, setTrial] = useState<TrialResult | "running" | null>(null);
  const [showsFiles, setShowsFiles] = useState(false);
  const tryIt = async () => {
    setTrial("running");
    setTrial(
      await call<TrialResult>("try_project", { name }).catch((failure) => ({
        problem: failure.message,
        checks: [],
      })),
    );
  };
  useEffect(() => {
    if (notes) tryIt();
  }, []);
  const save = async () => {
    const checks = draft.checks
      .filter((check) => check.command.trim())
      .map((check) => ({ ...check, paths: check.paths.filter(Boolean) }));
    const grants = tidyGrants(draft.grants);
    await call("edit_project", {
      name,
      branch: draft.branch.trim(),
      setup: draft.setup,
      dev: draft.dev.trim(),
      checks,
      grants,
      policy: draft.policy,
    });
    discard();
  };
  const saveAndClose = async () => {
    await save();
    open(null);
  };
  const saveAndTry = async () => {
    await save();
    tryIt();
  };
  const remove = async () => {
    await call("remove_project", { name });
    open(null);
  };
  const hasTickets = [...cards.value.values()].some((card) => card.project === name);
  return (
    <form class="stack" onSubmit={submit(saveAndClose)}>
      <p class="hint">
        {notes ? "Detected from " : "Cloned from "}
        <code>{project.source}</code>.{project.github && ` Pull requests open on ${project.github}.`}
      </p>
      {notes?.map((note) => (
        <p key={note} class="notice">
          <Info size={15} />
          <span>{note}</span>
        </p>
      ))}
      <Field label="Default branch" value={draft.branch} onChange={(branch) => change({ branch })} mono />
      <Field
        label="Setup"
        hint="Runs in each new worktree. It is the only command that has the network."
        value={draft.setup}
        onChange={(setup) => change({ setup })}
        rows={2}
        mono
      />
      <ChecksEditor checks={draft.checks} onChange={(checks) => change({ checks })} />
      {trial && <Trial project={name} result={trial} />}
      <Field
        label="Dev server"
        placeholder="Detected"
        hint="Started for a ticket when you ask, in its sandbox, with a port in $PORT."
        value={draft.dev}
        onChange={(dev) => change({ dev })}
        mono
      />
      <PolicyEditor
        policy={draft.policy}
        onGitHub={Boolean(project.github)}
        onChange={(policy) => change({ policy })}
      />
      <GrantsEditor grants={draft.grants} onChange={(grants) => change({ grants })} />
      <details onToggle={(event) => setShowsFiles(event.currentTarget.open)}>
        <summary>The repository's own commands and settings</summary>
        {showsFiles && <RepositoryFiles project={name} />}
      </details>
      <Problem text={error} />
      <footer>
        {!hasTickets && (
          <button type="button" class="quiet danger apart" onClick={() => run(remove)}>
            Remove project
          </button>
        )}
        {Object.keys(edits).length > 0 && (
          <button type="button" class="quiet" onClick={discard}>
            Discard changes
          </button>
        )}
        <button type="button" disabled={trial === "running"} onClick={() => run(saveAndTry)}>
          Save and try
        </button>
        <button type="submit" class="primary" disabled={busy}>
          Save
        </button>
      </footer>
    </form>
  );
}

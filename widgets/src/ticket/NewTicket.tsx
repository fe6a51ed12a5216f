import { useEffect, useRef, useState } from "preact/hooks";
import { toast } from "../app/Toasts";
import { Attachments, attach } from "../intake/Attachments";
import { asBase64, takingFiles } from "../intake/files";
import { GoalForm } from "../intake/GoalForm";
import { ImportForm } from "../intake/ImportForm";
import { LabelInput } from "../organising/Labels";
import { PrioritySelect } from "../organising/Priority";
import { After } from "../planning/After";
import { Choices, UNCHOSEN } from "../planning/Choices";
import { Dialog } from "../shared/Dialog";
import { Problem } from "../shared/Field";
import { useAction, useDraft } from "../shared/hooks";
import { Select } from "../shared/Select";
import { currentProject, projects } from "../state/board";
import { call } from "../state/connection";
import { clearFilters } from "../state/filters";
import { go, open, route } from "../state/route";
import { cursor } from "../state/selection";
import { COLUMNS, type Kind, type Priority } from "../state/types";
import { TicketFields, toArguments } from "./TicketFields";

const WAYS = ["Ticket", "Goal", "Suggest", "Import"] as const;
const BLANK = {
  title: "",
  description: "",
  criteria: "",
  kind: "change" as Kind,
  base: "",
  labels: [] as string[],
  priority: "normal" as Priority,
  after: [] as number[],
  choices: UNCHOSEN,
};

type Props = { column: "backlog" | "todo" };

export function NewTicket({ column }: Props) {
  const { draft, change, discard } = useDraft("way-in", {
    way: "Ticket" as (typeof WAYS)[number],
    project: (currentProject.value ?? projects.value[0])?.name ?? "",
  });
  const { way, project } = draft;
  useEffect(() => discard, []); // So that it outlives a reload, and not the dialog.
  return (
    <Dialog title="New ticket" label="New ticket">
      <nav class="row ways-in" aria-label="Ways to add work">
        {WAYS.map((name) => (
          <button
            key={name}
            type="button"
            class="quiet"
            aria-current={name === way}
            onClick={() => change({ way: name })}
          >
            {name}
          </button>
        ))}
        {projects.value.length > 1 && (
          <Select
            label="Project"
            value={project}
            options={projects.value.map(({ name }) => name)}
            onChange={(project) => change({ project })}
          />
        )}
      </nav>
      {way === "Ticket" && <TicketForm column={column} project={project} />}
      {(way === "Goal" || way === "Suggest") && (
        <GoalForm key={way} project={project} suggests={way === "Suggest"} />
      )}
      {way === "Import" && <ImportForm key={project} project={project} />}
    </Dialog>
  );
}

function TicketForm({ column, project }: Props & { project: string }) {
  const { draft, change, discard } = useDraft("new-ticket", BLANK);
  const [files, setFiles] = useState<File[]>([]);
  const { busy, error, run, submit } = useAction();
  const added = useRef<number | null>(null); // If a file is refused, trying again must not add the ticket twice.
  const take = (more: File[]) =>
    run(async () => {
      await Promise.all(more.map(asBase64));
      setFiles([...files, ...more]);
    });
  const add = async () => {
    const given = {
      ...toArguments(draft),
      ...draft.choices,
      project,
      column,
      base: draft.base.trim(),
      after: draft.after,
      labels: draft.labels,
      priority: draft.priority,
    };
    added.current ??= (await call<{ id: number }>("add_ticket", given)).id;
    for (const [index, file] of files.entries()) {
      await attach(added.current, [file]);
      setFiles(files.slice(index + 1));
    }
    discard();
    open(null);
    toast(`Added #${added.current} to ${COLUMNS[column]}.`, "done");
    clearFilters(); // They could hide it.
    cursor.value = added.current;
    go({
      view: route.peek().view === "pipeline" ? "pipeline" : "board",
      ...(currentProject.value && { project }),
    });
  };
  return (
    <form class="stack" onSubmit={submit(add)} {...takingFiles(take)}>
      <TicketFields text={draft} onChange={change} />
      <div class="row">
        <PrioritySelect value={draft.priority} onChange={(priority) => change({ priority })} />
        <LabelInput
          name="new"
          labels={draft.labels}
          onAdd={async (more) => change({ labels: [...new Set([...draft.labels, ...more])] })}
          onRemove={(label) => change({ labels: draft.labels.filter((each) => each !== label) })}
        />
      </div>
      <Choices
        project={project}
        chosen={draft.choices}
        hasCriteria={Boolean(draft.criteria.trim())}
        onChange={(changes) => change({ choices: { ...draft.choices, ...changes } })}
      />
      <After project={project} after={draft.after} onChange={(after) => change({ after })} />
      <Attachments
        names={files.map(({ name }) => name)}
        onAdd={take}
        onRemove={(index) => setFiles(files.toSpliced(index, 1))}
      />
      <Problem text={error} />
      <footer>
        <label class="apart row">
          Base
          <input
            type="text"
            size={12}
            placeholder={projects.value.find(({ name }) => name === project)?.branch}
            value={draft.base}
            onInput={(event) => change({ base: event.currentTarget.value })}
          />
        </label>
        <button type="submit" class="primary" disabled={busy}>
          Add to {COLUMNS[column]}
        </button>
      </footer>
    </form>
  );
}

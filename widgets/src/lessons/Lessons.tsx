import { Download, GraduationCap, Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { download } from "../shared/download";
import { Problem } from "../shared/Field";
import { hasDraft, useAction } from "../shared/hooks";
import { useFetched } from "../shared/useFetched";
import { currentProject, isMember, lessonChanges, projects } from "../state/board";
import { call } from "../state/connection";
import type { Lesson } from "../state/review-types";
import { LessonForm } from "./LessonForm";
import { LessonView } from "./LessonView";
import "./lessons.css";

const PAGE = 50;

export function Lessons() {
  const shown = currentProject.value ? [currentProject.value] : projects.value;
  return (
    <main class="lessons">
      {shown.map(({ name }) => (
        <ProjectLessons key={name} project={name} />
      ))}
    </main>
  );
}

function ProjectLessons({ project }: { project: string }) {
  const fetched = useFetched<Lesson[]>("list_lessons", { project, replaced: true }, lessonChanges.value);
  const all = fetched.value ?? [];
  const [filter, setFilter] = useState("");
  const [drawn, setDrawn] = useState(PAGE);
  const [isAdding, setAdding] = useState(hasDraft(`new-lesson-${project}`));
  const { error, run } = useAction();
  const matching = all.filter(({ text, topics }) =>
    `${text} ${topics}`.toLowerCase().includes(filter.toLowerCase()),
  );
  const current = matching.filter((lesson) => !lesson.replaced_by);
  const replaced = matching.filter((lesson) => lesson.replaced_by);
  const save = async () =>
    download(
      "AGENTS-lessons.md",
      (await call<{ text: string }>("export_lessons", { project })).text,
      "text/markdown",
    );
  return (
    <section aria-label={`Lessons of ${project}`}>
      <header class="row">
        <h1>Lessons of {project}</h1>
        {all.length > 0 && (
          <>
            <input
              type="search"
              aria-label="Search lessons"
              placeholder="Search"
              value={filter}
              onInput={(event) => setFilter(event.currentTarget.value)}
            />
            <button type="button" onClick={() => run(save)}>
              <Download size={14} /> Export for AGENTS.md
            </button>
          </>
        )}
        <button type="button" disabled={!isMember.value} onClick={() => setAdding(true)}>
          <Plus size={14} /> Add lesson
        </button>
      </header>
      <Problem text={error ?? fetched.error} />
      {isAdding && (
        <LessonForm
          name={`new-lesson-${project}`}
          initial={{ text: "", topics: "" }}
          onSave={(values) => call("add_lesson", { project, ...values })}
          onClose={() => setAdding(false)}
        />
      )}
      {fetched.value && !all.length && !isAdding && (
        <div class="nothing">
          <GraduationCap size={30} />
          <p class="lead">
            Felix draws lessons from review comments and your replies, and gives them to later tickets.
          </p>
        </div>
      )}
      {current.slice(0, drawn).map((lesson) => (
        <LessonView key={lesson.id} lesson={lesson} />
      ))}
      {drawn < current.length && (
        <button type="button" class="quiet" onClick={() => setDrawn(drawn + 4 * PAGE)}>
          Show more ({current.length - drawn} left)
        </button>
      )}
      {replaced.length > 0 && (
        <details>
          <summary>Replaced by newer lessons ({replaced.length})</summary>
          {replaced.map((lesson) => (
            <LessonView
              key={lesson.id}
              lesson={lesson}
              successor={all.find(({ id }) => id === lesson.replaced_by)}
            />
          ))}
        </details>
      )}
    </section>
  );
}

import { FolderGit2 } from "lucide-preact";
import { ProjectForm } from "./AddProject";

export function FirstProject() {
  return (
    <main class="centred">
      <div class="sheet">
        <FolderGit2 size={34} class="accent" />
        <h1>Add your first project</h1>
        <p class="lead">Felix works in a clone of its own, so your checkout is never edited.</p>
        <ProjectForm />
      </div>
    </main>
  );
}

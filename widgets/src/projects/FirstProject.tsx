import { FolderGit2 } from "lucide-preact";
import { Nothing } from "../shared/Nothing";
import { isAdmin } from "../state/board";
import { ProjectForm } from "./AddProject";

export function FirstProject() {
  if (!isAdmin.value)
    return (
      <Nothing Icon={FolderGit2} title="No projects yet">
        An admin must add the first one.
      </Nothing>
    );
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

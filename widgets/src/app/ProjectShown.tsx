import { Select } from "../shared/Select";
import { currentProject, projects } from "../state/board";
import { go } from "../state/route";

export function ProjectShown() {
  const names = projects.value.map(({ name }) => name);
  return (
    <Select
      label="Project shown"
      value={names.length === 1 ? (names[0] ?? "") : (currentProject.value?.name ?? "")}
      options={names.length > 1 ? [["", "All projects"], ...names] : names}
      onChange={(project) => go({ project: project || null })}
    />
  );
}

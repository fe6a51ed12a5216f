"""One file per step. Each has a function from a Job to the step that follows."""

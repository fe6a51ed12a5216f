"""python -m benchmarks [GROUP]...: print each figure beside its target, as Markdown."""

import importlib
import sys

print("| Work | Measured | Target | Holds |\n|---|---|---|---|")
for group in sys.argv[1:] or ["board", "desk", "pipeline", "review", "history", "ops", "cli"]:
    for row in importlib.import_module(f"benchmarks.{group}").measure():
        print(
            f"| {row.work} | {row.measured} | {row.target} | {'yes' if row.holds else '**no**'} |", flush=True
        )

"""python -m benchmarks [GROUP]...: print each figure beside its target, as Markdown, and then the worst."""

import importlib
import sys

from benchmarks.common import SEED

GROUPS = ("board", "desk", "doors", "pipeline", "runtimes", "review", "history", "ops", "cli", "soak", "peer")
HEADER = "| Work | Measured | Target | Holds |\n|---|---|---|---|"
WORST = 10

print(f"FELIX_BENCHMARK_SEED={SEED}")
rows = []
for group in sys.argv[1:] or GROUPS:
    print(f"\n## {group}\n\n{HEADER}")
    for row in importlib.import_module(f"benchmarks.{group}").measure():
        rows.append((row.share, group, row.work))
        print(
            f"| {row.work} | {row.measured} | {row.target} | {'yes' if row.share <= 1 else '**no**'} |",
            flush=True,
        )
print("\n## Nearest to their targets, or past them\n")
for share, group, work in sorted(rows, reverse=True)[:WORST]:
    print(f"{share:5.0%}  {group}: {work}")

"""Rerun every benchmark, each in a process of its own: ``python -m benchmarks``."""

import subprocess
import sys

SCRIPTS = (
    "accuracy",
    "speed",
    "boosting",
    "multilabel",
    "everywhere",
    "reading",
    "extension",
    "pareto",
    "imbalance",
    "studies",
    "thesis",
    "transposons",
)

failed = []
for script in SCRIPTS:
    print(f"\n## benchmarks.{script}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{script}"]).returncode:
        failed.append(script)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)

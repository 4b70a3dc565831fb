"""Run the named benchmarks, or all of them, one after another."""

import subprocess
import sys

BENCHMARK_NAMES = (
    "rating",
    "lookup",
    "workers",
    "catalogue",
    "pages",
    "extension",
    "plots",
    "pooling",
    "backup",
    "libraries",
)

for name in sys.argv[1:] or BENCHMARK_NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)

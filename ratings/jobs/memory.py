"""Makes Celery's `worker_max_memory_per_child` relative to a pool process's starting size.

Importing torch takes about 400 MB more in its CUDA build than in its CPU build, so an absolute
limit would either never apply or replace the process after every task.
"""

from functools import cache
from importlib import import_module

import billiard.pool
from billiard.compat import mem_rss


@cache
def record_baseline_memory(*module_names: str) -> None:
    """Import `module_names`, then have the pool measure this process's growth from here on."""
    for module_name in module_names:
        import_module(module_name)
    baseline_kb = mem_rss()
    billiard.pool.mem_rss = lambda: max(mem_rss() - baseline_kb, 1)

"""``python -m benchmarks [NAME...]`` runs every benchmark, or those named, one process each."""

import platform
import subprocess
import sys
from pathlib import Path

NAMES = sorted(path.stem for path in Path(__file__).parent.glob("[a-z]*.py"))

if unknown := set(sys.argv[1:]) - set(NAMES):
    sys.exit(f"There is no benchmark called {min(unknown)}. Choose from {', '.join(NAMES)}.")
print(f"Python {platform.python_version()} on {platform.platform()}")
failed = []
for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)

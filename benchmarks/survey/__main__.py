"""Every feature through every interface, beside its nearest peer: `python -m benchmarks.survey [PART...]`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.survey import calls, commands, queries
from benchmarks.survey.inputs import prepare

PARTS = {
    "python": queries.in_python,
    "http": queries.over_http,
    "calls": calls.run_all,
    "commands": commands.run_all,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--only", default="", help="a pattern for the rows to run")
    parser.add_argument("--work-dir", type=Path, help="keeps the models between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.work_dir or Path(scratch)
        prepare(folder)
        for part in options.parts or PARTS:
            print(f"\n{part}", flush=True)
            PARTS[part](folder, options.only)


if __name__ == "__main__":
    main()

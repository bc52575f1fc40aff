"""Measures an isqs binary, and exits with 1 if a figure is past its limit. docs/performance.md explains the figures."""

import argparse
import sys
import tempfile
from pathlib import Path

from rig import Rig
from scenes import SCENES, Figure


def show(figure: Figure) -> bool:
    """False if it is past its limit."""
    within = figure.limit is None or figure.value <= figure.limit
    value = f"{figure.value:,.0f}" if figure.value >= 100 else f"{figure.value:.3g}"
    limit = "" if figure.limit is None else f"{'within' if within else 'PAST'} {figure.limit:g}"
    print(f"  {figure.name:<44}{value:>9} {figure.unit:<4}{limit:<14}{figure.note}".rstrip(), flush=True)
    return within


def main() -> int:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=f"any of {', '.join(SCENES)} (all)")
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parent.parent / "build" / "isqs")
    parser.add_argument("--rounds", type=int, default=5, help="each time is the least of this many (5)")
    options = parser.parse_args()
    if unknown := [name for name in options.scenes if name not in SCENES]:
        parser.error(f"there is no scene {unknown[0]}; choose from {', '.join(SCENES)}")
    if options.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not options.binary.is_file():
        parser.error(f"there is no program at {options.binary}")

    results = []
    with tempfile.TemporaryDirectory() as folder:
        rig = Rig(options.binary.resolve(), Path(folder), options.rounds)
        for name in options.scenes or SCENES:
            print(name, flush=True)
            results += [show(figure) for figure in SCENES[name](rig)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

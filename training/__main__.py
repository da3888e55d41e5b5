"""Train the residual correction, and write its weights into the package."""

import argparse
import logging
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from aqdr_tasks.impute import saving
from aqdr_tasks.impute.correction.features import CANDIDATES
from aqdr_tasks.impute.correction.perceptron import WEIGHTS
from training.examples import Examples, make_examples
from training.optimiser import train

PANELS = 900
STEPS = 120_000


def gather(panels: int) -> Examples:
    with ProcessPoolExecutor() as pool:
        parts = [part for found in pool.map(make_examples, range(panels)) for part in found]
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--panels", type=int, default=PANELS)
    options.add_argument("--steps", type=int, default=STEPS)
    options.add_argument("--output", type=Path, default=Path(str(WEIGHTS)))
    arguments = options.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    examples = gather(arguments.panels)
    logging.info("Training on %s cells", f"{len(examples.errors):,}")
    arguments.output.write_bytes(saving.to_bytes(train(examples, CANDIDATES, arguments.steps)))


if __name__ == "__main__":
    main()

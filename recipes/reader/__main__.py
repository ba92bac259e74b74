"""Trains the bundled reader on. CHARREC_DATA names the folder with the data.

Run again, it goes on from its checkpoint. Give each new run a seed that no earlier one had.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2

from charrec.errors import CharrecError
from charrec.model.loading import READER_FILE, bundled_reader
from recipes import manifest, sources
from recipes.reader import crops, maps, networks, validation
from recipes.reader.checkpoint import Checkpoint
from recipes.reader.training import Data, Run, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--rounds", type=int, default=30, help="each takes about four minutes")
    parser.add_argument("--checkpoint", type=Path, help="else models/reader-SEED.npz")
    parser.add_argument("--out", type=Path, default=READER_FILE, help="for the best round")
    arguments = parser.parse_args()
    try:
        folder = manifest.data_folder()
        materials = sources.materials(folder)
    except CharrecError as error:
        parser.error(str(error))
    cv2.setNumThreads(1)
    bundled = bundled_reader()
    start = replace(
        bundled,
        characters=materials.characters,
        finder=networks.grown_detector(bundled.finder, len(maps.LOSSES)),
        recogniser=networks.grown_recogniser(bundled, materials.characters),
    )
    data = Data(
        materials,
        {
            listed: crops.located(crops.load_crops(folder, listed), bundled.finder)
            for listed in manifest.outside_sets()
            if listed.weight
        },
        validation.validation_sets(folder, sources.materials(folder, held_back=True)),
    )
    path = arguments.checkpoint or Path(f"models/reader-{arguments.seed}.npz")
    run = Run(arguments.rounds, arguments.seed)
    train(Checkpoint.open(path, start), run, data, path, arguments.out)


if __name__ == "__main__":
    main()

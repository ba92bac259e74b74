"""Trains the bundled reader on. CHARREC_DATA names the folder with the data.

The best round is kept in models/; `recipes.reader.calibration` makes the bundled reader of it.
Run again, it goes on from its checkpoint. Give each new run a seed that no earlier one had.
The real lines are always located by the bundled reader's detector.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2

from charrec.model.loading import bundled_reader
from charrec.network.conv import ConvNetwork
from recipes import manifest, sources
from recipes.commands import reporting
from recipes.reader import crops, maps, networks, validation
from recipes.reader.checkpoint import Checkpoint
from recipes.reader.training import Data, Run, train


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument(
        "--rounds", type=int, default=18, help="each takes about six minutes on two cores"
    )
    parser.add_argument("--checkpoint", type=Path, help="else models/reader-SEED.npz")
    parser.add_argument("--out", type=Path, help="for the best round; else beside the checkpoint")
    parser.add_argument(
        "--from-scratch", action="store_true", help="start from random weights, not the bundled"
    )
    arguments = parser.parse_args()
    with reporting(parser):
        folder = manifest.data_folder()
        materials = sources.materials(folder)
        held_back = sources.materials(folder, held_back=True)
    cv2.setNumThreads(1)
    bundled = bundled_reader()
    characters, channels = materials.characters, len(maps.LOSSES)
    if arguments.from_scratch:
        detector, recogniser = networks.initial_networks(channels, characters, arguments.seed)
    else:
        detector = ConvNetwork(bundled.detector.layers, bundled.detector.weights)
        recogniser = networks.grown_recogniser(bundled, characters)
    start = replace(bundled, characters=characters, detector=detector, recogniser=recogniser)
    data = Data(
        materials,
        {
            listed: crops.located(crops.load_crops(folder, listed), bundled.detector)
            for listed in manifest.outside_sets()
            if listed.weight
        },
        validation.validation_sets(folder, held_back),
    )
    path = arguments.checkpoint or Path(f"models/reader-{arguments.seed}.npz")
    run = Run(arguments.rounds, arguments.seed)
    train(
        Checkpoint.open(path, start), run, data, path, arguments.out or path.with_suffix(".charrec")
    )


if __name__ == "__main__":
    main()

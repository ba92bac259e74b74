"""Trains the bundled reader. CHARREC_DATA names the folder with the data.

Run again, it goes on from its checkpoint. With --further, a new run starts from the bundled
weights, on pages that they have not seen.
"""

import argparse
import os
from pathlib import Path

import numpy as np

from charrec.model.loading import READER_FILE, bundled_reader
from charrec.model.reader import Lexicon, ReaderModel
from charrec.network.conv import ConvNetwork
from datasets.pages.sources import Sources
from datasets.pages.texts import Vocabulary
from datasets.reader.calibration import calibrated
from datasets.reader.strips import CHARACTERS
from datasets.reader.training import Checkpoint, train

# In nats: how much likelier a common word, and any other English word, is than it looks.
_COMMON_BONUS, _WORD_BONUS = 3.0, 2.0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=143, help="in all; each takes 150 s")
    parser.add_argument("--checkpoint", type=Path, default=Path("models/reader.npz"))
    parser.add_argument("--out", type=Path, default=READER_FILE)
    parser.add_argument("--further", type=int, metavar="N", help="the rounds that they have had")
    arguments = parser.parse_args()
    folder, state = Path(os.environ["CHARREC_DATA"]), Checkpoint.open(arguments.checkpoint)
    if arguments.further and not state.rounds:
        state = Checkpoint(bundled_reader().finder, bundled_reader().recogniser, arguments.further)
    if state.rounds < arguments.rounds:
        train(state, Sources(folder), arguments.rounds, arguments.checkpoint)
    held_back = Sources(folder, held_back=True)
    calibrated(finished(state, held_back.vocabulary), held_back).save(arguments.out)


def finished(state: Checkpoint, vocabulary: Vocabulary) -> ReaderModel:
    """In half precision, which halves the file and changes no answer that matters."""
    finder, recogniser = (
        ConvNetwork(network.layers, network.weights.astype(np.float16).astype(np.float32))
        for network in (state.finder, state.recogniser)
    )
    lexicons = (
        Lexicon.of(vocabulary.common, _COMMON_BONUS),
        Lexicon.of(filter(str.islower, vocabulary.english), _WORD_BONUS),
    )
    return ReaderModel(CHARACTERS, finder, recogniser, lexicons)


if __name__ == "__main__":
    main()

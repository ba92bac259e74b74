"""The shapes of the bundled reader's two networks."""

from charrec.network.conv import Convolution

POINT, ROW, HALVE = (1, 1), (1, 3), (2, 2)


def finder_layers(outputs: int) -> tuple[Convolution, ...]:
    """Down to a sixteenth for context, and back up to a quarter. 2,200 products a pixel."""
    return (
        Convolution(32, (8, 8), (4, 4)),
        Convolution(64, stride=HALVE),
        Convolution(64),
        Convolution(64, stride=HALVE),
        Convolution(64),
        Convolution(64, dilation=2, skip=4),
        Convolution(64, skip=6),
        Convolution(64, POINT, upscale=2, skip=3),
        Convolution(64),
        Convolution(outputs, POINT, upscale=2, relu=False),
    )


def recogniser_layers(outputs: int) -> tuple[Convolution, ...]:
    """Down to one row, then along it, 17 columns each way. 2.1 million products a column."""
    return (
        Convolution(32, (4, 4), HALVE),
        Convolution(64, stride=HALVE),
        Convolution(64, skip=2),
        Convolution(128, stride=(2, 1)),
        Convolution(128, skip=4),
        Convolution(192, (4, 1), (4, 1)),
        Convolution(192, ROW),
        Convolution(192, ROW, dilation=2, skip=6),
        Convolution(192, ROW, dilation=4),
        Convolution(192, ROW, skip=8),
        Convolution(192, ROW, dilation=8),
        Convolution(192, ROW, skip=10),
        Convolution(outputs, POINT, relu=False),
    )

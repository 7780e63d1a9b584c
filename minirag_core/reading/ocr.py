"""Reads the text in a picture with RapidOCR, whose models come inside its package."""

import os
from functools import cache, partial
from importlib.resources import files
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from minirag_core.memory import release_memory
from minirag_core.reading.boxes import ScannedLine
from minirag_core.reading.pdf.columns import lines_in_reading_order
from minirag_core.reading.pdf.layout import Line, Page, from_top_left
from minirag_core.reading.text_map import INK, text_map

Pixels = NDArray[np.uint8]
Quads = NDArray[np.float32]  # lines x 4 corners x (x, y)

MOST_PIXELS = 6_000_000  # A4 at 250 dots an inch
_PIXELS_TO_FIND_LINES = 2_000_000  # finding lines needs less detail than reading them
_BORDER = 16  # pixels: text that touches the edge is not found
_LEAST_CONFIDENCE = 0.6
_SURE = 0.95
_SAMPLE_LINES = 4
_SAMPLE_LENGTH = 8  # line heights
_LARGE = 1.4  # a box's height also varies with its letters, so only this much over the usual is larger type


def scan(picture: Image.Image, number: int, points_a_pixel: float) -> Page:
    """The page in an RGB picture, which may lie on its side, upside down or askew."""
    quads = _find_lines(picture)
    if not len(quads):
        return Page(number, 0, [])
    pixels = _pixels(picture)
    quads = _upright(pixels, quads)
    texts, confidences = _recognise(_crops(pixels, quads))
    kept = [at for at, text in enumerate(texts) if text.strip() and confidences[at] >= _LEAST_CONFIDENCE]
    if not kept:
        return Page(number, 0, [])
    texts, quads = [" ".join(texts[at].split()) for at in kept], quads[kept]
    pieces, height = _pieces(texts, quads * points_a_pixel, np.array(picture.size) * points_a_pixel)
    shares = [[(x, y) for x, y in quad] for quad in (quads.astype(float) / picture.size).round(4).tolist()]
    return Page(
        number, height, lines_in_reading_order(pieces), scanned=list(map(ScannedLine, texts, shares, strict=True))
    )


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # Named outright, because RapidOCR would otherwise download a model that it finds missing.
    models = files("rapidocr") / "models"
    engine: Any = RapidOCR(
        params={
            "Global.log_level": "critical",
            "Det.model_path": str(models / "PP-OCRv6_det_small.onnx"),
            "Det.limit_type": "max",
            "Det.limit_side_len": 20_000,
            "Det.max_candidates": 5000,
            "Rec.model_path": str(models / "PP-OCRv6_rec_small.onnx"),
            "EngineConfig.onnxruntime.intra_op_num_threads": max(1, (os.cpu_count() or 1) // 2),
        }
    )
    detector = engine._load_det_model()
    detector.mean = detector.std = np.full(3, 0.5, np.float32)  # its own values, which would make every array 64-bit
    detector.session = partial(text_map, detector.session)
    return engine


def _pixels(picture: Image.Image) -> Pixels:
    return np.ascontiguousarray(np.asarray(picture)[:, :, ::-1])


def _find_lines(picture: Image.Image) -> Quads:
    darkest, lightest = np.ravel(picture.convert("L").getextrema())
    if lightest - darkest < INK:  # a blank page is not worth loading the models
        return np.zeros((0, 4, 2), np.float32)
    scale = min(2.0, sqrt(_PIXELS_TO_FIND_LINES / (picture.width * picture.height)))
    small = picture.resize((max(1, round(picture.width * scale)), max(1, round(picture.height * scale))))
    bordered = np.pad(_pixels(small), ((_BORDER, _BORDER), (_BORDER, _BORDER), (0, 0)), mode="median")
    release_memory()
    found = getattr(_engine()(bordered, use_det=True, use_cls=False, use_rec=False), "boxes", None)
    quads: Quads = (np.array([] if found is None else found, np.float32).reshape(-1, 4, 2) - _BORDER) / scale
    return quads


def _sides(quads: Quads) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The length of each line, and its height."""
    return np.linalg.norm(quads[:, 1] - quads[:, 0], axis=1), np.linalg.norm(quads[:, 3] - quads[:, 0], axis=1)


def _upright(pixels: Pixels, quads: Quads) -> Quads:
    """The same boxes, each starting at the top of its first letter."""
    lengths, heights = _sides(quads)
    if heights.sum() > lengths.sum():
        quads, lengths = np.roll(quads, -1, axis=1), heights
    longest = _crops(pixels, quads[np.argsort(lengths)[-_SAMPLE_LINES:]])
    sample = [crop[:, : len(crop) * _SAMPLE_LENGTH] for crop in longest]
    confidence = np.mean(_recognise(sample)[1])
    if confidence < _SURE and np.mean(_recognise([crop[::-1, ::-1] for crop in sample])[1]) > confidence:
        return np.roll(quads, 2, axis=1)
    return quads


def _crops(pixels: Pixels, quads: Quads) -> list[Pixels]:
    return list(_engine().crop_text_regions(pixels, quads))


def _recognise(crops: list[Pixels]) -> tuple[list[str], list[float]]:
    texts, confidences = [], []
    for crop in crops:  # one by one, since a batch is padded to its longest line
        result = _engine().recognize_txt([crop])
        texts += result.txts
        confidences += result.scores
        release_memory()
    return texts, confidences


def _pieces(texts: list[str], quads: Quads, page_size: NDArray[Any]) -> tuple[list[Line], float]:
    """The lines from the top down on a page that is turned until they are level, and that page's height."""
    along = (quads[:, 1] - quads[:, 0] + quads[:, 2] - quads[:, 3]).sum(axis=0)
    along /= np.linalg.norm(along)
    down = np.array([-along[1], along[0]])
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)]) * page_size @ down
    across, middles = quads @ along, (quads @ down).mean(axis=1) - corners.min()
    heights = _sides(quads)[1]
    usual = float(np.median(np.repeat(heights, [len(text) for text in texts])))
    sizes = np.where(heights > usual * _LARGE, heights, usual) * 0.75  # less the margin that boxes are given
    lefts, rights = _aligned(across.min(axis=1) + sizes / 5, usual / 2), across.max(axis=1) - sizes / 5
    measures = lefts, middles - sizes / 2, rights, middles + sizes / 2, sizes.round()
    return from_top_left(map(Line, texts, *(each.tolist() for each in measures), strict=True)), float(np.ptp(corners))


def _aligned(edges: NDArray[Any], slack: float) -> NDArray[Any]:
    """Edges that nearly agree are made the same, as they were in print."""
    aligned, start = edges.copy(), -np.inf
    for at in np.argsort(edges):
        start = start if edges[at] - start <= slack else edges[at]
        aligned[at] = start
    return aligned

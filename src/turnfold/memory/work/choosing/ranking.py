"""Puts the pieces in the order in which they deserve room. Each comes with all that is needed to understand it."""

import heapq

from turnfold.memory.work.choosing.appraisal import DESCRIBES, Appraiser, Offer
from turnfold.memory.work.choosing.scene import Scene
from turnfold.memory.work.pieces import Piece

_REPEATED = 0.25
"""What is left of a piece's worth when memory or the tail has said it already."""


def ranked(scene: Scene, room: int) -> list[list[Piece]]:
    """Bundles of pieces, best first, and rather more of them than `room` holds."""
    offers = Appraiser(scene).offers
    heapq.heapify(offers)
    chosen: set[Piece] = set()
    told = dict.fromkeys(scene.attention.in_view, -1)
    bundles, total = [], 0.0
    while offers and total < 2 * room:
        offer = heapq.heappop(offers)
        piece = offer.piece
        if piece in chosen:
            continue
        if not offer.is_final and _is_old_news(offer, told):
            heapq.heappush(offers, offer._replace(rank=offer.rank * _REPEATED, is_final=True))
            continue
        bundle = [needed for needed in dict.fromkeys((*offer.needs, piece)) if needed not in chosen]
        if (size := sum(needed.size for needed in bundle)) <= room:
            chosen.update(bundle)
            bundles.append(bundle)
            total += size
            for word in (word for needed in bundle if not needed.children for word in needed.words):
                told.setdefault(word, offer.owner)
    return bundles


def _is_old_news(offer: Offer, told: dict[str, int]) -> bool:
    """A value that another step has given, a plain word that is repeated, or a line that says little that is new."""
    piece, words = offer.piece, offer.piece.words
    # Where a thing is defined is news even if its name is not.
    if not words or piece.kind == "definition":
        return False
    if piece.kind == "line" and len(words) > 3:
        return sum(word in told for word in words) >= 0.85 * len(words)
    if piece.kind == "value" and piece.prior < DESCRIBES and piece.text.isalpha():
        return all(word in told for word in words)
    return all(told.get(word, offer.owner) != offer.owner for word in words)

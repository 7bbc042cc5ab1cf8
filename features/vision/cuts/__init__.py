"""Cut detection (sections 5.1 and 5.2): miniatures of a video's frames in, the times of new shots out."""

from features.vision.cuts.boundaries import find_boundaries
from features.vision.cuts.miniature import miniature

__all__ = ["find_boundaries", "miniature"]

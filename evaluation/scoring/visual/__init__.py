"""How an image looks beside the reference: by its pixels, or by yes/no probes put to a vision model."""

from evaluation.scoring.visual.check import VisualCheck
from evaluation.scoring.visual.probes import Probe

__all__ = ["Probe", "VisualCheck"]

from evaluation.scoring.sound.check import SoundCheck

__all__ = ["SoundCheck"]

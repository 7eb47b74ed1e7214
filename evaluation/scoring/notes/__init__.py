from evaluation.scoring.notes.check import NotesCheck

__all__ = ["NotesCheck"]

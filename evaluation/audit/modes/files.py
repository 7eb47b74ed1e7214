from evaluation.audit.modes.mode import ModeAudit
from evaluation.scoring.files import FilesCheck


class Audit(ModeAudit[FilesCheck]):
    def chance(self) -> float:
        return 1  # any file of the right type passes, so it makes the other checks no harder to guess

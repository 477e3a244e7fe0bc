from bots.models.assignments import Assignment, Extension, Grade, Mark, Override, Submission
from bots.models.bots import HOUSE, Bot, BotFile, Entrant, HeldUpload, Prelude, Version
from bots.models.contests import Contest, Sponsor, Student
from bots.models.duels import Duel, Fault, Log
from bots.models.events import Absence, Pick, Run, Rung
from bots.models.jobs import Block, Fingerprint, Validation

__all__ = [
    "HOUSE",
    "Absence",
    "Assignment",
    "Block",
    "Bot",
    "BotFile",
    "Contest",
    "Duel",
    "Entrant",
    "Extension",
    "Fault",
    "Fingerprint",
    "Grade",
    "HeldUpload",
    "Log",
    "Mark",
    "Override",
    "Pick",
    "Prelude",
    "Run",
    "Rung",
    "Sponsor",
    "Student",
    "Submission",
    "Validation",
    "Version",
]

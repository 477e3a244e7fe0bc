from bots.models.bots import HOUSE, Bot, BotFile, Entrant, HeldUpload, Prelude, Version
from bots.models.contests import Contest, Sponsor, Student
from bots.models.duels import Duel, Fault, Log
from bots.models.events import Pick, Run, Rung
from bots.models.jobs import Block, Fingerprint, Validation

__all__ = [
    "HOUSE",
    "Block",
    "Bot",
    "BotFile",
    "Contest",
    "Duel",
    "Entrant",
    "Fault",
    "Fingerprint",
    "HeldUpload",
    "Log",
    "Pick",
    "Prelude",
    "Run",
    "Rung",
    "Sponsor",
    "Student",
    "Validation",
    "Version",
]

from bots.models.bots import HOUSE, Bot, BotFile, Entrant, HeldUpload, Version
from bots.models.contests import Contest, Student
from bots.models.duels import Duel, Fault, Log
from bots.models.events import Pick, Run, Rung
from bots.models.jobs import Block, Fingerprint, Job, Validation
from bots.models.shares import Share, Sponsor
from bots.models.workers import Queue, Worker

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
    "Job",
    "Log",
    "Pick",
    "Queue",
    "Run",
    "Rung",
    "Share",
    "Sponsor",
    "Student",
    "Validation",
    "Version",
    "Worker",
]

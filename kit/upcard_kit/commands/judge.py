"""Judge hands: JSON Lines in, and one JSON line out for each."""

import json
from argparse import ArgumentParser, Namespace

from upcard_kit.commands.arguments import add_rules, json_lines, rules_from
from upcard_kit.gin.judging import INPUT_ERRORS, judge


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="JSON Lines, or - for standard input")
    add_rules(parser)


def run(options: Namespace) -> int:
    rules, status = rules_from(options), 0
    for number, question in json_lines(options.file):
        try:
            if isinstance(question, Exception):
                raise question
            if isinstance(question, dict) and "upcard_match" in question:
                from upcard_kit.arena.transcripts import stated_rules

                rules = rules_from(options, stated_rules(question) or rules)
                answer = {"rules": rules.to_dict()}
            else:
                answer = judge(question, rules)
        except INPUT_ERRORS as error:
            answer, status = {"error": f"Line {number}: {error}"}, 1  # type: ignore[dict-item]
        print(json.dumps(answer), flush=options.file == "-")
    return status

"""A bot that plays at three tables, and copies every message to a file. It knocks when it can."""

import json
import sys

if __name__ == "__main__":
    with open(sys.argv[1], "a", buffering=1) as file:  # noqa: PTH123
        for line in sys.stdin:
            file.write(line)
            message = json.loads(line)
            if message["type"] == "hello":
                print(json.dumps({"protocol": 1, "view": True, "tables": 3}), flush=True)
            elif message["type"] == "sync":
                print("{}", flush=True)
            elif "view" in message:
                print(json.dumps(message["view"]["legal_moves"][-1]), flush=True)

"""A bot written from docs/protocol.md alone, which remembers nothing. It copies its questions to a file if asked."""

import json
import sys

if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "hello":
            print(json.dumps({"protocol": 1, "view": True, "tables": 4, "parameters": ["depth"]}), flush=True)
        elif message["type"] == "sync":
            print("{}", flush=True)
        elif "view" in message:
            for name in sys.argv[1:]:
                with open(name, "a") as file:  # noqa: PTH123
                    file.write(line)
            print(json.dumps(message["view"]["legal_moves"][-1]), flush=True)

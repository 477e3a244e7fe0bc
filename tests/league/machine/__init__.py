"""A state machine that runs a club through its write functions in a random order.

| Module | Holds |
|---|---|
| `steps/` | What can happen. Every module there is found by itself. |
| `registry` | `step`, `add_format` and `invariant`, with which such a module adds a step, a format or an invariant |
| `invariants` | What must be true after every step |
| `previews` | Sending a write through its preview, and the check that whatever moved was in it |
| `recount`, `scoresheets` | The tables worked out from the hands, with none of the product's arithmetic |
| `club` | The club, and the dice that choose among its rows |
| `site` | The view through which a write is sent, so that it meets the real request keys |
| `snapshots` | Copies of the stored rows, to tell what a write has changed |
| `runner` | The machine |

A failure prints the steps that led to it, in words.
"""

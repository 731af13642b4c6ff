"""Validates the calls that the fake Telegram recorded against aiogram's models of the Bot API.

Usage: telegram_calls.py FILE

The end-to-end tests append to FILE when THINKD_TELEGRAM_CALLS names it.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from aiogram import methods
from pydantic import BaseModel, ValidationError

MODELS: dict[str, type[BaseModel]] = {
    name.lower(): getattr(methods, name) for name in methods.__all__
}


def unknown_fields(value: object, path: str) -> Iterator[str]:
    """aiogram keeps fields that it does not know, and Telegram would ignore them."""
    if isinstance(value, BaseModel):
        yield from (f"{path}.{name} is unknown" for name in value.model_extra or {})
        for name in value.model_fields_set:
            yield from unknown_fields(getattr(value, name), f"{path}.{name}")
    elif isinstance(value, list):
        for item in value:
            yield from unknown_fields(item, path)


def problems(method: str, body: object) -> list[str]:
    if method not in MODELS:
        return [f"{method} is no method"]
    try:
        return list(unknown_fields(MODELS[method].model_validate(body), method))
    except ValidationError as error:
        return [f"{method} {detail['loc']}: {detail['msg']}" for detail in error.errors()]


def main(file: Path) -> int:
    with file.open(encoding="utf-8") as lines:
        calls = [json.loads(line) for line in lines]
    found = Counter(problem for call in calls for problem in problems(call["method"], call["body"]))
    for problem, count in found.most_common():
        print(f"{count} times: {problem}")
    print(f"Checked {len(calls)} calls of {len({call['method'] for call in calls})} methods.")
    return 1 if found or not calls else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""Checks request bodies against the types of the providers' official Python SDKs.

Usage: check_requests.py FILE

Each line of FILE is {"format": ..., "body": ...}. The program prints one line for each body that
does not fit, and then exits with status 1. The ignored test in tests/e2e/providers/sdk_types.rs
runs it on what the daemon sends.
"""

import json
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

import botocore.session
import ollama._types
from anthropic.types.message_create_params import MessageCreateParamsStreaming
from botocore.exceptions import ParamValidationError
from botocore.model import Shape
from botocore.validate import validate_parameters
from google.genai import types as gemini
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming
from typing_extensions import get_type_hints, is_typeddict

Body = dict[str, Any]


class Mismatch(ValueError):
    """A value that its type does not allow."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{path}: {problem}")
        self.depth = path.count(".")


@cache
def fields_of(typed_dict: Any) -> dict[str, Any]:
    return get_type_hints(typed_dict, include_extras=True)


def check_type(value: Any, expected: Any, path: str = "body") -> None:
    """Raises Mismatch unless `value` is of the type `expected`.

    pydantic would not do here: it checks the items of an `Iterable` only when they are read.
    """
    origin, arguments = get_origin(expected), get_args(expected)
    if origin in (Annotated, Required, NotRequired):
        check_type(value, arguments[0], path)
    elif hasattr(expected, "__value__"):  # A type alias
        check_type(value, expected.__value__, path)
    elif origin in (Union, UnionType):
        check_alternatives(value, arguments, path)
    elif origin is Literal:
        if value not in arguments:
            raise Mismatch(path, f"{value!r} is not one of {arguments}")
    elif is_typeddict(expected):
        check_fields(value, fields_of(expected), path)
    elif isinstance(origin, type) and issubclass(origin, Mapping):
        check_type(value, dict, path)
        for key, item in value.items():
            check_type(item, arguments[1], f"{path}.{key}")
    elif isinstance(origin, type) and issubclass(origin, Iterable):
        check_type(value, list, path)
        for index, item in enumerate(value):
            check_type(item, arguments[0], f"{path}.{index}")
    elif not isinstance(value, (int, float) if expected is float else origin or expected):
        raise Mismatch(path, f"{value!r:.60} is not of the type {expected}")


def check_alternatives(value: Any, alternatives: Iterable[Any], path: str) -> None:
    mismatches = []
    for alternative in alternatives:
        try:
            return check_type(value, alternative, path)
        except Mismatch as mismatch:
            mismatches.append(mismatch)
    raise max(mismatches, key=lambda mismatch: mismatch.depth)


def check_fields(value: Any, fields: Mapping[str, Any], path: str) -> None:
    check_type(value, dict, path)
    required = {name for name, field in fields.items() if get_origin(field) is Required}
    if missing := required - value.keys():
        raise Mismatch(path, f"lacks {sorted(missing)}")
    if unknown := value.keys() - fields.keys():
        raise Mismatch(path, f"has the unknown fields {sorted(unknown)}")
    for name, item in value.items():
        check_type(item, fields[name], f"{path}.{name}")


def check_gemini(body: Body) -> None:
    models: dict[str, Any] = {
        "systemInstruction": gemini.Content,
        "contents": gemini.Content,
        "tools": gemini.Tool,
        "generationConfig": gemini.GenerationConfig,
    }
    for name, value in body.items():
        if name not in models:
            raise Mismatch(name, "is unknown")
        for item in value if isinstance(value, list) else [value]:
            # The SDK only warns about an unknown member of an enum.
            with warnings.catch_warnings():
                warnings.simplefilter("error", UserWarning)
                models[name].model_validate_json(json.dumps(item))


def check_ollama(body: Body) -> None:
    ollama._types.ChatRequest.model_validate(body)
    # The request's own type takes any mapping as a message.
    for message in body["messages"]:
        images = [ollama.Image(value=base64) for base64 in message.get("images", [])]
        ollama.Message.model_validate({**message, "images": images})


@cache
def bedrock_request() -> Shape:
    service = botocore.session.get_session().get_service_model("bedrock-runtime")
    return service.shape_for("ConverseStreamRequest")


CHECKS: dict[str, Callable[[Body], object]] = {
    "Messages": lambda body: check_type(body, MessageCreateParamsStreaming),
    "Responses": lambda body: check_type(body, ResponseCreateParamsStreaming),
    "Completions": lambda body: check_type(body, CompletionCreateParamsStreaming),
    "Gemini": check_gemini,
    "Bedrock": lambda body: validate_parameters({"modelId": "m", **body}, bedrock_request()),
    "Ollama": check_ollama,
}


def main(file: Path) -> int:
    status = 0
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        request = json.loads(line)
        try:
            CHECKS[request["format"]](request["body"])
        except (ValueError, UserWarning, ParamValidationError) as error:
            print(f"{number} {request['format']}:", *str(error).split())
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

"""A step as an answer of OpenAI's chat completions."""

import json
from collections.abc import Iterator

from script import Json, Step

CODES = {401: "invalid_api_key", 404: "model_not_found", 429: "rate_limit_exceeded"}


def error(step: Step) -> Json:
    kind = step.error or ("server_error" if step.status >= 500 else "invalid_request_error")
    code = step.error or CODES.get(step.status)
    return {"error": {"message": step.message, "type": kind, "param": None, "code": code}}


def whole(step: Step, request: Json, number: int) -> Json:
    message: Json = {
        "role": "assistant",
        "content": None if step.refusal or (step.tool and not step.text) else step.text,
        "refusal": step.refusal or None,
    }
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.input)}
        message["tool_calls"] = [{"id": f"call_{number}", "type": "function", "function": function}]
    stop = step.stop or ("tool_calls" if step.tool else "stop")
    completion: Json = {
        "id": f"chatcmpl-{number}",
        "object": "chat.completion",
        "created": 0,
        "model": step.model or request.get("model"),
        "choices": [{"index": 0, "message": message, "finish_reason": stop}],
    }
    if step.usage:
        completion["usage"] = {
            "prompt_tokens": step.usage.all_input,
            "prompt_tokens_details": {"cached_tokens": step.usage.cache_read},
            "completion_tokens": step.usage.output,
            "completion_tokens_details": {"reasoning_tokens": step.usage.reasoning},
            "total_tokens": step.usage.all_input + step.usage.output,
        }
    return completion


def stream(step: Step, request: Json, number: int) -> Iterator[Json | str]:
    head = whole(step, request, number) | {"object": "chat.completion.chunk"}
    usage, (choice,) = head.pop("usage", None), head.pop("choices")

    def chunk(delta: Json, stop: str | None = None) -> Json:
        return head | {"choices": [{"index": 0, "delta": delta, "finish_reason": stop}]}

    yield chunk({"role": "assistant"})
    for key in ("content", "refusal"):
        if text := choice["message"][key]:
            yield chunk({key: text[: len(text) // 2]})
            yield chunk({key: text[len(text) // 2 :]})
    for call in choice["message"].get("tool_calls", []):
        yield chunk({"tool_calls": [call | {"index": 0}]})
    if step.error:
        yield error(step)
    elif not step.cut:
        yield chunk({}, choice["finish_reason"])
        if usage and request.get("stream_options", {}).get("include_usage"):
            yield head | {"choices": [], "usage": usage}
        yield "[DONE]"

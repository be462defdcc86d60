"""A step as an answer of Anthropic's Messages API."""

import json
from collections.abc import Iterator

from script import Json, Step

ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}


def error(step: Step) -> Json:
    kind = step.error or ERRORS.get(step.status, "api_error")
    return {"type": "error", "error": {"type": kind, "message": step.message}}


def whole(step: Step, request: Json, number: int) -> Json:
    content: list[Json] = []
    if text := step.refusal or step.text:
        content.append({"type": "text", "text": text})
    tool, arguments = ("Bash", {"command": step.shell}) if step.shell else (step.tool, step.input)
    if tool:
        call = {"id": f"toolu_{number}", "name": tool, "input": arguments}
        content.append({"type": "tool_use", **call})
    stop = "refusal" if step.refusal else "tool_use" if tool else "end_turn"
    message: Json = {
        "id": f"msg_{number}",
        "type": "message",
        "role": "assistant",
        "model": step.model or request.get("model"),
        "content": content,
        "stop_reason": step.stop or stop,
        "stop_sequence": None,
    }
    if step.usage:
        message["usage"] = {
            "input_tokens": step.usage.input,
            "cache_creation_input_tokens": step.usage.cache_write,
            "cache_read_input_tokens": step.usage.cache_read,
            "output_tokens": step.usage.output,
        }
    return message


def stream(step: Step, request: Json, number: int) -> Iterator[Json | str]:
    message = whole(step, request, number)
    usage = message.get("usage", {})
    start = {"content": [], "stop_reason": None, "usage": usage | {"output_tokens": 1}}
    yield {"type": "message_start", "message": message | start}
    yield {"type": "ping"}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        if not (step.cut or step.error):
            yield {"type": "content_block_stop", "index": index}
    if step.error:
        yield error(step)
    elif not step.cut:
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"], "stop_sequence": None},
            "usage": {"output_tokens": usage.get("output_tokens", 0)},
        }
        yield {"type": "message_stop"}

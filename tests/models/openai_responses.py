"""A step as an answer of OpenAI's Responses API, which Codex speaks."""

import json
from collections.abc import Iterator

from openai_chat import error as error
from script import Json, Step


def call(step: Step, number: int) -> Json:
    tool, arguments = step.tool, step.input
    if step.shell:
        tool, arguments = "exec_command", {"cmd": step.shell, "login": False}
    namespace, _, name = tool.rpartition("." if "." in tool else "__")
    item = {"id": f"fc_{number}", "call_id": f"call_{number}", "name": name, "status": "completed"}
    if namespace:
        item["namespace"] = namespace
    if isinstance(arguments, str):
        return item | {"type": "custom_tool_call", "input": arguments}
    return item | {"type": "function_call", "arguments": json.dumps(arguments)}


def whole(step: Step, request: Json, number: int) -> Json:
    output: list[Json] = []
    if step.refusal or step.text:
        text = {"type": "output_text", "text": step.text, "annotations": []}
        part = {"type": "refusal", "refusal": step.refusal} if step.refusal else text
        output.append(
            {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": [part]}
        )
    if step.tool or step.shell:
        output.append(call(step, number))
    response: Json = {
        "id": f"resp_{number}",
        "object": "response",
        "model": step.model or request.get("model"),
        "status": "incomplete" if step.stop else "completed",
        "incomplete_details": {"reason": step.stop} if step.stop else None,
        "output": output,
    }
    if step.usage:
        response["usage"] = {
            "input_tokens": step.usage.all_input,
            "input_tokens_details": {
                "cached_tokens": step.usage.cache_read,
                "cache_write_tokens": step.usage.cache_write,
            },
            "output_tokens": step.usage.output,
            "output_tokens_details": {"reasoning_tokens": step.usage.reasoning},
            "total_tokens": step.usage.all_input + step.usage.output,
        }
    return response


def stream(step: Step, request: Json, number: int) -> Iterator[Json | str]:
    response = whole(step, request, number)
    start = response | {"status": "in_progress", "output": [], "usage": None}
    yield {"type": "response.created", "response": start}
    for index, item in enumerate(response["output"]):
        is_message = item["type"] == "message"
        empty = item | {"content": []} if is_message else item
        yield {"type": "response.output_item.added", "output_index": index, "item": empty}
        if is_message and step.text:
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.output_text.delta", "delta": step.text, **place}
        if not (step.cut or step.error):
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
    if step.error:
        yield {"type": "response.failed", "response": start | {"status": "failed"} | error(step)}
    elif not step.cut:
        yield {"type": f"response.{response['status']}", "response": response}

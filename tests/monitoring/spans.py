"""Reads receiver.py's requests as OTLP/JSON, strictly, and draws each trace as a tree.

Every key and value must be one of opentelemetry-proto's. What the specification asks beyond
Protobuf's JSON is checked here: ids in hex, enums as numbers and keys in lowerCamelCase.
"""

import base64
import json
import sys
from importlib import import_module
from typing import Any

json_format = import_module("google.protobuf.json_format")
service = import_module("opentelemetry.proto.collector.trace.v1.trace_service_pb2")


def as_protobuf_json(fields: dict[str, Any]) -> dict[str, Any]:
    for key, value in fields.items():
        assert "_" not in key, f"{key} is not in lowerCamelCase"
        assert key not in ("kind", "code") or isinstance(value, int), f"{key} is no number"
        if key in ("traceId", "spanId", "parentSpanId"):
            fields[key] = base64.b64encode(bytes.fromhex(value)).decode()
    return fields


def read(request: dict[str, Any]) -> list[Any]:
    assert request["path"].endswith("/v1/traces"), request["path"]
    assert request["headers"]["content-type"] == "application/json"
    fields = json.loads(request["body"], object_hook=as_protobuf_json)
    message = json_format.ParseDict(fields, service.ExportTraceServiceRequest())
    found = [
        span
        for resource in message.resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]
    assert found, "the envelope is empty"
    return found


def draw(span: Any, spans: list[Any], depth: int) -> int:
    assert len(span.trace_id) == 16 and any(span.trace_id)
    assert len(span.span_id) == 8 and any(span.span_id)
    assert 0 < span.start_time_unix_nano <= span.end_time_unix_nano
    facts = [
        f"{each.key}={getattr(each.value, each.value.WhichOneof('value'))}"
        for each in span.attributes
    ]
    failed = span.status.code == span.status.STATUS_CODE_ERROR
    print("  " * depth + span.name + (" ERROR:" if failed else ":"), *facts)
    drawn = 1
    for child in spans:
        if (child.trace_id, child.parent_span_id) == (span.trace_id, span.span_id):
            assert span.start_time_unix_nano <= child.start_time_unix_nano
            assert child.end_time_unix_nano <= span.end_time_unix_nano
            drawn += draw(child, spans, depth + 1)
    return drawn


spans = [span for line in sys.stdin for span in read(json.loads(line))]
spans.sort(key=lambda span: span.start_time_unix_nano)
assert len({span.span_id for span in spans}) == len(spans), "two spans have one id"
drawn = sum(draw(span, spans, 0) for span in spans if not span.parent_span_id)
assert drawn == len(spans), "a span's parent is missing"

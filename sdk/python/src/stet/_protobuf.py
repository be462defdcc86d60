"""The two messages that the store holds in binary Protobuf: Definition and Brief.

Their classes are built from descriptors, in a pool of their own. Modules that protoc generates
would tie the SDK to a range of `protobuf` versions, and clash with a user's own `stet.v1`.
`protobuf` is imported on first use, since it is slow to load and most workers never need it.
"""

import functools
from pathlib import Path
from typing import Any

from ._api import Message


def encode_definition(files: list[Message]) -> bytes:
    """Serializes a Definition. Each file has the fields of a Definition.File."""
    return bytes(_classes()["stet.v1.Definition"](files=files).SerializeToString())


def hidden_folders(definition: bytes) -> list[bytes]:
    """Returns the paths of a Definition's hidden folders on the machine that published it."""
    return [each.folder for each in _classes()["stet.v1.Definition"].FromString(definition).hidden]


def decode_brief(data: bytes) -> Message:
    """Returns a Brief in the JSON form in which the API sends a small one."""
    from google.protobuf import json_format  # type: ignore

    return dict(json_format.MessageToDict(_classes()["stet.v1.Brief"].FromString(data)))


@functools.cache
def _classes() -> Any:
    from google.protobuf import descriptor_pb2, message_factory

    descriptors = (Path(__file__).parent / "_generated/messages.binpb").read_bytes()
    return message_factory.GetMessages(
        descriptor_pb2.FileDescriptorSet.FromString(descriptors).file
    )

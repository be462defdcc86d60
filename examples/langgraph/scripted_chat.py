"""Stands in for a model. It forgets accents, until its prompt names the test that fails."""

from typing import Any, Self

from langchain_core.language_models import BaseChatModel  # type: ignore
from langchain_core.messages import AIMessage, BaseMessage  # type: ignore
from langchain_core.outputs import ChatGeneration, ChatResult  # type: ignore

HASTY = '"-".join(title.lower().split())'
CAREFUL = '"-".join(re.findall("[a-z0-9]+", plain.lower()))'


def script(prompt: str, source: str) -> list[tuple[str, dict[str, str]]]:
    """The tools that it calls, in turn."""
    read = ("read_file", {"path": "slug.py"})
    if "test_accents" not in prompt:
        text = source.replace("title.lower()", HASTY)
        return [read, ("write_file", {"path": "slug.py", "text": text})]
    plain = 'plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()'
    text = source.replace(f"return {HASTY}", f"{plain}\n    return {CAREFUL}")
    return [
        read,
        ("write_file", {"path": "slug.py", "text": f"import re\nimport unicodedata\n\n\n{text}"}),
        ("offer_idea", {"title": "Transliterate other alphabets"}),
    ]


class ScriptedChat(BaseChatModel):  # type: ignore
    @property
    def _llm_type(self) -> str:
        return "scripted"

    def bind_tools(self, tools: Any, **_: Any) -> Self:
        return self

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        results = [each.text for each in messages if each.type == "tool"]
        left = script(messages[0].text, results[0] if results else "")[len(results) :]
        reply = AIMessage(
            "" if left else "Done. All tests pass.",
            tool_calls=[
                {"id": str(len(results)), "name": name, "args": args} for name, args in left[:1]
            ],
            usage_metadata={"input_tokens": 200, "output_tokens": 50, "total_tokens": 250},
        )
        return ChatResult(generations=[ChatGeneration(message=reply)])

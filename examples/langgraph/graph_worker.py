"""A LangGraph agent as the worker of a role. The graph loops over tools; Stet judges the result."""

from pathlib import Path
from typing import Any

import stet
from langgraph.graph import START, MessagesState, StateGraph  # type: ignore
from langgraph.prebuilt import ToolNode, tools_condition  # type: ignore
from scripted_chat import ScriptedChat

model = ScriptedChat()  # Any LangChain chat model that calls tools goes here.


def graph_for(task: stet.Task) -> Any:
    def inside(path: str) -> Path:
        file = (task.folder / path).resolve()
        if not file.is_relative_to(task.folder):
            raise ValueError(f"{path} is outside the project")
        return file

    def read_file(path: str) -> str:
        """Reads a file of the project."""
        return inside(path).read_text()

    def write_file(path: str, text: str) -> str:
        """Replaces a file of the project."""
        inside(path).write_text(text)
        return "Written."

    def offer_idea(title: str) -> str:
        """Notes something that is worth doing, and is not part of this task."""
        task.idea(title)
        return "Noted."

    tools = [read_file, write_file, offer_idea]

    async def think(state: MessagesState) -> dict[str, Any]:
        reply = await model.bind_tools(tools).ainvoke(state["messages"])
        if used := reply.usage_metadata:
            task.spend(input_tokens=used["input_tokens"], output_tokens=used["output_tokens"])
        task.log(", ".join(call["name"] for call in reply.tool_calls) or reply.text)
        return {"messages": [reply]}

    graph = StateGraph(MessagesState)
    graph.add_node("think", think)
    graph.add_node("tools", ToolNode(tools, handle_tool_errors=True))
    graph.add_edge(START, "think")
    graph.add_conditional_edges("think", tools_condition)
    graph.add_edge("tools", "think")
    return graph.compile()


async def code(task: stet.Task) -> str:
    final = await graph_for(task).ainvoke({"messages": [("user", task.prompt)]})
    return str(final["messages"][-1].text)


if __name__ == "__main__":
    stet.Client().work("langgraph", code)

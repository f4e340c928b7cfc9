"""Answers each JSON request on standard input with a list of texts, through an agethos Brain."""

import asyncio
import json
import os
import sys
from importlib import import_module

agethos = import_module("agethos")


async def main() -> None:
    # The embedder takes its address from OPENAI_BASE_URL, and has no argument for it.
    brain = agethos.Brain.build(
        persona={"name": "Luna", "identity": os.environ["PERSONA"]},
        llm="openai",
        base_url=os.environ["MODEL_URL"],
        embedder="openai",
    )
    embedder = import_module("agethos.embedding").resolve_embedder("openai")
    print("[]", flush=True)
    for line in sys.stdin:
        request, answer = json.loads(line), []
        if "turn" in request:
            answer = [await brain.chat(request["turn"])]
        elif "search" in request:
            answer = [hit.node.description for hit in await brain.recall(request["search"], top_k=10)]
        else:
            texts = request["fill"]
            for text, vector in zip(texts, await embedder.embed(texts), strict=True):
                # They are dated in the past, so that they do not set off a reflection.
                node = agethos.MemoryNode(description=text, embedding=vector)
                node.created_at -= 86400
                await brain.memory.append(node)
        print(json.dumps(answer), flush=True)


asyncio.run(main())

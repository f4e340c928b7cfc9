"""Stores lines in mem0 as they are, and reports what it finds for each query.

Reads a job as JSON on standard input, and writes the answers to standard output.
"""

import json
import os
import sys
import time
from importlib import import_module
from typing import Any

USER = "bench"


def open_memory(job: dict[str, Any]) -> Any:
    """Returns mem0 on its default store, with nothing that leaves this machine."""
    # mem0 reads these as it is imported.
    os.environ["MEM0_TELEMETRY"] = "False"
    os.environ["MEM0_DIR"] = job["folder"]
    os.environ.pop("OPENROUTER_API_KEY", None)
    endpoint = {
        "provider": "openai",
        "config": {"openai_base_url": job["url"], "api_key": "none"},
    }
    store = {
        "path": os.path.join(job["folder"], "qdrant"),
        "embedding_model_dims": job["dimensions"],
    }
    config = {
        "embedder": endpoint,
        "llm": endpoint,
        "vector_store": {"provider": "qdrant", "config": store},
    }
    return import_module("mem0").Memory.from_config(config)


def main() -> None:
    job = json.load(sys.stdin)
    answers = []
    with open_memory(job) as memory:
        for line in job["lines"]:
            memory.add(
                line["text"], user_id=USER, metadata={"line": line["id"]}, infer=False
            )
        for query in job["queries"]:
            started = time.perf_counter_ns()
            hits = memory.search(query, top_k=job["k"], filters={"user_id": USER})[
                "results"
            ]
            took = time.perf_counter_ns() - started
            answers.append(
                {"ids": [hit["metadata"]["line"] for hit in hits], "took": took}
            )
    json.dump(answers, sys.stdout)


if __name__ == "__main__":
    main()

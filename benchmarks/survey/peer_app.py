"""The peers behind FastAPI at its quickest: no thread, validation, log or metrics, and orjson for the answer."""

import os
from functools import cache
from pathlib import Path

import orjson
from fastapi import FastAPI, Request, Response

from benchmarks.survey.peers import Peer

app = FastAPI()
peer = cache(lambda name: Peer(Path(os.environ["SURVEY"]), name))


@app.post("/{model}/{question}")
async def answer(model: str, question: str, request: Request):
    found = getattr(peer(model), question)(**await request.json())
    body = orjson.dumps(found, lambda array: array.tolist(), orjson.OPT_SERIALIZE_NUMPY)
    return Response(body, media_type="application/json")

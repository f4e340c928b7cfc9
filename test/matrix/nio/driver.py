"""Plays people on a homeserver with matrix-nio, a client that shares no code with minds.

Each line of standard input is a JSON request, {"do": METHOD, "user": ID, ...arguments},
and gets one line of JSON in answer: {"result": ...} or {"error": ...}.
"""

import asyncio
import io
import json
import logging
import sys
import tempfile
from collections import defaultdict
from typing import Any

import nio

ENCRYPTION = {
    "type": "m.room.encryption",
    "state_key": "",
    "content": {"algorithm": "m.megolm.v1.aes-sha2"},
}


class RefusedError(Exception):
    """The homeserver answered with an error."""


def ok(response: Any) -> Any:
    """Returns a response, or raises if it is an error."""
    if isinstance(response, nio.ErrorResponse):
        raise RefusedError(str(response))
    return response


class Person:
    """One device. It syncs only when asked, so a test decides what it has seen."""

    def __init__(self, homeserver: str, user: str, store: str) -> None:
        self.client = nio.AsyncClient(homeserver, user, store_path=store)
        self.timelines: dict[str, list[Any]] = defaultdict(list)

    async def login(self, password: str) -> None:
        ok(await self.client.login(password))
        await self.sync()

    async def sync(self, wait_ms: int = 0) -> None:
        client = self.client
        response = ok(await client.sync(timeout=wait_ms, sync_filter={"room": {"timeline": {"limit": 500}}}))
        for room, joined in response.rooms.join.items():
            self.timelines[room] += joined.timeline.events
        await client.send_to_device_messages()
        if client.should_upload_keys:
            ok(await client.keys_upload())
        if client.should_query_keys:
            ok(await client.keys_query())

    async def create(
        self,
        name: str,
        public: bool,
        direct: bool,
        encrypted: bool,
        invite: list[str] | None,
    ) -> str:
        response = await self.client.room_create(
            name=name or None,
            is_direct=direct,
            preset=nio.RoomPreset.public_chat if public else nio.RoomPreset.private_chat,
            invite=invite or (),
            initial_state=[ENCRYPTION] if encrypted else (),
        )
        return str(ok(response).room_id)

    async def join(self, room: str) -> None:
        ok(await self.client.join(room))

    async def members(self, room: str) -> list[str]:
        return [member.user_id for member in ok(await self.client.joined_members(room)).members]

    async def send(self, room: str, content: dict[str, Any]) -> str:
        await self.sync()
        while room not in self.client.rooms:
            await self.sync(1000)
        response = await self.client.room_send(room, "m.room.message", content, ignore_unverified_devices=True)
        return str(ok(response).event_id)

    async def send_file(self, room: str, name: str, text: str) -> str:
        data = text.encode()
        response, keys = await self.client.upload(io.BytesIO(data), encrypt=True, filesize=len(data))
        file = {"url": ok(response).content_uri, **keys}
        info = {"mimetype": "text/plain", "size": len(data)}
        return await self.send(room, {"msgtype": "m.file", "body": name, "file": file, "info": info})

    async def messages(self, room: str) -> list[dict[str, Any]]:
        """Lists every message seen in a room. One that cannot be decrypted has no body."""
        await self.sync(200)
        seen = {}
        for event in self.timelines[room]:
            if isinstance(event, nio.MegolmEvent):
                try:
                    event = self.client.decrypt_event(event)
                except nio.EncryptionError:
                    seen[event.event_id] = {
                        "id": event.event_id,
                        "sender": event.sender,
                        "encrypted": True,
                    }
            if isinstance(event, nio.RoomMessageFormatted):
                seen[event.event_id] = {
                    "id": event.event_id,
                    "sender": event.sender,
                    "body": event.body,
                    "notice": isinstance(event, nio.RoomMessageNotice),
                    "encrypted": event.decrypted,
                }
        return list(seen.values())


async def serve(store: str) -> None:
    people: dict[str, Person] = {}
    while line := await asyncio.to_thread(sys.stdin.readline):
        request = json.loads(line)
        method, user = request.pop("do"), request.pop("user")
        if method == "login":
            people[user] = Person(request.pop("homeserver"), user, tempfile.mkdtemp(dir=store))
        try:
            answer = {"result": await asyncio.wait_for(getattr(people[user], method)(**request), 120)}
        except Exception as error:  # noqa: BLE001 - the test reports it
            answer = {"error": f"{method}: {error!r}"}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    logging.getLogger("nio").setLevel(logging.CRITICAL)
    asyncio.run(serve(sys.argv[1]))

"""Answer messages through discord.py, to check the stand-in with an independent client.

Usage: client.py API_URL GATEWAY_URL TOKEN
"""

import sys

import discord
import yarl

api_url, gateway_url, token = sys.argv[1:]
discord.http.Route.BASE = api_url + "/v10"
discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)

intents = discord.Intents.default()
intents.message_content = True
client = discord.Client(intents=intents, guild_ready_timeout=0.1)


@client.event
async def on_ready() -> None:
    """Say which channels the library thinks the bot can see."""
    guild = client.guilds[0]
    visible = [
        c for c in guild.text_channels if c.permissions_for(guild.me).view_channel
    ]
    await visible[0].send("sees " + ",".join(c.name for c in visible))


@client.event
async def on_message(message: discord.Message) -> None:
    """Describe a person's message, and try a webhook and a limit in its channel."""
    if message.author.bot:
        return
    files = [(await a.read()).decode() for a in message.attachments]
    history = [m async for m in message.channel.history(limit=10)]
    await message.add_reaction("👍")
    await message.reply(
        f"{message.author.display_name}: {message.content} {files} {len(history)}"
    )
    if isinstance(message.channel, discord.TextChannel):
        webhook = await message.channel.create_webhook(name="Hook")
        try:
            await webhook.send("x" * 2001, wait=True)
        except discord.HTTPException as error:
            await webhook.send(f"refused with {error.code}", wait=True)


client.run(token)

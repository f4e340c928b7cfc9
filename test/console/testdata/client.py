"""Talks with a Mind through the official OpenAI client. Takes the base URL and the token."""

import sys

import openai

url, token = sys.argv[1:]
client = openai.OpenAI(base_url=url, api_key=token)
print("models:", *(model.id for model in client.models.list()))

whole = client.chat.completions.create(
    model="luna",
    user="Ada",
    messages=[{"role": "user", "content": "I keep bees"}],
)
print("whole:", whole.choices[0].message.content, whole.usage.total_tokens > 0)

with client.chat.completions.stream(
    model="Luna",
    user="Ada",
    messages=[{"role": "user", "content": "What do I keep?"}],
    stream_options={"include_usage": True},
) as stream:
    streamed = stream.get_final_completion()
choice = streamed.choices[0]
print("streamed:", choice.message.content, choice.finish_reason, streamed.usage.total_tokens > 0)

for caller in (client, client.with_options(api_key="wrong")):
    try:
        caller.models.retrieve("nobody")
    except openai.APIStatusError as error:
        print(type(error).__name__)

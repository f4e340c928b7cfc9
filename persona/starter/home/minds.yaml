# Settings for this home. Who the Minds are is in personas/<id>/persona.yaml.
# Run `minds check` after a change.
#
# Keep secrets out of this file: ${NAME} reads an environment variable, and
# ${file:path} reads a file. Put quotes around ids that start with @, # or !.

# Start here: remove the "# " from these lines and name the model that Minds speak through.
# models:
#   default:
#     provider: openai                 # any compatible server; or anthropic
#     url: http://127.0.0.1:11434/v1   # Ollama; leave out for the provider's own
#     model: some-model
#     key: ${OPENAI_API_KEY}           # optional

# The web console and HTTP API. A token is generated if none is given.
# console:
#   listen: 127.0.0.1:8737
#   token: ${MINDS_TOKEN}

# A Matrix account for each Mind.
# matrix:
#   homeserver: https://matrix.example.org
#   inviters: ["@you:example.org"]     # who may invite the Minds into rooms
#   accounts:
#     luna:
#       user: "@luna:example.org"
#       password: ${LUNA_PASSWORD}

# One Discord bot can speak for all of them.
# discord:
#   token: ${DISCORD_TOKEN}
#   rooms:
#     - id: "123456789012345678"       # a server, category or channel to sit in

# Settings for single Minds, by the name of their folder.
# minds:
#   orin:
#     timezone: Europe/Oslo

# Everything is stored in data/ unless you name these servers.
# redis:
#   url: redis://127.0.0.1:6379
# weaviate:
#   url: http://127.0.0.1:8080

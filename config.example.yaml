# Copy this to config.yaml and edit it, or let `tableside init` write one.
# docs/reference/configuration.md describes every key; `tableside doctor` tries the result.

database: tableside.db  # Relative to this file. Default: in your user's data folder.
prefix: "!"             # What commands start with.
# rules: rules          # A folder of your own games; see docs/reference/rules-files.md.

networks:
  libera:               # Your own name for it. Players see it when two of them share a nick.
    protocol: irc
    host: irc.libera.chat
    port: 6697
    tls: true           # Certificates are always verified.
    nick: tableside
    real_name: Tableside, a bot for tabletop games, run by YOUR NICK
    account: tableside  # For NickServ, by SASL. With no account, drop this line and the next.
    password_env: LIBERA_PASSWORD  # The variable that holds it; or write password: "...".
    burst: 4            # This many lines at once,
    seconds_per_line: 2 # and then one this often.
    # invitations: operators  # Lets operators /invite it; see docs/reference/networks.md.
    # ignore: [otherbot]
    # room_passwords:
    #   "#saltmarket": sesame

  # Encrypted XMPP chats need an extra, and no key here; see docs/reference/networks.md.
  jabber:
    protocol: xmpp
    jid: tableside@example.org  # Register the account first, with any XMPP client.
    password_env: XMPP_PASSWORD
    nick: tableside
    # host: xmpp.example.org    # Only if DNS does not say where the server is.
    # port: 5222
    # ca_file: ca.crt           # For a server with its own certificate authority.

  # Matrix needs an extra; see docs/reference/networks.md.
  # Its rooms are written like "matrix/#salt:example.org".
  # matrix:
  #   protocol: matrix
  #   user: "@tableside:example.org"
  #   password_env: MATRIX_PASSWORD

  # So does Discord; see docs/reference/networks.md.
  # A room is "discord/" and then a channel's id or link.
  # discord:
  #   protocol: discord
  #   token_env: DISCORD_TOKEN

# The rooms of one table are relayed to each other and share a game.
# With no tables, people play by direct chat.
tables:
  saltmarket:
    - libera/#saltmarket
    - jabber/salt@rooms.example.org

# Seats in a browser, the games' web pages and /healthz. Without this section there are none.
web:
  listen: 127.0.0.1:8420
  url: https://dice.example.org  # What links start with: your reverse proxy's address.

# A checked copy of the database each day.
# backups:
#   folder: /var/lib/tableside/backups
#   keep: 14

# Where Prometheus can read /metrics.
# metrics: 127.0.0.1:9420

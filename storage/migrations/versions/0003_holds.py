"""What 0.3.0 stores beyond format 0002."""

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    pass
